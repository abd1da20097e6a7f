"""A memory as it is stored. The field names are Neo4j property names, and cannot change."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from teamlore_core.limits import LABEL_CHARS
from teamlore_core.models.candidates import CandidateState, Evidence
from teamlore_core.models.memories import Captured, Kind, Lifetime, Memory, Recognised, Scope
from teamlore_core.models.relations import MemoryRef, Status
from teamlore_core.models.rules import CheckRule
from teamlore_core.text import clip
from teamlore_core.times import UNDATED, to_datetime
from teamlore_graph import keys
from teamlore_graph.access import Access

# The vector index cannot test for null, so an open interval ends at the close of year 9999.
OPEN_ENDED = 253_402_300_799_000_000

_VISIBILITY = ("scope", "lifetime", "task", "session")
# The fields that a person can edit, each with the stored fields that an import must then keep.
OVERRIDABLE: dict[str, tuple[str, ...]] = {
    "title": ("title",),
    "when": ("when",),
    "pinned": ("pinned",),
    "tags": ("tags", "own_tags"),
    "files": ("files", "own_files", "touched"),
    "rules": ("rules",),
    "status": ("stated_status", "status_as_written"),
    "confidence": ("confidence",),
    "valid_from": ("valid_from", "dated"),
    "scope": _VISIBILITY,
    "lifetime": _VISIBILITY,
}

_Reply = TypeVar("_Reply", bound=Memory)


class Record(Struct, kw_only=True):
    id: str
    space: str
    kind: Kind
    content: str
    # A commit's message, once a person has edited it. What it reverts is read from this.
    imported_content: str | None = None
    title: str | None = None
    when: str | None = None
    pinned: bool = False
    tags: list[str]
    recognised_as: Recognised | None = None
    captured: Captured | None = None
    in_review: bool = False
    files: list[str]
    # Whether the caller gave the files. Files found in the text may be only the ends of paths.
    own_files: bool = False
    # The files that are listed only because they changed in the same commit.
    touched: list[str] = field(default_factory=list)
    # The files that a person has confirmed it to govern. No import changes them.
    confirmed_files: list[str] = field(default_factory=list)
    # The code identifiers that the text names.
    symbols: list[str] = field(default_factory=list)
    # JSON: a sketch of each anchor, as it was when the memory was written or last confirmed.
    baselines: str | None = None
    stale: str | None = None
    rejected_options: list[str] = field(default_factory=list)
    # JSON: the rules that the check enforces.
    rules: str | None = None
    # For a revert: hashes of the lines of the change that it undid.
    undone: list[int] = field(default_factory=list)
    # JSON: what it was drawn from. `candidate` is None once a person has accepted it.
    evidence: str | None = None
    candidate: CandidateState | None = None
    scope: Scope = "shared"
    lifetime: Lifetime = "persistent"
    task: str | None = None
    session: str | None = None
    worktree: str | None = None
    # When its task closed. Only a review or its id finds it after that.
    ended_at: int | None = None
    confidence: float = 1.0
    author: str
    # Set where a record names its authors. `author` is then the first.
    authors: list[str] = field(default_factory=list)
    saved_by: str
    source: str | None = None
    thread: str | None = None
    ref: str | None = None

    # `stated_status` is what the memory says of itself. `status` also counts its successors.
    stated_status: Status = "current"
    status: Status = "current"
    status_as_written: str | None = None
    successor_id: str | None = None

    valid_from: int
    # Whether `valid_from` was stated, rather than taken from a clock.
    dated: bool = False
    valid_to: int = OPEN_ENDED
    # When it stopped being true, if that is known from something other than a successor.
    retired_at: int | None = None
    recorded_at: int
    updated_at: int
    # When its latest version was sent, so that a slow job cannot overwrite a newer one.
    submitted_at: int

    own_tags: bool = False
    # The fields that a person has set on an item that may be imported again.
    overridden: list[str] = field(default_factory=list)
    # The version of the document reader. A newer one reads the document again, changed or not.
    reader_version: int = 0
    # It comes from a branch that is not merged, and counts as proposed until it is.
    from_side_branch: bool = False
    # Its latest version came from a single save, so no import's manifest can remove it.
    saved_singly: bool = False
    repeats: int = 0
    # When a duplicate or a person last confirmed it.
    repeated_at: int | None = None
    # The job that wrote its latest version, and the one that wrote its first.
    job_id: str
    created_by_job: str | None = None
    # The job that has yet to link it.
    link_job: str | None = None

    # Hashes: of the item as sent, of its text alone, and of its wording (notes without a ref).
    digest: str
    fingerprint: str
    # The fingerprint of the text as it was sent, once an edit has changed that.
    sent_fingerprint: str | None = None
    text_key: str | None = None
    wording_key: str | None = None
    # Orders the turns of a thread.
    sequence: str | None = None

    @property
    def identity(self) -> str | None:
        """The key by which an item that is sent again finds its memory."""
        if self.ref is None:
            return None
        return keys.derived_key(self.space, self.kind, self.source, self.thread, self.ref)

    @property
    def audience(self) -> str:
        if self.kind == "code":
            return keys.code_audience(self.space)
        if self.candidate:
            return keys.candidate_audience(self.space)
        if self.ended_at is not None:
            return keys.ended_audience(self.space)
        return keys.audience(self.space, self.session if self.lifetime == "session" else None)

    @property
    def valid_until(self) -> datetime | None:
        """`valid_to` as a date, or None while the memory has no end."""
        return None if self.valid_to == OPEN_ENDED else to_datetime(self.valid_to)

    @property
    def version(self) -> str:
        return keys.derived_key(self.updated_at, self.stale)

    @property
    def label(self) -> str:
        return self.title or clip(self.content, LABEL_CHARS)

    @property
    def check_rules(self) -> list[CheckRule]:
        return msgspec.json.decode(self.rules, type=list[CheckRule]) if self.rules else []

    @property
    def quotations(self) -> list[Evidence]:
        return msgspec.json.decode(self.evidence, type=list[Evidence]) if self.evidence else []

    @property
    def is_drawn(self) -> bool:
        """Whether it is a candidate, accepted or not. A record exported from one is not."""
        return self.kind == "notes" and bool(self.evidence)

    @property
    def has_verdict(self) -> bool:
        """Whether it is a candidate that a person has accepted or rejected."""
        return self.is_drawn and self.candidate in (None, "rejected")

    @property
    def takes_repeats(self) -> bool:
        """Whether a duplicate merges into this memory, rather than becoming a new one."""
        return self.status == "current" or self._is_unmerged_note

    @property
    def _is_unmerged_note(self) -> bool:
        return self.from_side_branch and (self.kind, self.stated_status) == ("notes", "proposed")

    @property
    def is_anchored(self) -> bool:
        has_places = bool(self.files or self.symbols or self.confirmed_files)
        return has_places and self.kind != "code" and not self.candidate

    @property
    def is_disfavoured(self) -> bool:
        """Whether it names something that a change should not bring back."""
        return self.kind in ("notes", "documents", "commits") and bool(
            self.status in ("superseded", "rejected")
            or self.rejected_options
            or self.is_dead_end
            or self.undone
        )

    @property
    def is_dead_end(self) -> bool:
        return "dead_end" in (self.captured, self.recognised_as)

    @property
    def is_decision(self) -> bool:
        is_tagged = self.own_tags and "decision" in self.tags
        is_recognised = self.recognised_as in ("decision", "constraint")
        return self.kind in ("notes", "documents") and (is_tagged or is_recognised)

    @property
    def is_guidance(self) -> bool:
        """Whether it may be told to an agent unasked. All else is evidence, which only explains."""
        if self.candidate:
            return False
        if self.pinned:
            return True
        if self.captured:
            return self.captured not in ("trace", "discovery")
        return self.kind == "notes" or self.is_decision

    def properties(self) -> dict[str, Any]:
        """Return the node's properties: the fields, and what the indexes need besides."""
        thread_key = keys.derived_key(self.space, self.source, self.thread)
        return msgspec.structs.asdict(self) | {
            "identity": self.identity,
            "audience": self.audience,
            "author_key": self.author.casefold(),
            "task_key": self.task if self.lifetime == "task" else "",
            "label": self.label,
            # These are null on most memories, so their indexes find the few without a scan.
            # The first marks a memory of a task or a session.
            "fleeting_in": None if self.lifetime == "persistent" else self.space,
            # It awaits review.
            "reviewed_in": self.space if self.in_review else None,
            "pinned_in": self.space if self.pinned else None,
            "ruled_in": self.space if self.rules else None,
            "anchored_in": self.space if self.is_anchored and self.kind != "commits" else None,
            # It rules something out.
            "disfavoured_in": self.space if self.is_disfavoured else None,
            "notable_in": self.audience if self.is_guidance else None,
            "decided_in": self.audience if self.is_decision else None,
            "unmerged_since": self.submitted_at if self._is_unmerged_note else None,
            "changes_at": self._changes_at(),
            "withheld": self._withheld(),
            "thread_key": None if self.sequence is None else thread_key,
        }

    def _changes_at(self) -> int | None:
        """Return the future date on which it supersedes another memory, or is superseded."""
        if self.status == "proposed" and self.stated_status == "current":
            return self.valid_from
        will_end = self.status != "superseded" and self.valid_to != OPEN_ENDED
        return self.valid_to if will_end else None

    def _withheld(self) -> str | None:
        """Return the identity that it had in the shared space, if a person made it private."""
        shared = keys.namespace_id_of(self.space)
        if self.space != shared and {"scope", "lifetime"}.intersection(self.overridden):
            return msgspec.structs.replace(self, space=shared).identity
        return None

    def reference(self) -> MemoryRef:
        return MemoryRef(id=self.id, ref=self.ref, title=self.label, status=self.status)

    def reply(self, access: Access, shape: type[_Reply], **more: Any) -> _Reply:
        """Return the memory as callers see it, with any fields that `shape` adds."""
        fields: dict[str, Any] = {name: getattr(self, name) for name in _IN_REPLIES}
        fields.update(
            namespace=access.readable[self.space],
            authors=self.authors or [self.author],
            undated=self.valid_from == UNDATED,
            version=self.version,
            rules=self.check_rules,
            evidence=self.quotations,
            valid_from=to_datetime(self.valid_from),
            valid_to=self.valid_until,
            recorded_at=to_datetime(self.recorded_at),
            updated_at=to_datetime(self.updated_at),
        )
        return shape(**(fields | more))


_IN_REPLIES = set(Memory.__struct_fields__) & set(Record.__struct_fields__)


def encoded(parts: Iterable[CheckRule | Evidence]) -> str | None:
    """Return rules or evidence as they are stored, each only once."""
    texts = dict.fromkeys(msgspec.json.encode(each).decode() for each in parts)
    return f"[{','.join(texts)}]" if texts else None


def record_from(properties: dict[str, Any]) -> Record:
    return msgspec.convert(properties, Record)


@dataclass(frozen=True)
class Chunk:
    """A searchable piece of a memory. `context` (title, headings, speaker) is searched too."""

    context: str
    text: str

    @property
    def searched_text(self) -> str:
        return f"{self.context}\n{self.text}" if self.context else self.text
