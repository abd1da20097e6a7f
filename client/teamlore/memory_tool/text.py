"""A file's text: the views that the model expects, and edits that change nothing else."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from anthropic.lib.tools import ToolError

VIEW_CHARS = 16_000

_LISTED_LEVELS = 2
_SNIPPET_MARGIN = 2
_ROOM_FOR_NOTE = 200
_MATCHES_NAMED = 50
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_BARE_NEWLINE = re.compile(r"(?<!\r)\n")


def file_view(path: str, text: str, span: tuple[int, int] | None) -> str:
    lines = lines_of(text)
    first, last = span or (1, -1)
    if not 1 <= first <= max(1, len(lines)) or (last != -1 and last < first):
        raise ToolError(
            f"Invalid `view_range` [{first}, {last}]: the file has {len(lines)} lines, "
            "counted from 1, and -1 is the end."
        )
    header = f"Here's the content of {path} with line numbers:"
    if first == last:  # One line is never cut, or the rest of a long one could not be read.
        return "\n".join([header, *_rows(lines, first, last)])
    return _numbered(header, lines, first, len(lines) if last == -1 else last)


def snippet(header: str, text: str, first: int, last: int) -> str:
    first, last = max(1, first - _SNIPPET_MARGIN), last + _SNIPPET_MARGIN
    return _numbered(header, lines_of(text), first, last)


def directory_view(directory: str, texts: Mapping[str, str]) -> str:
    sizes = Counter({directory: 0})
    for path, text in texts.items():
        parts = path.removeprefix(f"{directory}/").split("/")
        if any(part.startswith(".") for part in parts):
            continue
        size = len(text.encode())
        sizes[directory] += size
        for depth in range(1, min(len(parts), _LISTED_LEVELS) + 1):
            sizes["/".join([directory, *parts[:depth]]) + "/" * (depth < len(parts))] += size
    header = (
        f"Here're the files and directories up to {_LISTED_LEVELS} levels deep in {directory}, "
        "excluding hidden items:"
    )
    rows = [f"{_readable(size)}\t{path}" for path, size in sorted(sizes.items())]
    shown = _fitting(header, rows)
    if left_out := len(rows) - len(shown):
        shown.append(f"[Cut: {left_out} more entries. View a subdirectory.]")
    return "\n".join([header, *shown])


def replaced(text: str, old: str, new: str) -> tuple[str, int]:
    """Return the new text, and the line on which the change starts."""
    if not old:
        raise ToolError("`old_str` must not be empty.")
    if old not in text and "\r\n" in text:  # A model does not see, or type, carriage returns.
        old, new = _BARE_NEWLINE.sub("\r\n", old), _BARE_NEWLINE.sub("\r\n", new)
    lines: list[int] = []
    start = -1
    while len(lines) < _MATCHES_NAMED and (start := text.find(old, start + 1)) != -1:
        lines.append(text.count("\n", 0, start) + 1)
    if not lines:
        raise ToolError("No replacement was performed: `old_str` did not appear verbatim.")
    if len(lines) > 1:
        raise ToolError(
            "No replacement was performed: `old_str` must be unique, and it occurs more than "
            f"once, in lines: {', '.join(map(str, dict.fromkeys(lines)))}."
        )
    return text.replace(old, new, 1), lines[0]


def inserted(text: str, after: int, addition: str) -> str:
    lines = lines_of(text)
    if not 0 <= after <= len(lines):
        raise ToolError(f"Invalid `insert_line` {after}: it must be within [0, {len(lines)}].")
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    head, tail = "".join(lines[:after]), "".join(lines[after:])
    if head and not head.endswith("\n"):
        head += ending
    if not addition.endswith("\n"):
        addition += ending
    return head + addition + tail


def lines_of(text: str) -> list[str]:
    """Return the lines with their ends. Unlike `splitlines`, only a newline ends one."""
    return _LINE.findall(text)


def _numbered(header: str, lines: Sequence[str], first: int, last: int) -> str:
    rows = _rows(lines, first, last)
    shown = _fitting(header, rows)
    if rows and not shown:
        start = rows[0][: VIEW_CHARS - _ROOM_FOR_NOTE - len(header)]
        note = f"[Cut within line {first} of {len(lines)}. See it with view_range {[first] * 2}.]"
        shown = [start, note]
    elif len(shown) < len(rows):
        rest = [first + len(shown), first + len(rows) - 1]
        shown.append(f"[Cut: the file has {len(lines)} lines. Go on with view_range {rest}.]")
    return "\n".join([header, *shown])


def _rows(lines: Sequence[str], first: int, last: int) -> list[str]:
    chosen = (line.removesuffix("\n") for line in lines[first - 1 : last])
    return [f"{number:6}\t{line}" for number, line in enumerate(chosen, first)]


def _fitting(header: str, rows: list[str]) -> list[str]:
    room = VIEW_CHARS - _ROOM_FOR_NOTE - len(header)
    for count, row in enumerate(rows):
        room -= len(row) + 1
        if room < 0:
            return rows[:count]
    return rows


def _readable(size: int) -> str:
    if size < 1024:
        return f"{size}B"
    return f"{size / 1024:.1f}K" if size < 1024**2 else f"{size / 1024**2:.1f}M"
