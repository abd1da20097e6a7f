"""What commands print, and their exit codes. Stored text never acts as markup or controls."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import msgspec
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from teamlore_core import errors

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

# The exit codes that scripts rely on. Any other failure exits with 1.
EXIT_CODES: dict[type[errors.TeamloreError], int] = {
    errors.Invalid: 2,
    errors.TooLarge: 2,
    errors.NotFound: 3,
    errors.Unauthorized: 4,
    errors.Forbidden: 4,
    errors.Unavailable: 5,
    errors.TooManyRequests: 5,
}
# No error has this code, so that a script can tell "stop the loop" from "something broke".
STOP_LOOP = 10

# Control characters, and the overrides that make text read backwards.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPED_WIDTH = 10_000
_INDENT = 4
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}

# Whether the running command was given --json. `main` sets it before each command.
as_json = False


def emit(result: T, show: Callable[[T], object] | str) -> None:
    """Print a command's result: as JSON if that was asked for, or else as `show` has it."""
    if as_json:
        write_json(result)
    elif isinstance(show, str):
        say(show)
    else:
        show(result)


def emit_table(
    result: object, headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = ""
) -> None:
    emit(result, lambda _: table(headings, rows, empty))


def write_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def write(content: str) -> None:
    """Print text that a program may read: unwrapped, and with no line if it is empty."""
    if content:
        print(_UNSAFE.sub("\ufffd", content))


def say(*lines: RenderableType) -> None:
    console = Console(highlight=False, width=None if is_terminal() else _PIPED_WIDTH)
    for line in lines:
        # A plain string may be a command to paste, which must not be wrapped.
        is_plain = isinstance(line, str)
        console.print(text(line) if is_plain else line, soft_wrap=is_plain)


def say_indented(line: str | Text, style: str = "") -> None:
    content = text(line, style) if isinstance(line, str) else line
    if is_terminal():
        say(Padding(content, (0, 0, 0, _INDENT), expand=False))
    else:
        say(Text("\n").join(Text(" " * _INDENT) + each for each in content.split("\n")))


def warn(message: str, label: str = "Warning") -> None:
    Console(stderr=True).print(text(f"{label}: ", "bold red") + text(message), soft_wrap=True)


def note(message: str) -> None:
    warn(message, label="Note")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    from rich.table import Table  # Slow to import, and most commands print none.

    grid = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        grid.add_column(heading, overflow="fold", no_wrap=heading == "ID")
    for row in rows:
        grid.add_row(*(text("" if cell is None else cell) for cell in row))
    say(grid if grid.row_count else empty)


def progress_bar() -> "Progress":
    from rich.progress import Progress, TimeElapsedColumn  # Slow to import too.

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def say_file_change(action: str, path: object, diff: str | None, remark: str = "") -> None:
    """Say that a file was changed or, with the `diff` of a dry run, that it would be."""
    if diff is None:
        say(f"{_DONE[action]} {path}{remark}")
    else:
        say(f"Would {action} {path}{remark}", diff)


def text(value: object, style: str = "") -> Text:
    return Text(_UNSAFE.sub("\ufffd", str(value)), style=style)


def is_terminal() -> bool:
    """Whether a person reads the output. Agents read through a pipe, and pay for every line."""
    return sys.stdout.isatty()


def count_memories(count: int) -> str:
    return "1 memory" if count == 1 else f"{count} memories"
