"""The change that is being checked: how much of it is read, and the definitions that it shows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from teamlore_core.diffs import FileDiff, Hunk, parse_diff
from teamlore_core.errors import Invalid
from teamlore_core.models.check import CheckRequest
from teamlore_core.paths import normal_path
from teamlore_core.redaction import redact_credentials
from teamlore_core.source_lines import defined_name, is_generated, is_prose

_MOST_FILES = 25_000
_MOST_CHARS = 1_500_000
_LINE_CHARS = 400
# What a line costs beyond its length, so that a flood of empty ones is bounded too.
_LINE_COST = 20
_DEEPEST_NESTING = 8


@dataclass
class Definition:
    """A function, class or constant. `lines` are those that the hunk shows, with their signs."""

    name: str
    indent: int
    lines: list[str] = field(default_factory=list)
    # The sign of the line that names it, or None if only the hunk's heading does.
    sign: str | None = None
    changed_at: int | None = None
    # True if the hunk shows it from its first line to its last.
    is_whole: bool = False


@dataclass
class Outline:
    """The definitions that a file's diff shows, told apart by their indentation."""

    definitions: list[Definition] = field(default_factory=list)
    # The old numbers of the changed lines whose definition the diff does not show.
    unplaced_lines: list[int] = field(default_factory=list)

    def named(self, symbol: str) -> list[Definition]:
        name = symbol.rpartition(".")[2]
        return [each for each in self.definitions if each.name == name]


@dataclass(frozen=True)
class Change:
    """`files` has all the changed files; one whose path was only listed has no hunks.

    `code` has those whose lines are read, and of these the `skimmed` are cut short.
    """

    files: list[FileDiff]
    code: list[FileDiff]
    skimmed: frozenset[str]
    warnings: list[str]

    @cached_property
    def by_path(self) -> dict[str, FileDiff]:
        """The files under their old names and their new ones."""
        return {path: file for file in self.files for path in (file.old, file.new) if path}

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        """The outline of each file of `code` that existed before, under its old name."""
        return {file.old: _outline_of(file) for file in self.code if file.old}

    @cached_property
    def added(self) -> frozenset[str]:
        return self._lines("+")

    @cached_property
    def removed(self) -> frozenset[str]:
        return self._lines("-")

    def adds(self, line: str) -> bool:
        return line[:_LINE_CHARS].strip() in self.added

    def _lines(self, sign: str) -> frozenset[str]:
        # Skimmed lines count too, or a move would look like a deletion.
        lines = (line for file in self.files for line in file.signed(sign))
        return frozenset(line[:_LINE_CHARS].strip() for line in lines)


def read_change(request: CheckRequest) -> Change:
    if request.diff is None and request.files is None:
        raise Invalid("Send the change as `diff`, or its paths as `files`.")
    files = parse_diff(request.diff or "")
    known = {path for file in files for path in (file.old, file.new)}
    listed = dict.fromkeys(normal_path(path) for path in request.files or () if path.strip())
    files += [FileDiff(path, path) for path in listed if path not in known]
    warnings = []
    if len(files) > _MOST_FILES:
        warnings.append(f"Only the first {_MOST_FILES:,} of {len(files):,} files were checked.")
        del files[_MOST_FILES:]
    code, skimmed = _within_budget(
        [f for f in files if f.hunks and not (is_prose(f.path) or is_generated(f.path))]
    )
    if skimmed:
        warnings.append(
            f"The diff is large, so {len(skimmed):,} of its files, such as "
            f"{redact_credentials(skimmed[-1])}, were skimmed: their paths were checked, "
            "but only their first lines."
        )
    return Change(files, code, frozenset(skimmed), warnings)


def _within_budget(files: list[FileDiff]) -> tuple[list[FileDiff], list[str]]:
    """Give each file an equal share of what smaller ones leave, so a huge one hides no other."""
    costs = [sum(_cost(line) for hunk in file.hunks for line in hunk.lines) for file in files]
    read, skimmed, left = list(files), [], _MOST_CHARS
    for done, at in enumerate(sorted(range(len(files)), key=costs.__getitem__)):
        share = left // (len(files) - done)
        read[at] = replace(files[at], hunks=list(_first_hunks(files[at], share)))
        left -= min(share, costs[at])
        if costs[at] > share:
            skimmed.append(files[at].path)
    return read, skimmed


def _first_hunks(file: FileDiff, budget: int) -> Iterator[Hunk]:
    for hunk in file.hunks:
        lines = []
        for line in hunk.lines:
            if (budget := budget - _cost(line)) < 0:
                break
            lines.append(line[: _LINE_CHARS + 1])
        if lines:
            yield replace(hunk, heading=hunk.heading[:_LINE_CHARS], lines=lines)


def _cost(line: str) -> int:
    return min(len(line), _LINE_CHARS) + _LINE_COST


def _outline_of(file: FileDiff) -> Outline:
    outline = Outline()
    for hunk in file.hunks:
        for side in "-+":
            _read_side(hunk, side, outline)
    return outline


def _read_side(hunk: Hunk, side: str, outline: Outline) -> None:
    """Read the hunk's old text (`-`) or its new text (`+`), as each has a structure of its own."""
    heading = defined_name(hunk.heading)
    around = [Definition(heading, 0)] if heading else []
    outline.definitions += around
    is_placed, decorated_at = False, None
    for offset, (sign, number, text) in enumerate(hunk.numbered()):
        code = text.lstrip()
        if sign not in (side, " ") or not code:
            continue
        indent, is_changed = len(text) - len(code), sign == side
        while around and indent <= around[-1].indent and code[0] not in ")]}{":
            closed = around.pop()
            closed.is_whole = closed.sign is not None
        if (name := defined_name(text)) and len(around) < _DEEPEST_NESTING:
            around.append(Definition(name, indent, sign=sign, changed_at=decorated_at))
            outline.definitions.append(around[-1])
        is_placed = is_placed or bool(name) or indent == 0
        decorated_at = (number if is_changed else decorated_at) if code[0] == "@" else None
        for definition in around:
            definition.lines.append(sign + text)
            if is_changed and definition.changed_at is None:
                definition.changed_at = number
        if is_changed and not is_placed:
            outline.unplaced_lines.append(hunk.old_start + offset)
