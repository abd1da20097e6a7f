"""Which guidance governs which file, as the repository and its people have shown it.

The graph holds the evidence: anchors, the code map's citations, and commits with their files and
what they cite. A link's strength is worked out when it is asked for, so it is never out of date.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from teamlore_core.paths import folders_above, path_covers
from teamlore_core.source_lines import is_prose
from teamlore_core.text import counted
from teamlore_engine.codemap.anchors import Anchor, Anchored, file_key
from teamlore_engine.codemap.map import CodeMap, last_name
from teamlore_engine.pipeline.mentions import cited_aliases
from teamlore_graph.database import View
from teamlore_graph.selection import Selection
from teamlore_graph.store import citations, dismissals
from teamlore_graph.store.citations import Commit

Basis = Literal["stated", "comment", "commits", "named", "touched"]

# With only a path to go by, a weaker link is not worth telling unasked.
LIKELY = 0.3

# The most that each basis can give.
_STRENGTH: dict[Basis, float] = {
    "stated": 1.0,
    "comment": 0.8,
    "commits": 0.8,
    "named": 0.6,
    "touched": 0.1,
}
# Without a code map, only its depth tells how few files a named folder or glob has.
_NAMED_PER_FOLDER = 0.1
_DEEPEST_FOLDER = 4
# Without a code map, a file's bare name may be that of many.
_BARE_NAME = 0.4
_COMMITS_PER_FILE = 40
# A commit, a folder or a text of more files than this says less of each.
_FOCUSED_FILES = 5


@dataclass(frozen=True)
class Link:
    """`strength` is from 0 to 1, and `reason` is the evidence in words."""

    memory_id: str
    path: str
    basis: Basis
    strength: float
    reason: str
    # The sentence of the memory that has this is the one to quote.
    keyword: str = ""
    line: int | None = None
    # It is reason enough to speak, whatever else is known.
    is_plain: bool = False


def of_paths(
    view: View,
    selection: Selection,
    code_map: CodeMap,
    paths: Sequence[str],
    anchored: Sequence[Anchored],
    *,
    with_history: Container[str] | None = None,
) -> list[Link]:
    """Return the links to files as they stand. `with_history` has those whose commits to read."""
    found = list(from_anchors([each for each in anchored if each.record.is_guidance], code_map))
    code = [path for path in paths if not is_prose(path)]
    cited = {path: code_map.files[path].citations for path in code if path in code_map.files}
    found += from_comments(view, selection, cited)
    read = code if with_history is None else [path for path in code if path in with_history]
    found += from_commits(view, selection, read)
    dismissed = dismissals.of_memories(view, {link.memory_id for link in found})

    def is_dismissed(link: Link) -> bool:
        places = dismissed.get((link.memory_id, "governed"), ())
        return any(path_covers(each, link.path) for each in places)

    # A person's dismissal outweighs what was learnt, but not what another person stated.
    return [link for link in found if link.basis == "stated" or not is_dismissed(link)]


def from_anchors(found: Sequence[Anchored], code_map: CodeMap) -> Iterator[Link]:
    """What many texts name is not governed by them all, so they share its strength."""
    named = {(e.anchor.path, e.record.id) for e in found if e.anchor.origin == "named"}
    namers = Counter(path for path, _ in named)
    for each in found:
        anchor, strength = each.anchor, _STRENGTH[each.anchor.origin]
        if anchor.origin == "stated":
            strength *= anchor.closeness
            reason = f"It applies to `{anchor}`"
        elif anchor.origin == "named":
            strength *= _exactness(anchor, code_map) / math.sqrt(namers[anchor.path])
            reason = f"It names `{anchor}`"
        else:
            reason = f"It came in one commit with `{anchor}`"
        keyword = anchor.symbol or last_name(anchor.path)
        is_singled_out = strength >= _STRENGTH["named"] and len(each.record.files) <= _FOCUSED_FILES
        is_plain = anchor.origin == "stated" or is_singled_out
        memory_id, basis = each.record.id, anchor.origin
        yield Link(memory_id, each.path, basis, strength, reason, keyword, each.line, is_plain)


def from_comments(
    view: View, selection: Selection, written: Mapping[str, Iterable[str]], *, beside: bool = False
) -> Iterator[Link]:
    """`written` has the citations in each path, or those `beside` a change to it."""
    aliases = {each: cited_aliases(each) for cited in written.values() for each in cited}
    named = citations.named_by(
        view, selection, list({a for all_ in aliases.values() for a in all_})
    )
    for path, cited in written.items():
        meant = {
            each: ids
            for each in cited
            if (ids := next(filter(None, map(named.get, aliases[each])), []))
        }
        records = {memory_id: each for each, ids in meant.items() for memory_id in ids}
        for memory_id, each in records.items():
            strength = _STRENGTH["comment"] / math.sqrt(len(records))
            link = Link(memory_id, path, "comment", strength, f"`{path}` cites it as {each}")
            yield replace(link, is_plain=beside and len(records) == 1)


def from_commits(view: View, selection: Selection, paths: Iterable[str]) -> Iterator[Link]:
    places = {path: file_key(path) for path in paths}
    for path, commits in citations.commits_to(view, selection, places, _COMMITS_PER_FILE).items():
        counts = Counter(memory_id for commit in commits for memory_id in commit.cited)
        for memory_id, share in _shares(commits).items():
            reason = f"Cited by {counted(counts[memory_id], 'commit')} to `{path}`"
            yield Link(memory_id, path, "commits", _STRENGTH["commits"] * math.sqrt(share), reason)


def strength_of(links: Iterable[Link]) -> float:
    """Join one memory's links. The strongest of each basis counts, as independent evidence."""
    best: dict[Basis, float] = defaultdict(float)
    for link in links:
        best[link.basis] = max(best[link.basis], link.strength)
    return 1 - math.prod(1 - each for each in best.values())


def _shares(commits: Sequence[Commit]) -> dict[str, float]:
    """Return the share of a file's commits that cite each memory.

    That is low for a file that changes with everything. The 1 keeps one commit from proving it.
    """
    weights = [min(1, _FOCUSED_FILES / commit.files) for commit in commits]
    shares: dict[str, float] = defaultdict(float)
    for commit, weight in zip(commits, weights, strict=True):
        for memory_id in commit.cited:
            shares[memory_id] += weight / math.sqrt(len(commit.cited)) / (sum(weights) + 1)
    return shares


def _exactness(named: Anchor, code_map: CodeMap) -> float:
    """Say how surely a text that names this means the file that it covers."""
    if named.is_file:
        return _BARE_NAME if named.is_tail and "/" not in named.path else 1.0
    folders = folders_above(named.path.partition("*")[0])
    if folders and (files := code_map.folders[folders[-1]]):
        return min(1, _FOCUSED_FILES / files)
    return _NAMED_PER_FOLDER * min(len(folders), _DEEPEST_FOLDER)
