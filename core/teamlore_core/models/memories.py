"""Memories, and the requests that write, select and forget them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field

from teamlore_core import limits
from teamlore_core.models import Key, Request, Share, Timestamp
from teamlore_core.models.candidates import CandidateState, Evidence, Evidences
from teamlore_core.models.relations import MemoryRef, Relation, StatedRelation, Status
from teamlore_core.models.rules import CheckRule, CheckRules
from teamlore_core.models.usage import Usage
from teamlore_core.redaction.personal import PERSONAL_KINDS
from teamlore_core.text import clip

Scope = Literal["shared", "coding", "personal"]
Lifetime = Literal["persistent", "task", "session"]
LONGEST_FIRST: tuple[Lifetime, ...] = get_args(Lifetime)
Kind = Literal["notes", "conversation", "documents", "commits", "code"]
Recognised = Literal["decision", "fix", "constraint", "dead_end"]
# The kinds of memory that are captured from an agent's work, rather than written by someone.
Captured = Literal["trace", "discovery", "environment", "dead_end", "decision"]

Content = Annotated[str, Meta(min_length=1, max_length=limits.CONTENT_CHARS)]
Title = Annotated[str, Meta(max_length=limits.TITLE_CHARS)]
When = Annotated[
    str,
    Meta(
        max_length=limits.WHEN_CHARS,
        description="When it applies, such as “when changing retries or timeouts”.",
    ),
]
Tag = Annotated[str, Meta(min_length=1, max_length=limits.TAG_CHARS)]
Tags = Annotated[list[Tag], Meta(max_length=limits.TAGS_PER_MEMORY)]
Files = Annotated[list[Key], Meta(max_length=limits.FILES_PER_MEMORY)]
_FEW = Meta(max_length=limits.VALUES_PER_FILTER)


class Memory(Struct, kw_only=True):
    id: str
    namespace: str
    kind: Kind
    content: str
    title: str | None
    tags: list[str]
    recognised_as: Recognised | None
    captured: Captured | None
    in_review: bool
    repeats: int
    scope: Scope
    lifetime: Lifetime
    task: str | None
    session: str | None
    status: Status
    confidence: float
    author: str
    saved_by: str
    files: list[str]
    # Why the code may have moved on from it.
    stale: str | None
    rejected_options: list[str]
    source: str | None
    thread: str | None
    ref: str | None
    valid_from: datetime
    valid_to: datetime | None
    recorded_at: datetime
    updated_at: datetime
    job_id: str
    # All who wrote a record. `author` is the first.
    authors: list[str] = []
    # A status that was not understood. The memory then counts as proposed.
    status_as_written: str | None = None
    # It has no date, and its `valid_from` is the start of 1970.
    undated: bool = False
    # The fields that a person has set, and that imports leave alone.
    overridden: list[str] = []
    # In results of recall: later notes that may have replaced it.
    disputed_by: list[MemoryRef] = []
    # What has replaced a part of it. Given when it is listed or shown, or recalled with `browsing`.
    partly_superseded_by: list[MemoryRef] = []
    # Changes with every write. Send it as `if_version`.
    version: str = ""
    # When it applies, in its writer's words.
    when: str | None = None
    # A person has put it in every digest.
    pinned: bool = False
    rules: list[CheckRule] = []
    # The files that a person has confirmed it to govern, besides its own.
    confirmed_files: list[str] = []
    # What it was drawn from. It is guidance only once `candidate` is null.
    evidence: list[Evidence] = []
    candidate: CandidateState | None = None

    def reference(self) -> MemoryRef:
        title = self.title or clip(self.content, limits.LABEL_CHARS)
        return MemoryRef(id=self.id, ref=self.ref, title=title, status=self.status)

    def day(self) -> str:
        return "undated" if self.undated else f"{self.valid_from:%Y-%m-%d}"

    def attribution(self, home: str | None = None) -> list[str | None]:
        """Return the labels of a quote from it. The namespace is left out if it is `home`."""
        return [
            None if self.status == "current" else self.status.upper(),
            self.status_as_written and f"its status reads “{self.status_as_written}”",
            *(f"DISPUTED by the later note {each.id}" for each in self.disputed_by[:1]),
            self.stale and f"possibly stale: {self.stale}",
            self.when and f"applies “{self.when.replace('”', chr(34))}”",
            self.captured and self.captured.replace("_", " "),
            f"{self.author}'s agent" if self.captured and not self.in_review else self.author,
            self.day(),
            self.ref if self.kind == "documents" else None,
            None if self.namespace == home else self.namespace,
            None if self.lifetime == "persistent" else f"{self.lifetime} note",
        ]


class Consequences(Struct, kw_only=True):
    """What else a write would change. Only a preview has them.

    `statuses` are the other memories whose status would change, each with its new one.
    `dependants` are the current memories that depend directly on one that would go, or cease to
    hold. The rest count the `relations` that its readers would lose, the `rules` that would no
    longer be checked for them, and the `candidates` that quote it and would be forgotten too.
    """

    statuses: list[MemoryRef]
    dependants: list[MemoryRef]
    relations: int
    rules: int
    candidates: int = 0


class EditedMemory(Memory, kw_only=True):
    """`masked` names the kinds of text that were left out. `revived` are current again."""

    masked: list[str] = []
    revived: list[MemoryRef] = []
    consequences: Consequences | None = None


class SavedMemory(EditedMemory, kw_only=True):
    """A SUPERSEDES relation to one of `may_replace` confirms that this one replaces it.

    `ignored` names the fields of a duplicate for which the original kept its own values.
    """

    duplicate: bool
    ignored: list[str] = []
    may_replace: list[MemoryRef] = []


class MemoryDetail(Memory, kw_only=True):
    """A memory with its relations, its counts and, for a document, its whole text."""

    text: str | None
    relations: list[Relation]
    rests_on_superseded: list[MemoryRef]
    usage: Usage = field(default_factory=Usage)


class Note(Request, kw_only=True):
    """`in_review` keeps it personal until accepted. `verbatim` keeps its spacing, even if blank.

    With `evidence` it is a candidate, which nobody is told until a person accepts it.
    """

    content: Annotated[str, Meta(max_length=limits.CONTENT_CHARS)]
    title: Title | None = None
    when: When | None = None
    ref: Key | None = None
    scope: Scope = "shared"
    lifetime: Lifetime = "persistent"
    task: Key | None = None
    session: Key | None = None
    worktree: Key | None = None
    captured: Captured | None = None
    in_review: bool = False
    verbatim: bool = False
    keep_personal_data: bool = False
    status: Literal["current", "proposed", "rejected"] = "current"
    confidence: Share = 1.0
    tags: Tags | None = None
    files: Files | None = None
    rules: CheckRules | None = None
    evidence: Evidences | None = None
    valid_from: Timestamp | None = None
    relations: Annotated[list[StatedRelation], Meta(max_length=limits.RELATIONS_PER_SAVE)] = []  # noqa: RUF012


class NewMemory(Note, kw_only=True):
    """`if_absent` and `if_version` are about the memory with this `ref`, and fail with a 409.

    With `unless_forgotten_since`, a text that was forgotten after that time gets a 410.
    `side_branch` adds a proposal that expires unless it is saved again without it.
    `source` names where it comes from, such as an instruction file.
    """

    namespace: Key
    source: Key | None = None
    if_absent: bool = False
    if_version: Key | None = None
    unless_forgotten_since: Timestamp | None = None
    side_branch: bool = False

    def note(self) -> Note:
        return Note(**{name: getattr(self, name) for name in Note.__struct_fields__})


class MemoryChanges(Request, kw_only=True):
    """The fields to change. An empty `title` or `when` removes it. Another `version` gets a 409.

    With `preview` nothing changes. The reply is the refusal, or the memory as it would stand.
    """

    content: Content | None = None
    title: Title | None = None
    when: When | None = None
    pinned: bool | None = None
    scope: Scope | None = None
    lifetime: Lifetime | None = None
    task: Key | None = None
    session: Key | None = None
    status: Status | None = None
    confidence: Share | None = None
    tags: Tags | None = None
    files: Files | None = None
    rules: CheckRules | None = None
    valid_from: Timestamp | None = None
    if_version: Key | None = None
    keep_personal_data: bool = False
    preview: bool = False


class Promotion(Request, kw_only=True):
    """A longer lifetime. `task` is needed to make a session's memory last for a task."""

    lifetime: Literal["task", "persistent"] = "persistent"
    task: Key | None = None


class Acceptance(Request, kw_only=True):
    scope: Scope = "shared"


class Settlement(Request, kw_only=True):
    """A verdict on a candidate, which may reword it or replace the rules that it offers."""

    verdict: Literal["accepted", "rejected", "waiting"]
    content: Content | None = None
    rules: CheckRules | None = None
    if_version: Key | None = None


class Filters(Request, kw_only=True):
    """Narrows a list or a recall. Within one filter, any of the values matches.

    `author_contains` is part of any author's name, without regard to letter case or accents.
    """

    tags: Tags | None = None
    scope: Scope | Annotated[list[Scope], _FEW] | None = None
    lifetime: Lifetime | Annotated[list[Lifetime], _FEW] | None = None
    status: Status | Annotated[list[Status], _FEW] | None = None
    author: Key | None = None
    author_contains: Key | None = None
    files: Files | None = None
    ref: Key | None = None
    kind: Kind | Annotated[list[Kind], _FEW] | None = None
    captured: Captured | Annotated[list[Captured], _FEW] | None = None
    decision: bool | None = None
    stale: bool | None = None
    pinned: bool | None = None
    has_rules: bool | None = None
    since: Timestamp | None = None
    until: Timestamp | None = None
    task: Key | None = None
    session: Key | None = None
    tool: Key | None = None


class Changes(Struct, kw_only=True):
    """`mark` differs after any write that the caller could see in the namespace or in `global`."""

    mark: str


class ForgetRequest(Request, kw_only=True):
    """Selects one `memory` by its id, or else all that match every other field given."""

    namespace: Key
    memory: Key | None = None
    session: Key | None = None
    author: Key | None = None
    job: Key | None = None
    preview: bool = False


class Forgotten(Struct, kw_only=True):
    """What was forgotten or, in a preview, would be. `memories` holds the first hundred."""

    count: int
    preview: bool
    memories: list[MemoryRef]
    # What they had superseded, and is current again.
    revived: list[MemoryRef] = []
    # In a preview of one `memory`.
    consequences: Consequences | None = None


class AllowList(Struct, kw_only=True):
    """Addresses and numbers that are not masked. In one, `*` stands for any text."""

    entries: list[str]


def unused_notice(ignored: Sequence[str]) -> list[str]:
    return [f"It keeps its own {', '.join(ignored)}, and not what you gave."] if ignored else []


def masking_notice(masked: Sequence[str], to_keep: str) -> list[str]:
    """Name what was redacted. `to_keep` tells this caller how to keep personal data."""
    if not masked:
        return []
    notice = f"Masked or dropped: {', '.join(masked).replace('_', ' ')}."
    if PERSONAL_KINDS.intersection(masked):
        notice += f" If the note needs that personal data, {to_keep}."
    return [notice]


def revival_notices(revived: Sequence[MemoryRef]) -> list[str]:
    return [f"“{each.title}” ({each.id}) was superseded, and is current again." for each in revived]
