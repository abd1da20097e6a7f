"""Words the block: each thing once, and what matters most where not all of it fits."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from teamlore.instructions.sync.markdown import Piece, harmless, pieces
from teamlore.instructions.sync.repeats import Said
from teamlore.instructions.sync.table import Layer
from teamlore_core.models.memories import Memory
from teamlore_core.quoting import CLOSING, OPENING
from teamlore_core.sentences import clip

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
        if fresh := said.without_repeats(memory, pieces(_text(memory))):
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
    is_heading = "\n" not in memory.content and Piece(memory.content).is_heading
    is_insight = (
        memory.recognised_as or "decision" in memory.tags or _INSIGHT.search(memory.content)
    )
    return is_heading, bool(is_insight), not memory.stale, memory.valid_from, memory.id


def _text(memory: Memory) -> str:
    if memory.kind != "documents":
        return memory.content.strip("\n")
    gist = memory.content.removeprefix(memory.title or "").lstrip(".:\n ") or memory.content
    return clip(" ".join(gist.split()), _GIST_CHARS)


def _entry(memory: Memory, content: list[Piece]) -> str:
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
