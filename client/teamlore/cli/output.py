"""Printing. Stored text is always printed as text: never as markup or terminal commands."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import msgspec
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

T = TypeVar("T")

# Control characters, and the overrides that make text read backwards.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPED_WIDTH = 10_000


def is_for_a_person() -> bool:
    """Agents and scripts read through a pipe, and pay for every line."""
    return sys.stdout.isatty()


def text(value: object, style: str = "") -> Text:
    return Text(_UNSAFE.sub("\ufffd", str(value)), style=style)


def indented(content: Text, by: int = 4) -> RenderableType:
    return (
        Padding(content, (0, 0, 0, by), expand=False)
        if sys.stdout.isatty()
        else _prefixed(content, by)
    )


def say(*parts: RenderableType) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    for part in parts:
        # A line of ours may be a command to paste, which must not be broken.
        console.print(
            text(part) if isinstance(part, str) else part, soft_wrap=isinstance(part, str)
        )


def warn(message: str, label: str = "Warning") -> None:
    Console(stderr=True).print(text(f"{label}: ", "bold red") + text(message), soft_wrap=True)


def write(content: str) -> None:
    """Print text that a program may read: unwrapped, and with no line for none."""
    if content:
        print(_UNSAFE.sub("\ufffd", content))


def emit(value: T, as_json: bool, show: Callable[[T], object] | str) -> None:
    """Print a reply as JSON, or else for people: by a function, or as a fixed line."""
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    elif isinstance(show, str):
        say(show)
    else:
        show(value)


def progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        grid.add_column(heading, overflow="fold", no_wrap=heading == "ID")
    for row in rows:
        grid.add_row(*(text("" if cell is None else cell) for cell in row))
    say(grid if grid.row_count else empty)


def _prefixed(content: Text, by: int) -> Text:
    return Text("\n").join(Text(" " * by) + line for line in content.split("\n"))
