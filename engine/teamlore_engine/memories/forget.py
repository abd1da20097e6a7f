"""Forgets memories. They are really deleted, and leave only a tombstone with a hash."""

from collections.abc import Sequence

from teamlore_core.errors import Invalid
from teamlore_core.models.memories import ForgetRequest, Forgotten
from teamlore_core.models.relations import MemoryRef
from teamlore_core.redaction import redact_credentials
from teamlore_engine.backend import Backend
from teamlore_engine.memories.read import get_record
from teamlore_engine.pipeline.commit import require_version
from teamlore_graph.access import Caller
from teamlore_graph.store import audit, deletion, inbox, jobs, memories

_BATCH = 200
_MAX_LISTED = 100


def forget(
    backend: Backend, caller: Caller, memory_id: str, if_version: str | None = None
) -> Forgotten:
    record = get_record(backend, caller, memory_id)
    revived = _erase(backend, caller, record.space, [memory_id], if_version)
    return Forgotten(count=1, preview=False, memories=[record.reference()], revived=revived)


def forget_matching(backend: Backend, caller: Caller, request: ForgetRequest) -> Forgotten:
    """Forget all from a session, an author or a job, or with `preview` only list it."""
    filters = {
        "session": request.session and redact_credentials(request.session),
        "author": request.author,
        "job": request.job,
    }
    if not any(filters.values()):
        raise Invalid("Say what to forget: give `session`, `author` or `job`.")
    shared, private = caller.spaces(caller.namespace(request.namespace))
    spaces = [space for space in (shared, private) if space in caller.access.writable]
    if not request.preview:
        for space in spaces:
            with backend.database.writing(caller.access, space) as view:
                jobs.blank_items(view, space, **filters)
    view = backend.database.view(caller.access)
    found = {space: memories.written_by(view, space, **filters) for space in (shared, private)}
    ids = [memory_id for space in spaces for memory_id in found[space]]
    shown = memories.by_id(view, ids[:_MAX_LISTED])
    if found[shared] and not ids:  # A reader is refused, rather than told that nothing matched.
        caller.access.require_write(shared)
    revived = []
    for space in () if request.preview else spaces:
        for start in range(0, len(found[space]), _BATCH):
            revived += _erase(backend, caller, space, found[space][start : start + _BATCH])
    references = [shown[memory_id].reference() for memory_id in ids if memory_id in shown]
    revived = [each for each in revived if each.id not in ids]
    return Forgotten(count=len(ids), preview=request.preview, memories=references, revived=revived)


def _erase(
    backend: Backend, caller: Caller, space: str, ids: Sequence[str], version: str | None = None
) -> list[MemoryRef]:
    """Delete memories of one space, and return those that this makes current again."""
    with backend.database.writing(caller.access, space) as view:
        records = [each for each in memories.by_id(view, ids).values() if each.space == space]
        for record in records:
            require_version(record, version)
        # Nobody can find these by searching, and they hold the same words.
        quoted = [r.ref for r in records if r.ref and r.kind in ("conversation", "commits")]
        records += (each for each in inbox.quoting(view, space, quoted) if each.id not in ids)
        deletion.add_tombstones(view, records)
        present = [record.id for record in records]
        revived = deletion.erase(view, present)
        audit.record_in(view, space, caller, "memory.forget", *present)
        audit.record_in(view, space, caller, "memory.revive", *(each.id for each in revived))
    return [each.reference() for each in revived]
