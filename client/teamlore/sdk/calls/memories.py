"""Saving, recalling and relating memories."""

from collections.abc import Mapping, Sequence
from datetime import date
from types import NoneType
from typing import Any, TypedDict, Unpack

from teamlore.sdk.transport import Call, path
from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.models import Page
from teamlore_core.models.graph import Dependant, History
from teamlore_core.models.memories import (
    Captured,
    Changes,
    EditedMemory,
    Forgotten,
    Kind,
    Lifetime,
    Memory,
    MemoryDetail,
    SavedMemory,
    Scope,
)
from teamlore_core.models.recall import Mode, Recalled
from teamlore_core.models.relations import Relation, RelationType, Status
from teamlore_core.models.usage import Mark, Report, Usage

Time = date | str


class Fields(TypedDict, total=False):
    title: str | None
    when: str | None
    scope: Scope | None
    lifetime: Lifetime | None
    task: str | None
    session: str | None
    status: Status | None
    confidence: float | None
    tags: Sequence[str] | None
    files: Sequence[str] | None
    rules: Sequence[Mapping[str, Any]] | None
    valid_from: Time | None
    keep_personal_data: bool | None
    if_version: str | None


class Filters(TypedDict, total=False):
    tags: Sequence[str] | None
    scope: Scope | Sequence[Scope] | None
    lifetime: Lifetime | Sequence[Lifetime] | None
    status: Status | Sequence[Status] | None
    author: str | None
    author_contains: str | None
    files: Sequence[str] | None
    ref: str | None
    captured: Captured | Sequence[Captured] | None
    kind: Kind | Sequence[Kind] | None
    decision: bool | None
    stale: bool | None
    pinned: bool | None
    has_rules: bool | None
    since: Time | None
    until: Time | None
    task: str | None
    session: str | None
    tool: str | None


# Masking can shorten a note to within the limit, but not one of this length.
_NOT_WORTH_REDACTING = 2 * limits.CONTENT_CHARS


def save(
    namespace: str,
    content: str,
    *,
    ref: str | None = None,
    source: str | None = None,
    relations: Sequence[Mapping[str, Any]] | None = None,
    captured: Captured | None = None,
    in_review: bool | None = None,
    verbatim: bool | None = None,
    worktree: str | None = None,
    if_absent: bool | None = None,
    unless_forgotten_since: Time | None = None,
    side_branch: bool | None = None,
    idempotency_key: str | None = None,
    **fields: Unpack[Fields],
) -> Call[SavedMemory]:
    """Save one memory. Each of `relations` has a `type` and a `target` id."""
    body = dict(locals())
    del body["idempotency_key"], body["fields"]
    if isinstance(content, str) and len(content) > _NOT_WORTH_REDACTING:
        raise Invalid(
            f"A note may have at most {limits.CONTENT_CHARS:,} characters, and this has "
            f"{len(content):,}. Import a long text with `teamlore import docs`."
        )
    return Call("POST", "/v1/memories", SavedMemory, {**body, **fields}, idempotency_key)


def recall(
    namespace: str | Sequence[str],
    query: str,
    *,
    limit: int | None = None,
    mode: Mode | None = None,
    budget: int | None = None,
    as_of: Time | None = None,
    rerank: bool | None = None,
    min_score: float | None = None,
    **filters: Unpack[Filters],
) -> Call[Recalled]:
    """Recall from one namespace, from several, or with `*` from every readable one."""
    namespaces = [namespace] if isinstance(namespace, str) else list(namespace)
    body = {"namespaces": namespaces, "query": query, "limit": limit, "mode": mode}
    options = {"budget": budget, "as_of": as_of, "rerank": rerank, "min_score": min_score}
    return Call("POST", "/v1/recall", Recalled, {**body, **options, **filters})


def memories(
    namespace: str,
    *,
    cursor: str | None = None,
    limit: int | None = None,
    **filters: Unpack[Filters],
) -> Call[Page[Memory]]:
    """List memories, newest first."""
    query = {"namespace": namespace, "cursor": cursor, "limit": limit}
    return Call("GET", "/v1/memories", Page[Memory], {**query, **filters})


def changes(namespace: str) -> Call[Changes]:
    """Get a mark that differs once the namespace or `global` has changed. It is cheap to poll."""
    return Call("GET", "/v1/changes", Changes, {"namespace": namespace})


def memory(memory_id: str) -> Call[MemoryDetail]:
    """Get a memory with its relations."""
    return Call("GET", path("memories", memory_id), MemoryDetail)


def history(memory_id: str) -> Call[History]:
    """Get a memory's predecessors and successors, and its edits."""
    return Call("GET", path("memories", memory_id) + "/history", History)


def impact(
    memory_id: str, *, cursor: str | None = None, limit: int | None = None
) -> Call[Page[Dependant]]:
    """List all that depends on a memory, directly or not, nearest first."""
    query = {"cursor": cursor, "limit": limit}
    return Call("GET", path("memories", memory_id) + "/impact", Page[Dependant], query)


def edit(
    memory_id: str,
    *,
    content: str | None = None,
    pinned: bool | None = None,
    **fields: Unpack[Fields],
) -> Call[EditedMemory]:
    """Change the given fields. `scope="personal"` takes a memory out of the team's sight."""
    body = {"content": content, "pinned": pinned, **fields}
    return Call("PATCH", path("memories", memory_id), EditedMemory, body)


def forget(memory_id: str, *, if_version: str | None = None) -> Call[Forgotten]:
    """Delete a memory and all that was derived from it."""
    query = {"if_version": if_version, "report": True}
    return Call("DELETE", path("memories", memory_id), Forgotten, query)


def forget_all(
    namespace: str,
    *,
    session: str | None = None,
    author: str | None = None,
    job: str | None = None,
    preview: bool = False,
) -> Call[Forgotten]:
    """Forget everything from a session, an author or a job; with `preview`, only list it."""
    return Call("POST", "/v1/forget", Forgotten, locals())


def link(source: str, type: RelationType, target: str, *, partial: bool = False) -> Call[Relation]:
    """Add a relation, or confirm one that was found automatically."""
    return Call("POST", "/v1/relations", Relation, locals())


def unlink(relation_id: str) -> Call[None]:
    """Remove a relation for good."""
    return Call("DELETE", path("relations", relation_id), NoneType)


def relations(
    namespace: str,
    *,
    type: RelationType | None = None,
    cursor: str | None = None,
    limit: int | None = None,
) -> Call[Page[Relation]]:
    """List the relations whose source is in the namespace."""
    return Call("GET", "/v1/relations", Page[Relation], locals())


def mark(memory_id: str, mark: Mark) -> Call[Usage]:
    """Say that a memory was helpful or wrong, and get its counts. One mark a day counts."""
    return Call("POST", path("memories", memory_id) + "/mark", Usage, {"mark": mark})


def report(namespace: str, *, since: Time | None = None, limit: int | None = None) -> Call[Report]:
    """Get what was decided, stopped and used since a date, or days ago: by default `7d`."""
    return Call("GET", "/v1/report", Report, locals())
