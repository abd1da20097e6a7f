"""Reads memories: one with its relations, history or dependants, or a filtered list."""

from teamlore_core.models import Page, Paging
from teamlore_core.models.graph import Dependant, History, Rendition
from teamlore_core.models.memories import AllowList, Changes, Filters, Memory, MemoryDetail
from teamlore_core.names import GLOBAL
from teamlore_engine.backend import Backend
from teamlore_engine.documents.markup.formats import as_markdown
from teamlore_engine.pipeline.redaction import allow_list
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import write_ticks
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import history, memories, relations


def show_memory(backend: Backend, caller: Caller, memory_id: str) -> MemoryDetail:
    with backend.database.view(caller.access) as view:
        record = memories.get(view, memory_id)
        visible = _visible_from(caller, record)
        around = relations.of_memory(view, record.reference(), visible)
        text = memories.bodies(view, [record]).get(record.id)
        foundations = history.superseded_dependencies(view, record.id, visible)
    return record.reply(
        caller.access, MemoryDetail, text=text, relations=around, rests_on_superseded=foundations
    )


def show_markdown(backend: Backend, caller: Caller, memory_id: str) -> Rendition:
    return Rendition(markdown=as_markdown(show_memory(backend, caller, memory_id)))


def show_history(backend: Backend, caller: Caller, memory_id: str) -> History:
    with backend.database.view(caller.access) as view:
        visible = _visible_from(caller, memories.get(view, memory_id))
        chain = memories.having(view, "id", history.chain(view, memory_id, visible))
        edits = history.edits(view, memory_id)
    chain.sort(key=lambda record: (record.valid_from, record.valid_to, record.recorded_at))
    return History(chain=[record.reply(caller.access, Memory) for record in chain], edits=edits)


def show_impact(
    backend: Backend, caller: Caller, memory_id: str, paging: Paging
) -> Page[Dependant]:
    with backend.database.view(caller.access) as view:
        visible = _visible_from(caller, memories.get(view, memory_id))
        found = history.dependants(view, memory_id, visible)
    return page_by_name(found, *paging, lambda each: f"{each.depth:09} {each.memory.id}")


def list_memories(
    backend: Backend,
    caller: Caller,
    namespace: str,
    filters: Filters,
    paging: Paging,
    *,
    decisions: bool = False,
) -> Page[Memory]:
    selection = Selection(caller.access, caller.spaces(caller.namespace(namespace)), filters)
    latest = memories.decisions if decisions else memories.newest
    with backend.database.view(caller.access) as view:
        page = latest(view, selection, *paging)
    return Page([record.reply(caller.access, Memory) for record in page.items], page.next)


def show_changes(backend: Backend, caller: Caller, namespace: str) -> Changes:
    """Return a mark that changes with every write. It is a hash, so it gives no count away."""
    asked = filter(None, (caller.namespace(namespace), caller.find_namespace(GLOBAL)))
    spaces = [space for each in asked for space in caller.spaces(each)]
    with backend.database.view(caller.access) as view:
        return Changes(mark=derived_key(write_ticks(view, spaces)))


def show_allow_list(backend: Backend, caller: Caller, memory_id: str | None) -> AllowList:
    """Return the personal data that is not masked: in any text, or in an edit of the memory."""
    edited = get_record(backend, caller, memory_id) if memory_id else None
    return AllowList(entries=allow_list(backend.settings, edited))


def get_record(backend: Backend, caller: Caller, memory_id: str) -> Record:
    with backend.database.view(caller.access) as view:
        return memories.get(view, memory_id)


def _visible_from(caller: Caller, record: Record) -> list[str]:
    """Return the audiences to search. Knowing the id of a session's memory opens that session."""
    return [*caller.access.readable, record.audience]
