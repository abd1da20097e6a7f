"""`stale`: the change deletes what a current memory describes, or most of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import takewhile

from teamlore_core.diffs import FileDiff
from teamlore_engine.check.anchored import Anchored
from teamlore_engine.check.change import Change
from teamlore_engine.check.definitions import Definition, Outline
from teamlore_engine.check.hits import Hit
from teamlore_engine.check.source import defined_name
from teamlore_engine.codemap.map import CodeMap, last_name

_MOST = 0.6
# Of something that stays, fewer lines than this are an edit, whatever their share.
_FEWEST_LINES = 5


class Losses:
    """What the change takes away and does not put back elsewhere."""

    def __init__(self, change: Change, outlines: Mapping[str, Outline], code_map: CodeMap) -> None:
        self._change, self._outlines, self._map = change, outlines, code_map
        self._deleted: dict[str, bool] = {}

    def hits(self, anchored: Iterable[Anchored]) -> Iterator[Hit]:
        by_memory = defaultdict(list)
        for each in anchored:
            if self._change.by_path[each.path].old == each.path:
                by_memory[each.record.id].append(each)
        for found in by_memory.values():
            yield from self._of_symbols(found)
            yield from self._of_files(found)
            yield from self._of_folders(found)

    def _of_symbols(self, found: list[Anchored]) -> Iterator[Hit]:
        for each in found:
            file, symbol = self._change.by_path[each.path], each.anchor.symbol
            outline = self._outlines.get(each.path)
            for definition in outline.named(symbol) if symbol and outline else ():
                if extent := self._loss_of(definition):
                    seen = f"Removes {extent} `{each.anchor}`"
                    line = definition.changed_at if file.new else None
                    yield Hit("stale", each.record, file.path, seen, line, definition.name)

    def _of_files(self, found: list[Anchored]) -> Iterator[Hit]:
        # A memory that names a symbol in a file is about the symbol, and follows it.
        narrowed = {
            each.path for each in found if each.anchor.symbol and each.path in self._outlines
        }
        lost = [
            (each, extent)
            for each in found
            if each.path not in narrowed
            and each.anchor.is_file
            and last_name(each.anchor.path) == last_name(each.path)
            and (extent := self._loss_of_file(self._change.by_path[each.path]))
        ]
        touched = sum(each.anchor.origin == "touched" for each, _ in lost)
        for each, extent in lost:
            if each.anchor.origin != "touched" or touched > _MOST * len(each.record.touched):
                path, seen = self._change.by_path[each.path].path, f"Deletes {extent} `{each.path}`"
                yield Hit("stale", each.record, path, seen, cue=last_name(each.path))

    def _of_folders(self, found: list[Anchored]) -> Iterator[Hit]:
        within = defaultdict(list)
        for each in found:
            if last_name(each.anchor.path) != last_name(each.path):
                within[each.anchor].append(each.path)
        for anchor, changed in within.items():
            gone = [path for path in changed if self._is_deleted(self._change.by_path[path])]
            if not gone or any(map(anchor.covers, self._created)):
                continue
            held = sum(map(anchor.covers, self._map.files))
            # Without a map, the sign is that several files go and none that stays is touched.
            if len(gone) > _MOST * held if held else len(gone) == len(changed) > 1:
                seen = f"Deletes {len(gone)} of the files in `{anchor}`"
                for path in gone:
                    yield Hit("stale", found[0].record, path, seen, cue=last_name(anchor.path))

    def _loss_of(self, definition: Definition) -> str | None:
        removed = [line[1:] for line in definition.lines if line[0] == "-"]
        if definition.sign == "-" and definition.name not in self._defined:
            # A rename keeps the body, and the first line but for the name.
            is_renamed = _nameless(removed[0], definition.name) in self._nameless_definitions
            lost = self._lost(removed[is_renamed:])
            return "all of" if lost > len(definition.lines) / 2 else None
        if definition.sign == " " and definition.is_whole and removed:
            return (
                "most of"
                if self._is_most(removed, len(self._fresh), len(definition.lines))
                else None
            )
        return None

    def _loss_of_file(self, file: FileDiff) -> str | None:
        if file.new is None:
            return "all of" if self._is_deleted(file) else None
        mapped = self._map.files.get(file.old or "")
        length = mapped.lines if mapped else _length_shown(file)
        removed = file.signed("-")
        is_most = length and self._is_most(removed, len(file.signed("+")), length)
        return "most of" if is_most else None

    def _is_most(self, removed: list[str], added: int, length: int) -> bool:
        """Lines that are rewritten are not lost, so only the net loss counts."""
        blank = sum(not line.strip() for line in removed)
        lost = self._lost(removed) - added
        return lost >= _FEWEST_LINES and lost > _MOST * (length - blank)

    def _is_deleted(self, file: FileDiff) -> bool:
        """A diff that was made without rename detection shows a move as a deletion."""
        if file.new is None and file.path not in self._deleted:
            lines = [line for line in file.signed("-") if line.strip()]
            is_namesake_new = last_name(file.path) in self._created_names
            self._deleted[file.path] = (
                self._lost(lines) > len(lines) / 2 if lines else not is_namesake_new
            )
        return file.new is None and self._deleted[file.path]

    def _lost(self, removed: Iterable[str]) -> int:
        return sum(not self._change.adds(line) for line in removed if line.strip())

    @cached_property
    def _fresh(self) -> frozenset[str]:
        return self._change.added - self._change.removed - {""}

    @cached_property
    def _created(self) -> list[str]:
        return [file.new for file in self._change.files if file.new and file.new != file.old]

    @cached_property
    def _created_names(self) -> frozenset[str]:
        return frozenset(map(last_name, self._created))

    @cached_property
    def _added_definitions(self) -> list[tuple[str, str]]:
        return [(name, line) for line in self._change.added if (name := defined_name(line))]

    @cached_property
    def _defined(self) -> frozenset[str]:
        return frozenset(name for name, _ in self._added_definitions)

    @cached_property
    def _nameless_definitions(self) -> frozenset[str]:
        return frozenset(_nameless(line, name) for name, line in self._added_definitions)


def _nameless(line: str, name: str) -> str:
    return line.replace(name, "", 1).strip()


def _length_shown(file: FileDiff) -> int | None:
    """Return the old file's length if the last hunk reaches its end, as its short context shows."""
    if not file.hunks:
        return None
    last = file.hunks[-1]
    before, after = (
        len(list(takewhile(lambda line: line[0] == " ", lines)))
        for lines in (last.lines, reversed(last.lines))
    )
    is_emptied = last.new_start == 0 and last.old_start == 1 and not last.heading and not after
    if after < before or (is_emptied and len(file.hunks) == 1):
        return last.old_start - 1 + sum(line[0] != "+" for line in last.lines)
    return None
