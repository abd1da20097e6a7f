"""What one rule finds in one file. The hits of a memory and a kind make a finding."""

from dataclasses import dataclass

from teamlore_core.models.check import FindingKind
from teamlore_core.redaction import redact
from teamlore_core.sentences import clip, split_sentences
from teamlore_graph.records import Record

_SEEN_CHARS = 200
_SAID_CHARS = 300


@dataclass(frozen=True)
class Hit:
    """`seen` is what the change does. `cue` picks the sentence of the memory that is quoted."""

    kind: FindingKind
    record: Record
    file: str
    seen: str
    line: int | None = None
    cue: str = ""
    said: str | None = None
    successor: Record | None = None

    @property
    def evidence(self) -> str:
        sentences = split_sentences(self.record.content)
        said = self.said or next((s for s in sentences if self.cue in s), self.record.content)
        seen = clip(redact(self.seen), _SEEN_CHARS)
        return f"{seen} — the memory says: “{clip(said, _SAID_CHARS)}”"
