"""The current memories that are anchored on what a change touches."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from teamlore_core.models.code import CodeFile, Export
from teamlore_engine.check.change import Change
from teamlore_engine.check.definitions import Outline
from teamlore_engine.codemap.anchors import Anchor, covering, written_anchors
from teamlore_engine.codemap.map import CodeMap, last_name
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection

# Each memory that is found is tried on every path asked for, so neighbours are asked together.
_BATCH = 500
# A repository has many files of these names, so one of them alone points nowhere.
_COMMON_STEMS = frozenset(
    """__init__ app base common config conftest constants helpers index lib main mod models outputs
    package routes schema settings setup test tests types urls utils values variables
    views""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Anchored:
    record: Record
    anchor: Anchor
    path: str


def anchored_on(
    view: View,
    selection: Selection,
    code_map: CodeMap,
    change: Change,
    outlines: Mapping[str, Outline],
) -> list[Anchored]:
    namesakes = Counter(last_name(file.old or file.path) for file in change.files)
    found = [
        each
        for each in _covering(view, selection, code_map, sorted(change.by_path))
        if not _is_ambiguous(each.anchor, namesakes)
    ]
    # The diff is a small map of its own, which knows private names and works without the other.
    shown = CodeMap((None, _as_mapped(path, outline)) for path, outline in outlines.items())
    paths = sorted(path for path, file in shown.files.items() if file.exports)
    return found + [
        each for each in _covering(view, selection, shown, paths) if _is_meant(each, code_map)
    ]


def _covering(
    view: View, selection: Selection, code_map: CodeMap, paths: list[str]
) -> Iterator[Anchored]:
    for start in range(0, len(paths), _BATCH):
        for cover in covering(view, selection, code_map, paths[start : start + _BATCH]):
            if cover.record.kind in ("notes", "documents"):
                for path, anchors in cover.anchors.items():
                    yield from (Anchored(cover.record, anchor, path) for anchor in anchors)


def _is_ambiguous(anchor: Anchor, namesakes: Counter[str]) -> bool:
    is_bare = anchor.is_tail and "/" not in anchor.path
    stem = posixpath.splitext(anchor.path)[0]
    return is_bare and (stem in _COMMON_STEMS or namesakes[anchor.path] > 1)


def _as_mapped(path: str, outline: Outline) -> CodeFile:
    names = dict.fromkeys(each.name for each in outline.definitions if each.sign != "+")
    exports = [Export(name=name, kind="name", line=0) for name in names]
    return CodeFile(ref=path, digest=path, exports=exports)


def _is_meant(found: Anchored, code_map: CodeMap) -> bool:
    """Say whether the memory means the symbol in this file, rather than a namesake."""
    if not found.anchor.symbol:
        return False
    written = list(written_anchors(found.record))
    if any(anchor.covers(found.path) for anchor in written):
        return True
    homes = {home for home, _ in code_map.exporting(found.anchor.symbol)}
    return not found.record.own_files and homes <= {found.path}
