"""Lists the candidates that wait, and records what a person makes of each."""

from teamlore_core.errors import Conflict
from teamlore_core.models import Page, Paging
from teamlore_core.models.memories import EditedMemory, Memory, MemoryChanges, Settlement
from teamlore_engine.backend import Backend
from teamlore_engine.memories.edit import edit
from teamlore_engine.memories.read import get_record, replies
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.store import inbox


def list_candidates(
    backend: Backend, caller: Caller, namespace: str, paging: Paging
) -> Page[Memory]:
    """The notes that were drawn from evidence and wait for a verdict, the most promising first."""
    spaces = caller.spaces(caller.namespace(namespace))
    waiting = inbox.candidates(backend.database.view(caller.access), spaces)
    page = page_by_name(waiting, *paging, lambda each: f"{1 - each.confidence:.6f} {each.id}")
    return replies(caller, page)


def settle_candidate(
    backend: Backend, caller: Caller, memory_id: str, request: Settlement
) -> EditedMemory:
    """Accept or reject a candidate, or take that back. No import changes the verdict."""
    if not get_record(backend, caller, memory_id).is_drawn:
        raise Conflict("That memory is no candidate.")
    changes = MemoryChanges(
        content=request.content,
        rules=request.rules,
        confidence=1.0 if request.verdict == "accepted" else None,
        if_version=request.if_version,
    )
    action = f"candidate.{request.verdict}"
    return edit(backend, caller, memory_id, changes, action, verdict=request.verdict)
