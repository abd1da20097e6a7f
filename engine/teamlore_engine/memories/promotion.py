"""Moves memories between lifetimes: promotion, review, checkpoints and expiry."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from teamlore_core import limits
from teamlore_core.errors import Conflict, Invalid, NotFound
from teamlore_core.models import Page, Paging
from teamlore_core.models.memories import (
    LONGEST_FIRST,
    Acceptance,
    Memory,
    MemoryChanges,
    Promotion,
)
from teamlore_core.models.tasks import Checkpoint, CheckpointRequest
from teamlore_core.redaction import redact_credentials
from teamlore_core.times import DAY, now
from teamlore_engine.backend import Backend
from teamlore_engine.memories.edit import DuplicateMemory, edit
from teamlore_engine.memories.read import get_record, replies
from teamlore_graph.access import Access, Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import audit, deletion, lifetimes, memories

# A closed task's memories can still be promoted by their ids for this long.
_KEPT_AFTER_CLOSING = 30 * DAY


def promote(backend: Backend, caller: Caller, memory_id: str, request: Promotion) -> Memory:
    """Lengthen a memory's lifetime."""
    record = get_record(backend, caller, memory_id)
    caller.access.require_write(record.space)
    if LONGEST_FIRST.index(request.lifetime) > LONGEST_FIRST.index(record.lifetime):
        raise Conflict(f"It is {record.lifetime} already; promotion only lengthens a lifetime.")
    changes = MemoryChanges(lifetime=request.lifetime, task=request.task)
    return _edit_or_merge(backend, caller, record, changes)


def list_review(backend: Backend, caller: Caller, namespace: str, paging: Paging) -> Page[Memory]:
    """What waits to be accepted or forgotten, oldest first."""
    view = backend.database.view(caller.access)
    waiting = lifetimes.in_review(view, caller.spaces(caller.namespace(namespace)))
    page = page_by_name(waiting, *paging, lambda each: f"{each.recorded_at:019} {each.id}")
    return replies(caller, page)


def accept(backend: Backend, caller: Caller, memory_id: str, request: Acceptance) -> Memory:
    record = get_record(backend, caller, memory_id)
    caller.access.require_write(record.space)
    if not record.in_review:
        raise Conflict("That memory is not waiting for review.")
    # Accepting shares it, and also promotes it if its task has closed.
    lifetime = "persistent" if record.ended_at else record.lifetime
    changes = MemoryChanges(scope=request.scope, lifetime=lifetime, confidence=1.0)
    return _edit_or_merge(backend, caller, record, changes)


def checkpoint(backend: Backend, caller: Caller, request: CheckpointRequest) -> Checkpoint:
    """Clear your session memories. Decisions, fixes and constraints among them go to review."""
    if not (request.session or request.worktree):
        raise Invalid("Say whose session memories to clear: give `worktree` or `session`.")
    _, private = caller.spaces(caller.namespace(request.namespace))
    records = lifetimes.temporary(
        backend.database.view(caller.access),
        [private],
        session=request.session and redact_credentials(request.session),
        worktree=request.worktree and redact_credentials(request.worktree),
    )
    moved = (_to_review(backend, caller, each.id) for each in records if _is_worth_keeping(each))
    kept = [memory for memory in moved if memory and memory.in_review]
    rest = [record.id for record in records if not _is_worth_keeping(record)]
    with _locked(backend, private, rest) as (view, records):
        cleared = [record.id for record in records if record.lifetime == "session"]
        deletion.erase(view, cleared)
    return Checkpoint(kept=kept, cleared=len(cleared))


def end_memories(view: View, records: Sequence[Record]) -> list[str]:
    """End the memories of a closed task, and return those that are offered for promotion."""
    offered = [record.id for record in records if record.in_review or _is_worth_keeping(record)]
    lifetimes.end(view, records, offered)
    return offered


def expire(backend: Backend) -> None:
    """Delete what idle sessions, closed tasks and unmerged branches have left behind.

    This also ends the private memories of a closed task, which its closer could not reach.
    """
    idle_since = now() - int(backend.settings.session_idle_days * DAY)
    view = backend.database.unscoped
    expired = lifetimes.expired(view, idle_since, now() - _KEPT_AFTER_CLOSING)
    outliving = lifetimes.outliving_their_task(view)
    unmerged = lifetimes.unmerged(view, now() - limits.UNMERGED_DAYS * DAY)
    for space, ids in unmerged:
        with _locked(backend, space, ids) as (view, records):
            deletion.erase(view, [r.id for r in records if r.from_side_branch])
    for space, ids in expired:
        with _locked(backend, space, ids) as (view, records):
            deletion.erase(view, [r.id for r in records if r.lifetime == "session" or r.ended_at])
    for space, ids in outliving:
        with _locked(backend, space, ids) as (view, records):
            end_memories(view, [r for r in records if r.lifetime == "task"])


def _to_review(backend: Backend, caller: Caller, memory_id: str) -> Memory | None:
    """Move a session memory to review. Return None if another request has moved it first."""
    changes = MemoryChanges(scope="personal", lifetime="persistent")
    with suppress(Conflict, NotFound):
        if (record := get_record(backend, caller, memory_id)).lifetime == "session":
            return _edit_or_merge(backend, caller, record, changes, for_review=True)
    return None


def _is_worth_keeping(record: Record) -> bool:
    is_finding = record.captured in ("dead_end", "environment")
    return record.status != "superseded" and bool(
        record.recognised_as or is_finding or (record.own_tags and "decision" in record.tags)
    )


@contextmanager
def _locked(
    backend: Backend, space: str, ids: Sequence[str]
) -> Iterator[tuple[View, list[Record]]]:
    """Lock the space and read the memories again: one may have been promoted since it was found."""
    with backend.database.writing(Access.to(space), space) as view:
        yield view, memories.having(view, "id", ids)


def _edit_or_merge(
    backend: Backend,
    caller: Caller,
    record: Record,
    changes: MemoryChanges,
    *,
    for_review: bool = False,
) -> Memory:
    """Apply the changes. If they would make it a duplicate, delete it and return the original."""
    try:
        return edit(backend, caller, record.id, changes, "memory.promote", for_review=for_review)
    except DuplicateMemory as duplicate:
        original = get_record(backend, caller, duplicate.original_id)
        if original.content != record.content and original.ref:
            raise
    with backend.database.writing(caller.access, record.space) as view:
        if record.in_review:
            deletion.add_tombstones(view, [record])  # Or the next capture would ask again.
        deletion.erase(view, [record.id])
        audit.record_in(view, record.space, caller, "memory.forget", record.id)
    return original.reply(caller.access, Memory)
