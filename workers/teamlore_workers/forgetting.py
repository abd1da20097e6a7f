"""Forgetting: a real delete, which leaves only a tombstone without content."""

from collections.abc import Sequence

from teamlore_core.errors import Invalid
from teamlore_core.models.memories import ForgetRequest, Forgotten
from teamlore_core.redaction import redact_credentials
from teamlore_graph.access import Caller
from teamlore_graph.store import audit, erasing, job_items, memories
from teamlore_workers.backend import Backend

_BATCH = 200
_SHOWN = 100


def forget(backend: Backend, caller: Caller, memory_id: str) -> None:
    with backend.database.view(caller.access) as view:
        record = memories.get(view, memory_id)
    _erase(backend, caller, record.space, [memory_id])


def forget_matching(backend: Backend, caller: Caller, request: ForgetRequest) -> Forgotten:
    """Forget all that the caller may write from a session, an author or a job."""
    chosen = {
        "session": request.session and redact_credentials(request.session),
        "author": request.author,
        "job": request.job,
    }
    if not any(chosen.values()):
        raise Invalid("Say what to forget: give `session`, `author` or `job`.")
    shared, private = caller.spaces(caller.namespace(request.namespace))
    spaces = [space for space in (shared, private) if space in caller.access.writable]
    if not request.preview:
        for space in spaces:
            with backend.database.writing(caller.access, space) as view:
                job_items.blank(view, space, **chosen)
    with backend.database.view(caller.access) as view:
        found = {space: memories.written_by(view, space, **chosen) for space in (shared, private)}
        ids = [memory_id for space in spaces for memory_id in found[space]]
        shown = memories.by_id(view, ids[:_SHOWN])
    if found[shared] and not ids:
        caller.access.require_write(shared)
    for space in () if request.preview else spaces:
        for start in range(0, len(found[space]), _BATCH):
            _erase(backend, caller, space, found[space][start : start + _BATCH])
    references = [shown[memory_id].reference() for memory_id in ids if memory_id in shown]
    return Forgotten(count=len(ids), preview=request.preview, memories=references)


def _erase(backend: Backend, caller: Caller, space: str, ids: Sequence[str]) -> None:
    with backend.database.writing(caller.access, space) as view:
        records = [each for each in memories.by_id(view, ids).values() if each.space == space]
        erasing.bury(view, records)
        present = [record.id for record in records]
        erasing.erase(view, present)
        audit.record_in(view, space, caller, "memory.forget", *present)
