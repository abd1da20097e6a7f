"""Bulk input and the jobs that process it."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from teamlore_core import limits
from teamlore_core.models import Key, Request, Timestamp
from teamlore_core.models.memories import Content, Files, Kind

JobState = Literal["pending", "running", "completed", "failed", "cancelled"]
FINISHED_STATES = ("completed", "failed", "cancelled")
# To `drop` is to cancel a job that has ended, which deletes the items that it holds for a retry.
JobAction = Literal["cancel", "retry", "drop"]
MOST_SENT_WARNINGS = 100
LineHash = Annotated[int, Meta(ge=0, lt=2**48)]


class Turn(Struct, kw_only=True):
    ref: Key
    text: Content
    thread: Key | int | None = None
    speaker: Key | None = None
    at: Timestamp | None = None


class Document(Struct, kw_only=True):
    """`at` and `author` count if the text names none. `files` are those that came with it.

    `retired_at` counts if the text says that it no longer holds, but not since when.
    """

    ref: Key
    text: Annotated[str, Meta(max_length=limits.DOCUMENT_CHARS)]
    files: Files | None = None
    at: Timestamp | None = None
    author: Key | None = None
    # Left out when unset, since stored hashes are made of this encoding.
    retired_at: Timestamp | UnsetType | None = UNSET


class Commit(Struct, kw_only=True):
    """For a revert, `undone` has some of the `line_hashes` of the change that it undid."""

    ref: Key
    message: Annotated[str, Meta(max_length=limits.CONTENT_CHARS)]
    author: Key | None = None
    at: Timestamp | None = None
    files: Annotated[list[Key], Meta(max_length=limits.MANIFEST_REFS)] | None = None
    undone: Annotated[list[LineHash], Meta(max_length=limits.HASHES_PER_REVERT)] | UnsetType = UNSET


class Revision(Request, kw_only=True):
    """The checkout that items were read from, so that an old one cannot undo a newer import."""

    commit: Key
    at: Timestamp
    ancestors: Annotated[list[Key], Meta(max_length=1000)] | None = None
    side_branch: bool = False


class Source(Struct, kw_only=True):
    """A source, and the newest commit of the main branch that it was imported from.

    For pull requests, `commit` holds the spans of time that have been read.
    """

    kind: Kind
    name: str | None
    commit: str | None
    # It was imported with a manifest, and not only as single files.
    is_whole: bool = False


class IngestRequest(Request, kw_only=True):
    """Items are checked one by one, so that a bad one fails alone.

    With `manifest_follows`, links are not reported as missing: the job with the manifest does that.
    `warnings` are the sender's own, such as a file that it left out, and are shown with the job's.
    """

    namespace: Key
    kind: Kind
    items: list[Any]
    source: Key | None = None
    manifest: Annotated[list[Key], Meta(max_length=limits.MANIFEST_REFS)] | None = None
    manifest_follows: bool = False
    revision: Revision | None = None
    warnings: Annotated[list[Key], Meta(max_length=MOST_SENT_WARNINGS)] | None = None


class Receipt(Struct, kw_only=True):
    job_id: str


class Progress(Struct, kw_only=True):
    """`done` of `total` items have an outcome; `linked` counts memories whose links are made."""

    total: int = 0
    done: int = 0
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    failed: int = 0
    renamed: int = 0
    removed: int = 0
    linked: int = 0


class ItemError(Struct, kw_only=True):
    """A `retriable` item is still held; any other must be mended and sent again."""

    index: int | None = None
    ref: str | None = None
    error: str
    retriable: bool = False


class FailedItem(ItemError, kw_only=True):
    """`index` counts from 0. `text` is how the item starts, unless it was dropped or forgotten."""

    text: str | None = None


class Job(Struct, kw_only=True):
    """`actions` are those that the caller may take, and that would do something."""

    id: str
    namespace: str
    kind: Kind
    source: str | None
    state: JobState
    progress: Progress
    errors: list[FailedItem]
    error: str | None
    warnings: list[str]
    attempts: int
    submitted_by: str
    created_at: datetime
    finished_at: datetime | None
    actions: list[JobAction] = []
