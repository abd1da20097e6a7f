"""The one marked block that Teamlore owns in a file. Taking it out gives back every other byte."""

import hashlib
import re

from teamlore.local.textfiles import usual_line_end
from teamlore_core.errors import Conflict

_LINE_START = r"(?:(?<=[\r\n\ufeff])|\A)(?:# )?"
_BEGIN = _LINE_START + r"<!-- teamlore:begin (?P<checksum>[0-9a-f]{12})\b[^\r\n]*"
_END = _LINE_START + r"<!-- teamlore:end -->"
_BLOCK = re.compile(rf"{_BEGIN}(?P<eol>\r\n|\n|\r|\Z)(?P<body>.*?)(?P<end>{_END}|\Z)", re.DOTALL)
_MARKER_CHARS = 40
_REMEDY = (
    "Move what you want to keep out of the block (or `teamlore save` it), delete the block "
    "with both its marker lines, and run the command again."
)


def checksum(body: str) -> str:
    """Spacing does not count: git and formatters change it."""
    return hashlib.sha256("".join(body.split()).encode()).hexdigest()[:12]


def checksum_in(text: str) -> str | None:
    found = _BLOCK.search(text)
    return found["checksum"] if found else None


def check_unedited(text: str) -> None:
    for found in _BLOCK.finditer(text):
        if not found["end"]:
            raise Conflict(f"Teamlore's block has lost its end marker. {_REMEDY}")
        if checksum(found["body"]) != found["checksum"]:
            raise Conflict(f"Teamlore's block was edited. {_REMEDY}")


def with_block(text: str, body: str, *, comment: str = "") -> str:
    """Replace the block, or append one. `comment` starts each marker, where `<!--` cannot."""
    found = _BLOCK.search(text)
    eol = found["eol"] if found else usual_line_end(text)
    begin = f"<!-- teamlore:begin {checksum(body)} (written by `teamlore sync`; do not edit) -->"
    block = eol.join([comment + begin, *body.split("\n"), comment + "<!-- teamlore:end -->"])
    if found:
        is_current = found["checksum"] == checksum(body) and found[0].split() == block.split()
        rest = without_block(text[found.end() :])
        return text[: found.start()] + (found[0] if is_current else block) + rest
    if not text:
        return block + eol
    # The file ends as it did, with or without a line end, which tells how to take the block out.
    return text + eol + block + eol if text.endswith(("\r", "\n")) else text + eol + eol + block


def without_block(text: str) -> str:
    """Return the user's own text. A block that has lost its end marker runs to the end."""
    start = 0
    while found := _BLOCK.search(text, start):
        before, after, eol = text[: found.start()], text[found.end() :], found["eol"]
        if not after and before.endswith(eol * 2):
            before = before.removesuffix(eol * 2)
        elif before.removesuffix(eol).endswith(("\r", "\n")):
            before = before.removesuffix(eol)
        text = before + after.removeprefix(eol)
        start = max(0, len(before) - _MARKER_CHARS)  # The two sides may join into a marker.
    return text


def holds_only(text: str, preamble: str) -> bool:
    """Say whether the user has written nothing in a file that sync began with `preamble`."""
    return without_block(text).split() in ([], preamble.split())
