"""The functions, classes and constants that a diff shows, told apart by their indentation."""

from dataclasses import dataclass, field

from teamlore_core.diffs import FileDiff, Hunk
from teamlore_engine.check.source import defined_name

_DEEPEST = 8


@dataclass
class Definition:
    """`lines` are those of it that the hunk shows, with their signs."""

    name: str
    indent: int
    lines: list[str] = field(default_factory=list)
    # The sign of the line that names it, or None if only the hunk's heading does.
    sign: str | None = None
    changed_at: int | None = None
    is_whole: bool = False


@dataclass
class Outline:
    """`strays` are the old numbers of changed lines whose definition the diff does not show."""

    definitions: list[Definition] = field(default_factory=list)
    strays: list[int] = field(default_factory=list)

    def named(self, symbol: str) -> list[Definition]:
        name = symbol.rpartition(".")[2]
        return [each for each in self.definitions if each.name == name]


def outline_of(file: FileDiff) -> Outline:
    outline = Outline()
    for hunk in file.hunks:
        for side in "-+":
            _read_side(hunk, side, outline)
    return outline


def _read_side(hunk: Hunk, side: str, outline: Outline) -> None:
    """Read the old text or the new, since each has a structure of its own."""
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
        if (name := defined_name(text)) and len(around) < _DEEPEST:
            around.append(Definition(name, indent, sign=sign, changed_at=decorated_at))
            outline.definitions.append(around[-1])
        is_placed = is_placed or bool(name) or indent == 0
        decorated_at = (number if is_changed else decorated_at) if code[0] == "@" else None
        for definition in around:
            definition.lines.append(sign + text)
            if is_changed and definition.changed_at is None:
                definition.changed_at = number
        if is_changed and not is_placed:
            outline.strays.append(hunk.old_start + offset)
