"""Anchors: the files, folders, globs and symbols that a memory is about."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

from teamlore_core.paths import folders_above, glob_matches, is_glob
from teamlore_engine.codemap.map import CodeMap, last_name, spellings
from teamlore_engine.codemap.path_index import PathIndex
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import code

# A person stated the anchor, the memory's text named it, or the memory's commit touched it.
Origin = Literal["stated", "named", "touched"]
# Returns the memories that are filed under any of the keys. See `anchor_keys`.
AnchorLookup = Callable[[set[str]], list[Record]]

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

    @property
    def closeness(self) -> float:
        """Return 1 for an anchor on one file, and less the more that it covers."""
        return 1.0 if self.is_file else min(0.9, 0.5 + 0.1 * self.path.count("/"))

    def covers(self, path: str) -> bool:
        if is_glob(self.path):
            return glob_matches(self.path, path)
        held = [path, *folders_above(path)]
        if self.is_tail:
            return any(f"/{each}".endswith(f"/{self.path}") for each in held)
        # A caller may leave the `/` off a folder.
        return self.path in held or f"{self.path}/" in held


@dataclass(frozen=True)
class Anchored:
    """A memory, one of its anchors, and a path which that anchor covers."""

    record: Record
    anchor: Anchor
    path: str
    # Where a change touches the anchor's symbol.
    line: int | None = None


def covering(paths: Sequence[str], code_map: CodeMap, lookup: AnchorLookup) -> Iterator[Anchored]:
    """Find the memories that are anchored on the paths, or on the folders above them."""
    return anchored_on(paths, code_map, lookup(_keys_covering(paths, code_map)))


def anchored_on(
    paths: Sequence[str], code_map: CodeMap, records: Iterable[Record]
) -> Iterator[Anchored]:
    """Yield the anchors of these memories that cover any of the paths, in the paths' order."""
    index, order = PathIndex(paths), {path: at for at, path in enumerate(paths)}

    @cache
    def covered_by(anchor: Anchor) -> list[str]:
        return list(filter(anchor.covers, index.near(anchor.path)))

    for record in records:
        anchors = anchors_of(record, code_map)
        found = [Anchored(record, each, path) for each in anchors for path in covered_by(each)]
        yield from sorted(found, key=lambda each: order[each.path])


def stored_anchors(view: View, selection: Selection) -> AnchorLookup:
    return partial(code.anchored_at, view, selection)


def anchors_of(record: Record, code_map: CodeMap) -> list[Anchor]:
    """Return the memory's anchors. A name that the map finds in several places is no anchor.

    If someone has stated the memory's files, a symbol that it names counts only within them.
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
    """Yield the memory's files as anchors, without consulting the code map."""
    is_stated = record.own_files or record.kind == "commits"
    origins: dict[str, Origin] = {
        each: "touched" if each in record.touched else "stated" if is_stated else "named"
        for each in record.files
    }
    origins |= dict.fromkeys(record.confirmed_files, "stated")
    for written, origin in origins.items():
        path = _WITH_LINES.sub("", written)
        if with_symbol := _WITH_SYMBOL.fullmatch(path):
            yield Anchor(with_symbol[1], origin, with_symbol[2])
        else:
            yield Anchor(path, origin)


def anchor_keys(record: Record) -> set[str]:
    """Return the keys that a memory is filed under: its symbols, and the ends of its paths."""
    if not record.is_anchored:
        return set()
    keys = {f"anchor:#{name}" for name in record.symbols}
    for anchor in written_anchors(record):
        if is_glob(anchor.path) or anchor.path == "./":
            keys.add(_ANYWHERE)
        else:
            keys.add(file_key(anchor.path))
    return keys


def file_key(path: str) -> str:
    """Return the key of the memories that are anchored on this file or folder itself."""
    return _path_key(path.rstrip("/").split("/")[-2:])


def _keys_covering(paths: Iterable[str], code_map: CodeMap) -> set[str]:
    keys = {_ANYWHERE}
    for path in paths:
        names = path.rstrip("/").split("/")
        for end in range(1, len(names) + 1):
            keys |= {_path_key(names[end - 1 : end]), _path_key(names[max(0, end - 2) : end])}
        exports = file.exports if (file := code_map.files.get(path)) else []
        keys |= {f"anchor:#{name}" for each in exports for name in spellings(each.name)}
    return keys


def _path_key(names: list[str]) -> str:
    return f"anchor:{'/'.join(names)}"


def _completed(anchor: Anchor, code_map: CodeMap) -> Anchor | None:
    """Complete a path that a text named only by its end. Return None if it is ambiguous."""
    path = anchor.path
    if path == "./":
        return replace(anchor, path="**")
    if known := code_map.known_as(path):
        return replace(anchor, path=known)
    if anchor.origin != "named" or is_glob(path):
        return anchor
    candidates = code_map.ending_in(path)
    if len(candidates) > 1:
        return None
    if candidates:
        return replace(anchor, path=candidates[0])
    return replace(anchor, is_tail=path != last_name(path) or not code_map.files)
