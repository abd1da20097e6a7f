"""Cuts a memory's Markdown into lines, makes each safe to quote, and finds those that repeat."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from teamlore.local.textfiles import LINE_END
from teamlore_core.models.memories import Memory

_FENCE = re.compile(r"(?P<indent> *)(?P<mark>`{3,}(?=[^`]*$)|~{3,})")
_BULLET_AND_LABEL = re.compile(r"\s*(?:(?:[-*+>]|#+|\d+[.)])\s+)*(?:\[[^\[\]]*\]\s)?")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
)
_GAP = r"[\s\xad\u200b-\u200f\u2060-\u2064]*+"
_OUR_TAGS = re.compile(rf"<(?={_GAP}/?{_GAP}(?:team-notes|system)|!--\s*teamlore)", re.IGNORECASE)
_COMMENT_OR_CLOSING_TAG = re.compile(r"<(?=!--|/[A-Za-z])")
_IMPORT = re.compile(r"(?<![A-Za-z0-9])@(?=\S)")
# In a fence `@` is mostly a decorator, so only one before a path is replaced there.
_PATH_IMPORT = re.compile(r"(?<![A-Za-z0-9])@(?=[~./\\]|[A-Za-z]:[/\\]|\S*\.\.)")
_WIDE_AT = "\uff20"
_LIST_LINE = re.compile(r"^\s|^\d+[.)]\s|[:：][*_]*$")


@dataclass(frozen=True)
class Line:
    """One line, or one code fence."""

    text: str
    is_fence: bool = False

    @property
    def is_heading(self) -> bool:
        return bool(re.match(r" {0,3}#+\s", self.text))

    @property
    def key(self) -> str:
        """Equal for lines that differ only in bullet, case or spacing. Empty if it says nothing."""
        if self.is_fence:
            return self.text
        text = unicodedata.normalize("NFKC", _BULLET_AND_LABEL.sub("", self.text, count=1))
        key = " ".join(text.casefold().split()).rstrip(".;!")
        return key if any(map(str.isalnum, key)) and not self.is_heading else ""


def safe_lines(text: str) -> list[Line]:
    """Split a text into sanitized lines, keeping each code fence whole."""
    lines = (_INVISIBLE.sub(" ", line).rstrip() for line in LINE_END.split(text))
    return [
        _fence(opening, lines) if (opening := _FENCE.match(line)) else Line(sanitized(line))
        for line in lines
    ]


def keys_of(text: str) -> set[str]:
    return {line.key for line in safe_lines(text)} - {""}


def sanitized(line: str) -> str:
    """Return a line that ends no block, hides nothing in a comment, and imports no file."""
    line = _OUR_TAGS.sub("‹", _INVISIBLE.sub(" ", line))
    return _IMPORT.sub(_WIDE_AT, _COMMENT_OR_CLOSING_TAG.sub("‹", line))


def _fence(opening: re.Match[str], lines: Iterator[str]) -> Line:
    """Take lines up to the fence's end, which is supplied if it is missing."""
    indent, mark = len(opening["indent"]), opening["mark"]
    taken = [opening.string[indent:]]
    for line in lines:
        dedented = line[:indent].lstrip(" ") + line[indent:]
        if re.fullmatch(rf"(?: {{0,3}}| ?\t ?){mark}{mark[0]}*", dedented):
            break
        taken.append(dedented)
    code = _OUR_TAGS.sub("‹", "\n".join([*taken, mark]))
    return Line(_PATH_IMPORT.sub(_WIDE_AT, code), is_fence=True)


class Repeats:
    """Remembers the keys of written lines. A title or a list of files starts a set of its own."""

    def __init__(self, known: set[str]) -> None:
        self.general = set(known)
        self._by_subject: dict[tuple[str | None, ...], set[str]] = defaultdict(set)

    def new_lines(self, memory: Memory, lines: list[Line]) -> list[Line]:
        """Drop the lines that the reader has had. Fences, headings and lists stay if any does."""
        specific = self._keys_for(memory)

        def is_repeat(key: str) -> bool:
            return key in self.general or key in specific

        # The user's own text is known line by line.
        for keys in (_statements(lines), {line.key for line in lines} - {""}):
            if keys and all(map(is_repeat, keys)):
                return []
        start = _start_of_list(lines)
        fresh = [line for line in lines[:start] if line.is_fence or not is_repeat(line.key)]
        fresh += lines[start:]
        while fresh and not fresh[0].text:
            del fresh[0]
        return fresh

    def add(self, memory: Memory, written: list[Line]) -> None:
        self._keys_for(memory).update(_statements(written))

    def _keys_for(self, memory: Memory) -> set[str]:
        files = [each for each in memory.files if each not in memory.content]
        return self._by_subject[memory.title, *files] if memory.title or files else self.general


def _statements(lines: list[Line]) -> set[str]:
    """Return the key of each line before a list, and one for all that follows."""
    start = _start_of_list(lines)
    listed = "\n".join(line.key for line in lines[start:] if line.key)
    return {listed, *(line.key for line in lines[:start])} - {""}


def _start_of_list(lines: list[Line]) -> int:
    """A step, a nested line or an item under "Never do these:" means something only in place."""
    for at, line in enumerate(lines):
        if not line.is_fence and _LIST_LINE.search(line.text):
            return max(at - 1, 0) if line.text[0].isspace() else at
    return len(lines)
