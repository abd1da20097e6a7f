"""Memories, and the requests that write, select and forget them."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.models.base import Key, Request, Share, Timestamp
from teamlore_core.models.relations import MemoryRef, Relation, StatedRelation, Status
from teamlore_core.sentences import clip

Scope = Literal["shared", "coding", "personal"]
Lifetime = Literal["persistent", "task", "session"]
Kind = Literal["notes", "conversation", "documents", "commits"]
Recognised = Literal["decision", "fix", "constraint"]

Content = Annotated[str, Meta(min_length=1, max_length=limits.CONTENT_CHARS)]
Title = Annotated[str, Meta(max_length=limits.TITLE_CHARS)]
Tag = Annotated[str, Meta(min_length=1, max_length=limits.TAG_CHARS)]
Tags = Annotated[list[Tag], Meta(max_length=limits.TAGS_PER_MEMORY)]
Files = Annotated[list[Key], Meta(max_length=limits.FILES_PER_MEMORY)]


class Memory(Struct, kw_only=True):
    id: str
    namespace: str
    kind: Kind
    content: str
    title: str | None
    tags: list[str]
    recognised_as: Recognised | None
    scope: Scope
    lifetime: Lifetime
    task: str | None
    session: str | None
    status: Status
    confidence: float
    author: str
    saved_by: str
    files: list[str]
    rejected_options: list[str]
    source: str | None
    thread: str | None
    ref: str | None
    valid_from: datetime
    valid_to: datetime | None
    recorded_at: datetime
    updated_at: datetime
    job_id: str

    def reference(self) -> MemoryRef:
        title = self.title or clip(self.content, limits.LABEL_CHARS)
        return MemoryRef(id=self.id, ref=self.ref, title=title, status=self.status)


class SavedMemory(Memory, kw_only=True):
    duplicate: bool


class MemoryDetail(Memory, kw_only=True):
    """A memory with its relations and, for a document, its whole text."""

    text: str | None
    relations: list[Relation]
    rests_on_superseded: list[MemoryRef]


class Note(Request, kw_only=True):
    content: Content
    title: Title | None = None
    ref: Key | None = None
    scope: Scope = "shared"
    lifetime: Lifetime = "persistent"
    task: Key | None = None
    session: Key | None = None
    status: Literal["current", "proposed", "rejected"] = "current"
    confidence: Share = 1.0
    tags: Tags | None = None
    files: Files | None = None
    valid_from: Timestamp | None = None
    relations: Annotated[list[StatedRelation], Meta(max_length=limits.RELATIONS_PER_SAVE)] = []  # noqa: RUF012


class NewMemory(Note, kw_only=True):
    namespace: Key

    def note(self) -> Note:
        return Note(**{name: getattr(self, name) for name in Note.__struct_fields__})


class MemoryChanges(Request, kw_only=True):
    """The fields to change. An empty `title` removes it."""

    content: Content | None = None
    title: Title | None = None
    scope: Scope | None = None
    lifetime: Lifetime | None = None
    task: Key | None = None
    session: Key | None = None
    status: Status | None = None
    confidence: Share | None = None
    tags: Tags | None = None
    files: Files | None = None
    valid_from: Timestamp | None = None


class Filters(Request, kw_only=True):
    """Narrows a list or a recall. Within one filter, any of the values matches."""

    tags: Tags | None = None
    scope: Scope | list[Scope] | None = None
    lifetime: Lifetime | list[Lifetime] | None = None
    status: Status | list[Status] | None = None
    author: Key | None = None
    files: Files | None = None
    since: Timestamp | None = None
    until: Timestamp | None = None
    task: Key | None = None
    session: Key | None = None
    tool: Key | None = None


class ForgetRequest(Request, kw_only=True):
    """Selects the memories that match every field given."""

    namespace: Key
    session: Key | None = None
    author: Key | None = None
    job: Key | None = None
    preview: bool = False


class Forgotten(Struct, kw_only=True):
    """What was forgotten or, in a preview, would be. `memories` holds the first hundred."""

    count: int
    preview: bool
    memories: list[MemoryRef]
