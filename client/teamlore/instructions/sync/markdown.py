"""Cuts Markdown into lines and whole code fences, and makes a memory's text harmless."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from teamlore.local.textfiles import LINE_END

_FENCE = re.compile(r"(?P<indent> *)(?P<mark>`{3,}(?=[^`]*$)|~{3,})")
_LEAD = re.compile(r"\s*(?:(?:[-*+>]|#+|\d+[.)])\s+)*(?:\[[^\[\]]*\]\s)?")
_UNSEEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
_GAP = r"[\s\xad\u200b-\u200f\u2060-\u2064]*+"
_OUR_TAGS = re.compile(rf"<(?={_GAP}/?{_GAP}(?:team-notes|system)|!--\s*teamlore)", re.IGNORECASE)
_COMMENT_OR_CLOSING_TAG = re.compile(r"<(?=!--|/[A-Za-z])")
_IMPORT = re.compile(r"(?<![A-Za-z0-9])@(?=\S)")
# Tools follow no import in a fence, where `@` is mostly a decorator. This is for any that does.
_IMPORT_FROM_AFAR = re.compile(r"(?<![A-Za-z0-9])@(?=[~./\\]|[A-Za-z]:[/\\]|\S*\.\.)")
_WIDE_AT = "\uff20"


@dataclass(frozen=True)
class Piece:
    """One line, or one code fence."""

    text: str
    is_fence: bool = False

    @property
    def is_heading(self) -> bool:
        return bool(re.match(r" {0,3}#+\s", self.text))

    @property
    def key(self) -> str:
        """The same for a repeat, whatever its bullet, case and spacing. Empty for no statement."""
        if self.is_fence:
            return self.text
        text = unicodedata.normalize("NFKC", _LEAD.sub("", self.text, count=1))
        key = " ".join(text.casefold().split()).rstrip(".;!")
        return key if any(map(str.isalnum, key)) and not self.is_heading else ""


def pieces(text: str) -> list[Piece]:
    lines = (_UNSEEN.sub(" ", line).rstrip() for line in LINE_END.split(text))
    return [
        _fence(opening, lines) if (opening := _FENCE.match(line)) else Piece(harmless(line))
        for line in lines
    ]


def keys_of(text: str) -> set[str]:
    return {piece.key for piece in pieces(text)} - {""}


def harmless(line: str) -> str:
    """Return a line that ends no block, hides nothing in a comment, and imports no file."""
    line = _OUR_TAGS.sub("‹", _UNSEEN.sub(" ", line))
    return _IMPORT.sub(_WIDE_AT, _COMMENT_OR_CLOSING_TAG.sub("‹", line))


def _fence(opening: re.Match[str], lines: Iterator[str]) -> Piece:
    """Take lines up to the fence's end, which is supplied if it is missing."""
    indent, mark = len(opening["indent"]), opening["mark"]
    taken = [opening.string[indent:]]
    for line in lines:
        dedented = line[:indent].lstrip(" ") + line[indent:]
        if re.fullmatch(rf"(?: {{0,3}}| ?\t ?){mark}{mark[0]}*", dedented):
            break
        taken.append(dedented)
    code = _OUR_TAGS.sub("‹", "\n".join([*taken, mark]))
    return Piece(_IMPORT_FROM_AFAR.sub(_WIDE_AT, code), is_fence=True)
