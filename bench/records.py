"""Scores the reading of statuses and supersessions: `python -m bench.records FOLDER`.

FOLDER holds a folder for each project, and `labels.jsonl` with a line for each document:

    {"project": "shop", "path": "adr/0003-x.md", "status": "superseded", "superseded_by": ["..."]}

A status is current, proposed, rejected, deprecated, superseded, unclear or not-a-record. Files go
through the import's own reading, redaction, linking and succession, but no server is needed.
"""

import json
import posixpath
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bench.offline import draft_all
from bench.stack import table
from teamlore.local.sources.documents import SUFFIXES, read_documents
from teamlore_core.models.jobs import Document
from teamlore_core.redaction import redact
from teamlore_core.times import now
from teamlore_engine.pipeline.mentions import find_mentions
from teamlore_graph.records import Record
from teamlore_graph.succession import Claim, validities
from teamlore_workers.extract.references import reference_edges, unlinked_supersessions

OUTCOMES = ("right", "reported", "wrong")


@dataclass
class Imported:
    """What an import makes of a project. All is by path."""

    records: dict[str, Record] = field(default_factory=dict)
    statuses: dict[str, str] = field(default_factory=dict)
    # Each is (successor, predecessor), as a whole.
    supersessions: set[tuple[str, str]] = field(default_factory=set)
    with_missing_links: set[str] = field(default_factory=set)


def imported(root: Path, paths: list[str]) -> Imported:
    """Import the folder that holds all the paths, as a user would."""
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    found = read_documents(root / folder)
    items = (Document(ref=item["ref"], text=redact(item["text"])) for item in found.items)
    drafts, by_alias = draft_all(items, found.source)
    by_id = {each.record.id: each.record for each in drafts}

    path_of = {id_: posixpath.join(folder, record.ref) for id_, record in by_id.items()}
    result, claims = Imported({path_of[id_]: record for id_, record in by_id.items()}), []
    for each in drafts:
        mentions = find_mentions(each.record, each.document)
        claims += (
            Claim(edge.source, edge.target, edge.partial, by_target=edge.stated_in == edge.target)
            for edge in reference_edges(each.record, mentions, by_alias)
            if edge.type == "SUPERSEDES"
        )
        if unlinked_supersessions(each.record, each.document, mentions, by_alias):
            result.with_missing_links.add(path_of[each.record.id])
    for memory_id, validity in validities(by_id, claims, now()).items():
        result.statuses[path_of[memory_id]] = validity.status
    result.supersessions = {
        (path_of[each.successor], path_of[each.target]) for each in claims if not each.partial
    }
    return result


def outcomes(label: dict, project: Imported) -> Iterator[tuple[str, str]]:
    """Yield what is measured and how it went."""
    path, wanted = label["path"], label["status"].replace("deprecated", "superseded")
    record, status = project.records[path], project.statuses[path]
    if wanted == "not-a-record":
        yield "Templates and indexes", "wrong" if record.is_decision else "right"
    elif wanted != "unclear":
        is_reported = record.status_as_written and status == "proposed"
        yield "Statuses", "reported" if is_reported else "right" if status == wanted else "wrong"
    if wanted == "current":
        yield (
            "Live records not retired",
            "wrong" if status in ("superseded", "rejected") else "right",
        )
    for successor in label["superseded_by"]:
        is_reported = record.status_as_written or project.with_missing_links & {path, successor}
        is_linked = (successor, path) in project.supersessions
        yield "Supersessions", "right" if is_linked else "reported" if is_reported else "wrong"


def main(folder: Path) -> None:
    lines = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    labelled = [json.loads(line) for line in lines if line.strip()]
    labels = [label for label in labelled if label["path"].lower().endswith(SUFFIXES)]
    print(f"{len(labelled) - len(labels)} files are in formats that are not imported.")
    paths = defaultdict(list)
    for label in labels:
        paths[label["project"]].append(label["path"])
    projects = {name: imported(folder / name, each) for name, each in paths.items()}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        project = projects[label["project"]]
        for measure, outcome in outcomes(label, project):
            counts[measure][outcome] += 1
            if outcome != "right":
                read_as = project.statuses.get(label["path"])
                print(f"{measure}, {outcome}, read as {read_as}: {label}", file=sys.stderr)
    rows = [
        (measure, each.total(), *(each[outcome] for outcome in OUTCOMES))
        for measure, each in sorted(counts.items())
    ]
    print(table((f"{len(projects)} projects", "Labelled", "Right", "Reported", "Wrong"), rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
