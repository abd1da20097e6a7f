"""Forgets memories. They are really deleted, and leave only a tombstone with a hash."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from teamlore_core.errors import Invalid, NotFound
from teamlore_core.models.memories import ForgetRequest, Forgotten
from teamlore_core.models.relations import MemoryRef
from teamlore_core.redaction import redact_credentials
from teamlore_engine.backend import Backend
from teamlore_engine.memories.consequences import Surroundings
from teamlore_engine.memories.read import get_record
from teamlore_engine.pipeline.commit import require_version
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import audit, deletion, inbox, jobs, memories

_BATCH = 200
_MAX_LISTED = 100


class _Erased(NamedTuple):
    revived: list[MemoryRef]
    candidates: int


def forget(
    backend: Backend, caller: Caller, memory_id: str, if_version: str | None = None
) -> Forgotten:
    return _forget_one(backend, caller, get_record(backend, caller, memory_id), if_version)


def forget_matching(backend: Backend, caller: Caller, request: ForgetRequest) -> Forgotten:
    """Forget one memory, or all from a session, an author or a job. A `preview` only tells."""
    filters = {
        "session": request.session and redact_credentials(request.session),
        "author": request.author,
        "job": request.job,
    }
    if bool(request.memory) == any(filters.values()):
        raise Invalid("Say what to forget: give either `memory`, or `session`, `author` or `job`.")
    shared, private = caller.spaces(caller.namespace(request.namespace))
    if request.memory:
        record = get_record(backend, caller, request.memory)
        if record.space not in (shared, private):
            raise NotFound("That memory is in another namespace.")
        return _forget_one(backend, caller, record, preview=request.preview)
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
            with backend.database.writing(caller.access, space) as view:
                revived += _erase(view, caller, space, found[space][start : start + _BATCH]).revived
    references = [shown[memory_id].reference() for memory_id in ids if memory_id in shown]
    revived = [each for each in revived if each.id not in ids]
    return Forgotten(count=len(ids), preview=request.preview, memories=references, revived=revived)


def _forget_one(
    backend: Backend,
    caller: Caller,
    record: Record,
    version: str | None = None,
    *,
    preview: bool = False,
) -> Forgotten:
    with backend.database.writing(caller.access, record.space, preview=preview) as view:
        before = Surroundings.of(view, record.id) if preview else None
        revived, candidates = _erase(view, caller, record.space, [record.id], version)
        consequences = replace(before.consequences(view), candidates=candidates) if before else None
    return Forgotten(
        count=1,
        preview=preview,
        memories=[record.reference()],
        revived=revived,
        consequences=consequences,
    )


def _erase(
    view: View, caller: Caller, space: str, ids: Sequence[str], version: str | None = None
) -> _Erased:
    """Delete memories of one space, and the candidates that quote them. Hold the space's lock."""
    records = [each for each in memories.by_id(view, ids).values() if each.space == space]
    for record in records:
        require_version(record, version)
    # Nobody can find these by searching, and they hold the same words.
    quoted = [r.ref for r in records if r.ref and r.kind in ("conversation", "commits")]
    candidates = [each for each in inbox.quoting(view, space, quoted) if each.id not in ids]
    records += candidates
    deletion.add_tombstones(view, records)
    present = [record.id for record in records]
    revived = deletion.erase(view, present)
    audit.record_in(view, space, caller, "memory.forget", *present)
    audit.record_in(view, space, caller, "memory.revive", *(each.id for each in revived))
    return _Erased([each.reference() for each in revived], len(candidates))
