"""The lines of an export or a backup, as docs/reference/archive-format.md describes them.

People keep these files for years. So the records name their own fields and values, rather than
follow the store, and any change to them is a new `VERSION`.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from teamlore_core.models import Key, Request, Share
from teamlore_core.models.code import CodeFile
from teamlore_core.models.jobs import ItemError, Progress
from teamlore_core.models.rules import RuleKind

VERSION = 2

Id = Annotated[str, Meta(pattern="^[0-9a-f]{16}$", max_length=16)]
Hash = Annotated[str, Meta(pattern="^[0-9a-f]{16,64}$")]
Time = Annotated[datetime, Meta(tz=True)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Kind = Literal["notes", "conversation", "documents", "commits", "code"]
Status = Literal["current", "proposed", "rejected", "superseded"]
RelationType = Literal["RELATED_TO", "DEPENDS_ON", "INFLUENCES", "SUPERSEDES", "CONTRADICTS"]
Origin = Literal["stated", "rule", "model", "llm"]


class Part(Struct, kw_only=True, forbid_unknown_fields=True):
    """An unknown field is an error, because ignoring it would lose data."""


class Line(Part, kw_only=True, tag_field="record"):
    pass


class Placed(Line, kw_only=True):
    """What a namespace holds. With an `owner`, it is in that user's private part of it."""

    namespace: Key
    owner: Key | None = None


class Header(Line, kw_only=True, tag="header"):
    """`model` made the vectors, if the file has any."""

    version: Annotated[int, Meta(ge=1)]
    kind: Literal["export", "backup"]
    created_at: Time
    teamlore: Key
    model: Key | None = None


class End(Line, kw_only=True, tag="end"):
    """`records` counts those between the header and this one."""

    records: Count


class User(Line, kw_only=True, tag="user"):
    id: Id
    name: Key
    bot: bool = False
    admin: bool = False
    disabled: bool = False


class Namespace(Line, kw_only=True, tag="namespace"):
    id: Id
    name: Key
    former_names: list[Key] = []
    default_role: Literal["reader", "writer"] | None = None


class Token(Line, kw_only=True, tag="token"):
    id: Id
    user: Key
    hash: Hash
    label: str | None = None
    issued_by: Id | None = None
    created_by: str
    created_at: Time
    expires_at: Time


class Member(Line, kw_only=True, tag="member"):
    namespace: Key
    user: Key
    role: Literal["reader", "writer", "admin"]


class Audit(Line, kw_only=True, tag="audit"):
    """An entry of a namespace's log, or the server's. A relation's `reaches` its target's."""

    namespace: Key | None = None
    reaches: Key | None = None
    id: Id
    at: Time
    actor: str
    action: str
    subject: str


class Edit(Placed, kw_only=True, tag="edit"):
    """`content`, `title`, `ref` and `status` are as they were before it."""

    memory: Id
    at: Time
    by: str
    changed: list[str]
    content: str
    title: str | None = None
    ref: str | None = None
    status: Status


class Dismissal(Part, kw_only=True):
    kind: str
    file: str
    by: str
    at: Time


class Entity(Part, kw_only=True):
    name: str
    kind: Literal["File", "Technology", "Service", "Name"]


class Fact(Part, kw_only=True):
    subject: Entity
    name: str
    target: Entity
    text: str
    origin: Origin


class Passage(Part, kw_only=True):
    """`vector` is little-endian 32-bit floats."""

    text: str
    vector: bytes


class Rule(Part, kw_only=True):
    kind: RuleKind
    value: Key
    paths: list[Key] = []
    except_paths: list[Key] = []
    message: str | None = None


class Evidence(Part, kw_only=True):
    kind: Literal["commit", "changelog", "comment", "pull", "review"]
    ref: Key
    text: str
    at: str | None = None


class Use(Part, kw_only=True, omit_defaults=True):
    """`at` is the start of a day, or the time of a mark or a confirmation."""

    event: Literal[
        "volunteered", "recalled", "stopped", "confirmed", "dismissed", "helpful", "wrong"
    ]
    at: Time
    count: Count
    rule: str | None = None


class Memory(Placed, kw_only=True, tag="memory"):
    id: Id
    kind: Kind
    title: str | None = None
    content: str
    when: str | None = None
    pinned: bool = False
    imported_content: str | None = None
    # A document's whole text, and a file's entry in the code map.
    text: str | None = None
    code: CodeFile | None = None
    tags: list[str] = []
    own_tags: bool = False
    recognised_as: Literal["decision", "fix", "constraint", "dead_end"] | None = None
    captured: Literal["trace", "discovery", "environment", "dead_end", "decision"] | None = None
    in_review: bool = False
    confidence: Share = 1.0
    rejected_options: list[str] = []
    rules: list[Rule] = []
    undone: list[Count] = []
    evidence: list[Evidence] = []
    candidate: Literal["waiting", "rejected", "dormant", "joined"] | None = None

    scope: Literal["shared", "coding", "personal"] = "shared"
    lifetime: Literal["persistent", "task", "session"] = "persistent"
    task: Key | None = None
    session: Key | None = None
    worktree: Key | None = None

    status: Status = "current"
    stated_status: Status = "current"
    status_as_written: str | None = None
    overridden: list[str] = []
    reader_version: Count = 0
    successor_id: Id | None = None
    from_side_branch: bool = False
    saved_singly: bool = False

    files: list[str] = []
    own_files: bool = False
    touched: list[str] = []
    confirmed_files: list[str] = []
    symbols: list[str] = []
    baselines: dict[str, list[int]] = {}
    stale: str | None = None

    author: str
    authors: list[str] = []
    saved_by: str
    source: str | None = None
    thread: str | None = None
    ref: str | None = None
    sequence: Key | None = None

    valid_from: Time
    valid_to: Time | None = None
    retired_at: Time | None = None
    dated: bool = False
    recorded_at: Time
    updated_at: Time
    submitted_at: Time
    ended_at: Time | None = None
    repeats: Count = 0
    repeated_at: Time | None = None

    job_id: Hash
    created_by_job: Hash | None = None
    digest: Hash
    fingerprint: Hash
    sent_fingerprint: Hash | None = None

    dismissals: list[Dismissal] = []
    entities: list[Entity] = []
    facts: list[Fact] = []
    passages: list[Passage] = []
    # Only in backups, so that an export does not change when its memories are merely read.
    usage: list[Use] = []

    def __post_init__(self) -> None:
        if self.owner is None and (self.scope == "personal" or self.lifetime == "session"):
            raise ValueError("A personal or session memory needs an `owner`")
        if (self.kind == "code") != (self.code is not None):
            raise ValueError("`code` goes with the kind `code`, and with no other")


class Relation(Line, kw_only=True, tag="relation"):
    """One ground for a relation. A pair of memories may have several of one type."""

    type: RelationType
    source: Id
    target: Id
    evidence: str
    confidence: Share
    origin: Origin
    basis: Literal["reference", "comparison", "similarity", "caller", "person"]
    stated_in: Id
    partial: bool = False
    confirmed_by: str | None = None


class DismissedRelation(Line, kw_only=True, tag="dismissed_relation"):
    type: RelationType
    source: Id
    target: Id
    by: str | None = None


class Unlinked(Line, kw_only=True, tag="unlinked"):
    """A memory that its job had yet to link."""

    memory: Id
    job_id: Hash


class Todo(Part, kw_only=True):
    content: str
    status: Literal["pending", "in_progress", "completed"]
    failures: Count = 0


class Task(Placed, kw_only=True, tag="task"):
    name: str
    closed: bool = False
    phase: Literal["intent", "assessment", "exploration", "implementation", "completion"] | None
    todos: list[Todo] = []
    iteration: Count
    limit: Count
    promise: str | None = None
    promise_kept: bool = False
    good_commit: str | None = None
    head: str | None = None
    updated_by: str | None = None
    updated_at: Time | None = None
    planned_at: Time | None = None
    closed_at: Time | None = None
    failure_keys: list[str] = []


class Source(Placed, kw_only=True, tag="source"):
    kind: Kind
    name: str | None = None
    commit: str | None = None
    committed_at: Time | None = None
    manifest_at: Time
    moves: dict[str, str] = {}


class Tombstone(Placed, kw_only=True, tag="tombstone"):
    fingerprint: Hash
    at: Time | None = None


class Job(Placed, kw_only=True, tag="job"):
    id: Hash
    user: Key
    kind: Kind
    source: str | None = None
    side_branch: bool = False
    state: Literal["pending", "completed", "failed", "cancelled"]
    error: str | None = None
    progress: Progress
    errors: list[ItemError] = []
    warnings: list[str] = []
    request_digest: Hash | None = None
    saved_id: Id | None = None
    created_at: Time
    finished_at: Time | None = None


class JobInput(Placed, kw_only=True, tag="job_input"):
    """An item or a manifest that waits. `payload` is null if its text has been forgotten."""

    job_id: Hash
    position: Count
    payload: dict[str, Any] | list[str] | None = None
    failed: bool = False
    fingerprint: Hash | None = None
    session: str | None = None
    author_key: str | None = None


OnlyInBackups = Token | Member | Audit | Job | JobInput
Link = Relation | DismissedRelation
Record = (
    User | Namespace | Memory | Edit | Link | Unlinked | Task | Source | Tombstone | OnlyInBackups
)


class RestoreRequest(Request, kw_only=True):
    """The next records of a file, all of one kind. `offset` counts the records before them.

    `id` is a hash of the file. With `check`, the server only looks for what would refuse them.
    A request without records begins the restore, or finds where an earlier one stopped.
    """

    id: Hash
    header: Header
    total: Count
    offset: Count = 0
    records: list[Record] = []  # noqa: RUF012
    check: bool = False
    keep_tokens: bool = False
    accept_namesakes: bool = False


class Restored(Struct, kw_only=True):
    """How many of the file's records the server has taken, or null if it has not begun."""

    records: int | None
