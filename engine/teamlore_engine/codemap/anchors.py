"""What a memory is attached to in the code. Pure: the map comes in as an argument."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from teamlore_core.paths import folders_above, glob_matches, is_glob
from teamlore_engine.codemap.map import CodeMap, last_name, spellings
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import code

Origin = Literal["stated", "named", "touched"]

_WITH_SYMBOL = re.compile(r"(.+\.\w+)(?:#|::)([^\W\d][\w.$]*)(?:\(\))?")
_WITH_LINES = re.compile(r"(?<=\w)(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$")
_ANYWHERE = "anchor:*"


@dataclass(frozen=True)
class Anchor:
    """A file, a `folder/` or a glob; in a file, perhaps one symbol."""

    path: str
    origin: Origin
    symbol: str | None = None
    # True if the path may be only the end of one, because no map could complete it.
    is_tail: bool = False

    def __str__(self) -> str:
        return f"{self.path}#{self.symbol}" if self.symbol else self.path

    @property
    def is_file(self) -> bool:
        return not (self.path.endswith("/") or is_glob(self.path))

    def covers(self, path: str) -> bool:
        if is_glob(self.path):
            return glob_matches(self.path, path)
        held = [path, *folders_above(path)]
        if self.is_tail:
            return any(f"/{each}".endswith(f"/{self.path}") for each in held)
        # A caller may leave the `/` off a folder.
        return self.path in held or f"{self.path}/" in held


def anchors_of(record: Record, code_map: CodeMap) -> list[Anchor]:
    """Return the memory's anchors. A name that the map finds in several places is no anchor.

    Where someone has stated the files, a name counts only within them.
    """
    written = list(filter(None, (_completed(each, code_map) for each in written_anchors(record))))
    anchors, paths = list(written), {anchor.path for anchor in written}
    for name in record.symbols:
        everywhere = code_map.exporting(name)
        if record.own_files:
            everywhere = [each for each in everywhere if any(a.covers(each[0]) for a in written)]
        exporters = [each for each in everywhere if each[0] in paths] or everywhere
        if len(exporters) == 1:
            anchors.append(Anchor(exporters[0][0], "named", exporters[0][1].name))
    return list(dict.fromkeys(anchors))


def written_anchors(record: Record) -> Iterator[Anchor]:
    is_stated = record.own_files or record.kind == "commits"
    for written in record.files:
        origin: Origin = (
            "touched" if written in record.touched else "stated" if is_stated else "named"
        )
        path = _WITH_LINES.sub("", written)
        if with_symbol := _WITH_SYMBOL.fullmatch(path):
            yield Anchor(with_symbol[1], origin, with_symbol[2])
        else:
            yield Anchor(path, origin)


def anchor_keys(record: Record) -> set[str]:
    """Return the keys that a memory is filed under. `places_over` gives those to look under."""
    if not record.is_anchored:
        return set()
    places = {f"anchor:#{name}" for name in record.symbols}
    for anchor in written_anchors(record):
        if is_glob(anchor.path) or anchor.path == "./":
            places.add(_ANYWHERE)
        else:
            places.add(_place(anchor.path.rstrip("/").split("/")[-2:]))
    return places


def places_over(paths: Iterable[str], code_map: CodeMap) -> set[str]:
    places = {_ANYWHERE}
    for path in paths:
        names = path.rstrip("/").split("/")
        for end in range(1, len(names) + 1):
            places |= {_place(names[end - 1 : end]), _place(names[max(0, end - 2) : end])}
        exports = file.exports if (file := code_map.files.get(path)) else []
        places |= {f"anchor:#{name}" for each in exports for name in spellings(each.name)}
    return places


def _place(names: list[str]) -> str:
    return f"anchor:{'/'.join(names)}"


def _completed(anchor: Anchor, code_map: CodeMap) -> Anchor | None:
    path = anchor.path
    if path == "./":
        return replace(anchor, path="**")
    if f"{path}/" in code_map.folders:
        return replace(anchor, path=f"{path}/")
    if (
        anchor.origin != "named"
        or is_glob(path)
        or path in code_map.files
        or path in code_map.folders
    ):
        return anchor
    candidates = code_map.ending_in(path)
    if len(candidates) > 1:
        return None
    if candidates:
        return replace(anchor, path=candidates[0])
    return replace(anchor, is_tail=path != last_name(path) or not code_map.files)


@dataclass(frozen=True)
class Cover:
    """A memory, and for each path that it covers the anchors that do so."""

    record: Record
    anchors: dict[str, list[Anchor]]

    @property
    def closeness(self) -> float:
        """Return 1 for a memory about the file itself, and less the wider its anchor is."""
        return max(_closeness(each) for anchors in self.anchors.values() for each in anchors)


def covering(
    view: View, selection: Selection, code_map: CodeMap, paths: Sequence[str]
) -> list[Cover]:
    """A folder among the paths is covered by what is on it or above it, not by what is in it."""
    covers = []
    for record in code.anchored_at(view, selection, places_over(paths, code_map)):
        anchors = anchors_of(record, code_map)
        covered = {path: [each for each in anchors if each.covers(path)] for path in paths}
        if covered := {path: each for path, each in covered.items() if each}:
            covers.append(Cover(record, covered))
    return covers


def _closeness(anchor: Anchor) -> float:
    width = 1.0 if anchor.is_file else min(0.9, 0.5 + 0.1 * anchor.path.count("/"))
    return width * (0.8 if anchor.origin == "touched" else 1.0)
