"""Finds `stale` matches: the change deletes what a memory describes, or most of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from teamlore_core.diffs import FileDiff
from teamlore_core.source_lines import defined_name
from teamlore_engine.check.change import Change, Definition
from teamlore_engine.check.matches import CheckInput, Match
from teamlore_engine.codemap.anchors import Anchored
from teamlore_engine.codemap.map import CodeMap, last_name

# The share of a definition, a file or a folder that counts as "most of" it.
_DELETED_SHARE = 0.6
# Of something that stays, fewer lines than this are an edit, whatever their share.
_FEWEST_LINES = 5


def matches(given: CheckInput) -> Iterator[Match]:
    by_memory = defaultdict(list)
    for each in given.anchored:
        if given.change.by_path[each.path].old == each.path and each.record.status == "current":
            by_memory[each.record.id].append(each)
    losses = _Losses(given.change, given.code_map)
    for found in by_memory.values():
        yield from losses.of_symbols(found)
        yield from losses.of_files(found)
        yield from losses.of_folders(found)


class _Losses:
    """What the change takes away and does not put back elsewhere. `found` is all of one memory."""

    def __init__(self, change: Change, code_map: CodeMap) -> None:
        self._change, self._outlines, self._map = change, change.outlines, code_map

    def of_symbols(self, found: list[Anchored]) -> Iterator[Match]:
        for each in found:
            file, symbol = self._change.by_path[each.path], each.anchor.symbol
            outline = self._outlines.get(each.path)
            for definition in outline.named(symbol) if symbol and outline else ():
                if extent := self._loss_of(definition):
                    summary = f"Removes {extent} `{each.anchor}`"
                    line = definition.changed_at if file.new else None
                    yield Match("stale", each.record, file.path, summary, line, definition.name)

    def of_files(self, found: list[Anchored]) -> Iterator[Match]:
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
            if each.anchor.origin != "touched" or touched > _DELETED_SHARE * len(
                each.record.touched
            ):
                path = self._change.by_path[each.path].path
                summary = f"Deletes {extent} `{each.path}`"
                yield Match("stale", each.record, path, summary, keyword=last_name(each.path))

    def of_folders(self, found: list[Anchored]) -> Iterator[Match]:
        within = defaultdict(list)
        for each in found:
            if last_name(each.anchor.path) != last_name(each.path):
                within[each.anchor].append(each.path)
        for anchor, changed in within.items():
            gone = [path for path in changed if path in self._deleted]
            if not gone or any(map(anchor.covers, self._created)):
                continue
            held = sum(map(anchor.covers, self._map.files))
            # Without a map, the sign is that several files go and none that stays is touched.
            if len(gone) > _DELETED_SHARE * held if held else len(gone) == len(changed) > 1:
                summary = f"Deletes {len(gone)} of the files in `{anchor}`"
                record, name = found[0].record, last_name(anchor.path)
                yield from (Match("stale", record, path, summary, keyword=name) for path in gone)

    def _loss_of(self, definition: Definition) -> str | None:
        """Return how much of it is lost, in the words of the finding, or None if little is."""
        removed = [line[1:] for line in definition.lines if line[0] == "-"]
        added_names, added_lines = self._added_definitions
        if definition.sign == "-" and definition.name not in added_names:
            # A rename keeps the body, and the first line but for the name.
            is_renamed = _nameless(removed[0], definition.name) in added_lines
            lost = self._lost(removed[is_renamed:])
            return "all of" if lost > len(definition.lines) / 2 else None
        is_shrunk = definition.sign == " " and definition.is_whole and removed
        is_most = is_shrunk and self._is_most(removed, len(self._new_lines), len(definition.lines))
        return "most of" if is_most else None

    def _loss_of_file(self, file: FileDiff) -> str | None:
        if file.new is None:
            return "all of" if file.path in self._deleted else None
        mapped = self._map.files.get(file.old or "")
        length = mapped.lines if mapped else _length_shown(file)
        removed = file.signed("-")
        is_most = length and self._is_most(removed, len(file.signed("+")), length)
        return "most of" if is_most else None

    def _is_most(self, removed: list[str], added: int, length: int) -> bool:
        # Lines that are rewritten are not lost, so only the net loss counts.
        blank = sum(not line.strip() for line in removed)
        lost = self._lost(removed) - added
        return lost >= _FEWEST_LINES and lost > _DELETED_SHARE * (length - blank)

    def _lost(self, removed: Iterable[str]) -> int:
        return sum(not self._change.adds(line) for line in removed if line.strip())

    @cached_property
    def _new_lines(self) -> frozenset[str]:
        return self._change.added - self._change.removed - {""}

    @cached_property
    def _created(self) -> list[str]:
        return [file.new for file in self._change.files if file.new and file.new != file.old]

    @cached_property
    def _deleted(self) -> set[str]:
        """The files that are really gone. Without rename detection, a move looks the same."""
        new_names, deleted = set(map(last_name, self._created)), set()
        for file in (each for each in self._change.files if each.new is None):
            lines = [line for line in file.signed("-") if line.strip()]
            is_namesake_new = last_name(file.path) in new_names
            if self._lost(lines) > len(lines) / 2 if lines else not is_namesake_new:
                deleted.add(file.path)
        return deleted

    @cached_property
    def _added_definitions(self) -> tuple[set[str], set[str]]:
        """The names that the added lines define, and those lines without their names."""
        found = [(name, line) for line in self._change.added if (name := defined_name(line))]
        return {name for name, _ in found}, {_nameless(line, name) for name, line in found}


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
