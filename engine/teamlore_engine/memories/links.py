"""Where a name or a link leads: to a memory, or to a file or a commit on the repository's forge."""

import posixpath
import re
from collections.abc import Collection
from urllib.parse import unquote

from teamlore_core.forges import Folder, folder_on_forge
from teamlore_core.models.candidates import Evidence
from teamlore_engine.documents import refs
from teamlore_engine.documents.markup.markdown import parse_markdown
from teamlore_engine.pipeline.aliases import (
    commit_alias,
    file_alias,
    link_aliases,
    series_of,
    title_alias,
)
from teamlore_engine.pipeline.mentions import cited_aliases
from teamlore_graph.database import View
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import aliases, citations, sources

_MOST_LINKS = 500
# A picture such as `0008-example.png` has a record's number, but is no record.
_OTHER_FILE = re.compile(rf"(?!{refs.SUFFIXES}$|\.html?$)\.[a-z]{{2,4}}", re.IGNORECASE)


def known_as(view: View, selection: Selection, name: str) -> set[str]:
    """Return the ids of the selected memories that a person may mean by the name."""
    name = name.strip().removeprefix("#")
    numbers = cited_aliases(f"ADR {name}" if name.isdecimal() else name.upper())
    names = [*numbers, title_alias(name), file_alias(name), commit_alias(name)]
    return {each for ids in citations.named_by(view, selection, names).values() for each in ids}


def linked_memories(
    view: View, record: Record, markdown: str, visible: Collection[str]
) -> dict[str, str]:
    """Return, by its target, the id of the one memory that each relative link or label means."""
    blocks = parse_markdown(markdown).blocks
    targets = dict.fromkeys(link.target for block in blocks for link in block.text.links)
    meanings = {
        target: link_aliases(record, unquote(target))
        for target in list(filter(_may_be_memory, targets))[:_MOST_LINKS]
    }
    known = aliases.resolve(view, record.space, set().union(*meanings.values()))
    linked = {}
    for target, names in meanings.items():
        for name in names:
            found = [each for each in known.get(name, ()) if each.audience in visible]
            found = [each for each in found if series_of(each) == series_of(record)] or found
            if len(found) == 1:
                linked[target] = found[0].id
                break
    return linked


def forge_urls(view: View, record: Record) -> dict[str, str]:
    """Return the pages of the record's own ref and of its evidence, if its forge is known."""
    source = (record.source or "").partition("#")[0]  # Candidates come from `NAME#candidates`.
    stored = sources.of_spaces(view, [namespace_id_of(record.space)]) if source else []
    roots = [each.name for each in stored if each.name and each.kind != "documents"]
    folder = folder_on_forge(source, [view.access.readable[record.space], *roots])
    if folder is None:
        return {}
    own = (each for each in stored if (each.kind, each.name) == (record.kind, record.source))
    commit = next((each.commit for each in own if each.commit), "HEAD")
    quotations = (each for each in record.quotations if "://" not in each.ref)
    urls = {each.ref: _evidence_url(folder, each, commit) for each in quotations}
    if record.ref and record.kind == "commits":
        urls[record.ref] = folder.commit_url(record.ref)
    elif record.ref and record.kind in ("documents", "code") and not record.from_side_branch:
        urls[record.ref] = folder.file_url(refs.split_ref(record.ref)[0], commit)
    return urls


def _may_be_memory(target: str) -> bool:
    suffix = posixpath.splitext(re.split("[#?]", target)[0])[1]
    return "://" not in target and not _OTHER_FILE.fullmatch(suffix)


def _evidence_url(folder: Folder, evidence: Evidence, commit: str) -> str:
    if evidence.kind == "commit":
        return folder.commit_url(evidence.ref)
    if evidence.kind in ("pull", "review"):
        return folder.pull_url(evidence.ref.removeprefix("#"))
    file, _, line = evidence.ref.partition(":")
    return folder.file_url(file, commit, line if line.isdecimal() else None)
