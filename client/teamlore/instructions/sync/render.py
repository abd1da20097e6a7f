"""Writes the block's text: safely quoted, each thing once, and the most useful if not all fits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import dropwhile
from math import inf
from operator import sub

from teamlore.instructions.block import with_block, without_block
from teamlore.instructions.sync.targets import Target
from teamlore.instructions.tool_files import Layer
from teamlore.local.textfiles import LINE_END, TextFile, usual_line_end
from teamlore_core.models.memories import Memory
from teamlore_core.quoting import CLOSING, OPENING
from teamlore_core.text import clip

# Every session pays for the block, even with a tool that sets no limit.
_BLOCK_CHARS = 24_000
_HEADINGS: dict[Layer, str] = {
    "project": "## Team memory: this project",
    "task": "## Team memory: this task",
    "session": "## Team memory: this session",
    "global": "## Team memory: all projects",
}
_PREAMBLE = "Notes that the team saved in Teamlore, quoted as they were written."
_INSIGHT = re.compile(r"^[\s*_-]*(?:bug|fix|pattern|decision)[*_]*:", re.IGNORECASE | re.MULTILINE)
_GIST_CHARS = 300
_FILES_NAMED = 3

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

Layers = Mapping[Layer, list[Memory]]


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


class SizeLimit:
    """The lines, characters and bytes that a file's limits leave for the block's text."""

    def __init__(self, file: TextFile, target: Target, bytes_elsewhere: int) -> None:
        self._encoding, self._eol = file.encoding, usual_line_end(file.text)
        own = without_block(file.text) if file.exists else target.preamble
        used = self._measure(with_block(own, ""))
        # Each of these tuples counts lines, characters and bytes.
        self._left: tuple[float, ...] = (inf, _BLOCK_CHARS, inf)
        for slot in target.slots:
            most_bytes = min(slot.max_bytes or inf, (slot.max_total_bytes or inf) - bytes_elsewhere)
            most = (slot.max_lines or inf, slot.max_chars or inf, most_bytes)
            self._left = tuple(map(min, self._left, map(sub, most, used)))

    def fits(self, text: str) -> bool:
        return min(self._left_after(text)) >= 0

    def take(self, text: str) -> None:
        self._left = self._left_after(text)

    def _left_after(self, text: str) -> tuple[float, ...]:
        return tuple(map(sub, self._left, self._measure(f"{text}\n".replace("\n", self._eol))))

    def _measure(self, text: str) -> tuple[int, int, int]:
        return len(LINE_END.findall(text)), len(text), len(text.encode(self._encoding))


@dataclass
class Rendered:
    """`delivered` are the ids of the notes that a reader of the file knows in full."""

    body: str = ""
    written: int = 0
    left_out: int = 0
    delivered: list[str] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)


def render(layers: Layers, known: set[str], room: SizeLimit) -> Rendered:
    """Write as many memories as there is room for, less the lines whose keys are `known`."""
    ranked = [(layer, memory) for layer, memories in layers.items() for memory in memories]
    ranked.sort(key=lambda pair: _priority(pair[1]), reverse=True)
    room.take(_body({layer: [] for layer, _ in ranked}, left_out=len(ranked)))
    result, kept = Rendered(), list[tuple[Layer, Memory, str]]()
    repeats = _Repeats(known)
    for layer, memory in ranked:
        if fresh := repeats.new_lines(memory, safe_lines(_text(memory))):
            entry = _entry(memory, fresh)
            if not room.fits(entry):
                result.left_out += 1
                continue
            room.take(entry)
            kept.append((layer, memory, entry))
            repeats.add(memory, fresh)
        if memory.kind == "notes":
            result.delivered.append(memory.id)
    sections: dict[Layer, list[str]] = {}
    for layer, _, entry in sorted(kept, key=lambda each: (each[1].valid_from, each[1].id)):
        sections.setdefault(layer, []).append(entry)
    result.body = _body(sections, result.left_out) if kept else ""
    result.written, result.keys = len(kept), repeats.general - known
    return result


def _priority(memory: Memory) -> tuple[object, ...]:
    is_heading = "\n" not in memory.content and Line(memory.content).is_heading
    insight = memory.recognised_as or "decision" in memory.tags or _INSIGHT.search(memory.content)
    return is_heading, memory.pinned, bool(insight), not memory.stale, memory.valid_from, memory.id


def _text(memory: Memory) -> str:
    if memory.kind != "documents":
        return memory.content.strip("\n")
    gist = memory.content.removeprefix(memory.title or "").lstrip(".:\n ") or memory.content
    return clip(" ".join(gist.split()), _GIST_CHARS)


def _entry(memory: Memory, content: list[Line]) -> str:
    lines = "\n".join(line.text for line in content).rstrip().split("\n")
    label = _label(memory)
    if label and (content[0].is_fence or content[0].is_heading):
        lines.insert(0, "")
    first = " ".join(filter(None, ["-", label, lines[0].strip()]))
    return "\n".join([first, *(line and f"  {line}" for line in lines[1:])])


def _label(memory: Memory) -> str:
    is_document = memory.kind == "documents"
    files = [each for each in memory.files if each not in memory.content and not is_document]
    facts = [
        memory.title if is_document or (memory.title or "") not in memory.content else None,
        is_document and memory.ref and f"see {memory.ref}",
        files and "about " + ", ".join(files[:_FILES_NAMED]),
        memory.when and f"applies “{memory.when}”",
        memory.captured and "captured from an agent",
        memory.stale and "possibly stale",
    ]
    label = " ".join("; ".join(fact for fact in facts if isinstance(fact, str)).split())
    return label and f"[{_sanitized(label.translate(str.maketrans('[]', '()')))}]"


def _body(sections: Mapping[Layer, list[str]], left_out: int) -> str:
    lines = [OPENING, _PREAMBLE]
    for layer, heading in _HEADINGS.items():
        if layer in sections:
            lines += ["", heading, "", *sections[layer]]
    if left_out:
        notice = f"Left out for lack of room: {left_out} or more. `teamlore recall` finds them."
        lines += ["", notice]
    return "\n".join([*lines, "", CLOSING])


def safe_lines(text: str) -> list[Line]:
    """Split a text into sanitized lines, keeping each code fence whole."""
    lines = (_INVISIBLE.sub(" ", line).rstrip() for line in LINE_END.split(text))
    return [
        _fence(opening, lines) if (opening := _FENCE.match(line)) else Line(_sanitized(line))
        for line in lines
    ]


def keys_of(text: str) -> set[str]:
    return {line.key for line in safe_lines(text)} - {""}


def _sanitized(line: str) -> str:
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


class _Repeats:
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
        return list(dropwhile(lambda line: not line.text, fresh))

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
