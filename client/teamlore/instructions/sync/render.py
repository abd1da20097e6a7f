"""Words the block: each thing once, and what matters most where not all of it fits."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from teamlore.instructions.tool_files import Layer
from teamlore.local.textfiles import LINE_END
from teamlore_core.models.memories import Memory
from teamlore_core.quoting import CLOSING, OPENING
from teamlore_core.sentences import clip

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
class Line:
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


def safe_lines(text: str) -> list[Line]:
    lines = (_UNSEEN.sub(" ", line).rstrip() for line in LINE_END.split(text))
    return [
        _fence(opening, lines) if (opening := _FENCE.match(line)) else Line(harmless(line))
        for line in lines
    ]


def keys_of(text: str) -> set[str]:
    return {piece.key for piece in safe_lines(text)} - {""}


def harmless(line: str) -> str:
    """Return a line that ends no block, hides nothing in a comment, and imports no file."""
    line = _OUR_TAGS.sub("‹", _UNSEEN.sub(" ", line))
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
    return Line(_IMPORT_FROM_AFAR.sub(_WIDE_AT, code), is_fence=True)


_OF_A_LIST = re.compile(r"^\s|^\d+[.)]\s|[:：][*_]*$")


class Said:
    """The keys of what has been said. Under a title, or of some files, it holds only there."""

    def __init__(self, known: set[str]) -> None:
        self.plainly = set(known)
        self._within: dict[tuple[str | None, ...], set[str]] = defaultdict(set)

    def without_repeats(self, memory: Memory, whole: list[Line]) -> list[Line]:
        """Fences, headings and a list stay if anything else does."""
        there = self._of_subject(memory)

        def is_said(key: str) -> bool:
            return key in self.plainly or key in there

        # The user's own text is known line by line.
        for keys in (_statements(whole), {piece.key for piece in whole} - {""}):
            if keys and all(map(is_said, keys)):
                return []
        start = _start_of_list(whole)
        fresh = [piece for piece in whole[:start] if piece.is_fence or not is_said(piece.key)]
        fresh += whole[start:]
        while fresh and not fresh[0].text:
            del fresh[0]
        return fresh

    def add(self, memory: Memory, written: list[Line]) -> None:
        self._of_subject(memory).update(_statements(written))

    def _of_subject(self, memory: Memory) -> set[str]:
        files = [each for each in memory.files if each not in memory.content]
        return self._within[memory.title, *files] if memory.title or files else self.plainly


def _statements(whole: list[Line]) -> set[str]:
    """Return the key of each line before a list, and one for all that follows."""
    start = _start_of_list(whole)
    listed = "\n".join(piece.key for piece in whole[start:] if piece.key)
    return {listed, *(piece.key for piece in whole[:start])} - {""}


def _start_of_list(whole: list[Line]) -> int:
    """A step, a nested line or an item under "Never do these:" means something only in place."""
    for at, piece in enumerate(whole):
        if not piece.is_fence and _OF_A_LIST.search(piece.text):
            return max(at - 1, 0) if piece.text[0].isspace() else at
    return len(whole)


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


@dataclass(frozen=True)
class Size:
    lines: float
    chars: float
    bytes: float

    def __sub__(self, other: "Size") -> "Size":
        return Size(self.lines - other.lines, self.chars - other.chars, self.bytes - other.bytes)

    @property
    def is_overdrawn(self) -> bool:
        return min(self.lines, self.chars, self.bytes) < 0


@dataclass
class Rendered:
    """`delivered` are the ids of the notes that a reader of the file knows in full."""

    body: str = ""
    written: int = 0
    left_out: int = 0
    delivered: list[str] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)


def render(
    layers: Mapping[Layer, list[Memory]], known: set[str], room: Size, size: Callable[[str], Size]
) -> Rendered:
    """Fit the notes in `room`, less the lines whose keys are `known`. `size` measures lines."""
    ranked = [(layer, memory) for layer, memories in layers.items() for memory in memories]
    ranked.sort(key=lambda pair: _worth(pair[1]), reverse=True)
    room -= size(_body({layer: [] for layer, _ in ranked}, left_out=len(ranked)))
    result, kept = Rendered(), list[tuple[Layer, Memory, str]]()
    said = Said(known)
    for layer, memory in ranked:
        if fresh := said.without_repeats(memory, safe_lines(_text(memory))):
            entry = _entry(memory, fresh)
            if (rest := room - size(entry)).is_overdrawn:
                result.left_out += 1
                continue
            room = rest
            kept.append((layer, memory, entry))
            said.add(memory, fresh)
        if memory.kind == "notes":
            result.delivered.append(memory.id)
    sections: dict[Layer, list[str]] = {}
    for layer, _, entry in sorted(kept, key=lambda each: (each[1].valid_from, each[1].id)):
        sections.setdefault(layer, []).append(entry)
    result.body = _body(sections, result.left_out) if kept else ""
    result.written, result.keys = len(kept), said.plainly - known
    return result


def _worth(memory: Memory) -> tuple[object, ...]:
    is_heading = "\n" not in memory.content and Line(memory.content).is_heading
    is_insight = (
        memory.recognised_as or "decision" in memory.tags or _INSIGHT.search(memory.content)
    )
    return is_heading, bool(is_insight), not memory.stale, memory.valid_from, memory.id


def _text(memory: Memory) -> str:
    if memory.kind != "documents":
        return memory.content.strip("\n")
    gist = memory.content.removeprefix(memory.title or "").lstrip(".:\n ") or memory.content
    return clip(" ".join(gist.split()), _GIST_CHARS)


def _entry(memory: Memory, content: list[Line]) -> str:
    lines = "\n".join(piece.text for piece in content).rstrip().split("\n")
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
        memory.captured and "captured from an agent",
        memory.stale and "possibly stale",
    ]
    label = " ".join("; ".join(fact for fact in facts if isinstance(fact, str)).split())
    return label and f"[{harmless(label.translate(str.maketrans('[]', '()')))}]"


def _body(sections: Mapping[Layer, list[str]], left_out: int) -> str:
    lines = [OPENING, _PREAMBLE]
    for layer, heading in _HEADINGS.items():
        if layer in sections:
            lines += ["", heading, "", *sections[layer]]
    if left_out:
        lines += [
            "",
            f"Left out for lack of room: {left_out} or more. `teamlore recall` finds them.",
        ]
    return "\n".join([*lines, "", CLOSING])
