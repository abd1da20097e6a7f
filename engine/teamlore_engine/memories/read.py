"""Reads memories: one with its relations, history or dependants, or a filtered list."""

from collections.abc import Callable, Iterable, Sequence

from teamlore_core.models import Page, Paging
from teamlore_core.models.graph import Dependant, History, Rendition
from teamlore_core.models.memories import AllowList, Changes, Filters, Memory, MemoryDetail
from teamlore_core.names import GLOBAL
from teamlore_engine.backend import Backend
from teamlore_engine.documents.markup.formats import as_markdown
from teamlore_engine.memories import links
from teamlore_engine.pipeline.redaction import allow_list
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View, write_ticks
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import history, memories, relations, usage

_Pager = Callable[[View, Selection, str | None, int], Page[Record]]


def show_memory(backend: Backend, caller: Caller, memory_id: str) -> MemoryDetail:
    view = backend.database.view(caller.access)
    return _detail(view, caller, memories.get(view, memory_id))


def _detail(view: View, caller: Caller, record: Record) -> MemoryDetail:
    visible = _visible_from(caller, record)
    around = relations.of_memory(view, record.reference(), visible)
    text = memories.bodies(view, [record]).get(record.id)
    foundations = history.superseded_dependencies(view, record.id, visible)
    return record.reply(
        caller.access,
        MemoryDetail,
        text=text,
        relations=around,
        rests_on_superseded=foundations,
        partly_superseded_by=relations.partial_successors(view, [record.id]).get(record.id, []),
        usage=usage.of_memory(view, record.id),
    )


def show_markdown(backend: Backend, caller: Caller, memory_id: str) -> Rendition:
    """The whole text as CommonMark, whatever markup it was written in. It may hold raw HTML."""
    view = backend.database.view(caller.access)
    record = memories.get(view, memory_id)
    markdown = as_markdown(_detail(view, caller, record))
    return Rendition(
        markdown=markdown,
        linked=links.linked_memories(view, record, markdown, _visible_from(caller, record)),
        urls=links.forge_urls(view, record),
    )


def show_history(backend: Backend, caller: Caller, memory_id: str) -> History:
    """The memory's predecessors and successors, and its edits."""
    view = backend.database.view(caller.access)
    visible = _visible_from(caller, memories.get(view, memory_id))
    chain = memories.having(view, "id", history.chain(view, memory_id, visible))
    edits = history.edits(view, memory_id)
    chain.sort(key=lambda record: (record.valid_from, record.valid_to, record.recorded_at))
    return History(chain=_listed(view, chain), edits=edits)


def show_impact(
    backend: Backend, caller: Caller, memory_id: str, paging: Paging
) -> Page[Dependant]:
    """All that depends on the memory, directly or not, nearest first."""
    view = backend.database.view(caller.access)
    visible = _visible_from(caller, memories.get(view, memory_id))
    found = history.dependants(view, memory_id, visible)
    return page_by_name(found, *paging, lambda each: f"{each.depth:09} {each.memory.id}")


def list_memories(
    backend: Backend,
    caller: Caller,
    filters: Filters,
    namespace: str,
    paging: Paging,
    named: str | None = None,
) -> Page[Memory]:
    """Newest first. `named` is a number such as ADR 25, a title, a file's name or a commit's id."""
    view = backend.database.view(caller.access)
    return _page(view, memories.newest, selected(caller, namespace, filters), paging, named)


def list_decisions(
    backend: Backend,
    caller: Caller,
    filters: Filters,
    namespace: str,
    paging: Paging,
    named: str | None = None,
) -> Page[Memory]:
    """The records and notes that decide something or supersede one that does, the latest first."""
    view = backend.database.view(caller.access)
    return _page(view, memories.decisions, selected(caller, namespace, filters), paging, named)


def show_changes(backend: Backend, caller: Caller, namespace: str) -> Changes:
    """A mark that differs once the namespace or `global` has changed. It is cheap to poll."""
    asked = filter(None, (caller.namespace(namespace), caller.find_namespace(GLOBAL)))
    spaces = [space for each in asked for space in caller.spaces(each)]
    view = backend.database.view(caller.access)
    return Changes(mark=derived_key(write_ticks(view, spaces)))  # A hash gives no count away.


def show_allow_list(backend: Backend, caller: Caller, memory: str | None) -> AllowList:
    """The personal data that is not masked. With `memory`, also what an edit of it may keep."""
    edited = get_record(backend, caller, memory) if memory else None
    return AllowList(entries=allow_list(backend.settings, edited))


def get_record(backend: Backend, caller: Caller, memory_id: str) -> Record:
    return memories.get(backend.database.view(caller.access), memory_id)


def selected(caller: Caller, namespace: str, filters: Filters) -> Selection:
    """Select from the namespace's shared space and the caller's private one."""
    return Selection(caller.access, caller.spaces(caller.namespace(namespace)), filters)


def replies(caller: Caller, page: Page[Record]) -> Page[Memory]:
    return Page([record.reply(caller.access, Memory) for record in page.items], page.next)


def last_successors(view: View, records: Iterable[Record]) -> dict[str, Record]:
    """Follow each superseded record's chain to its end, or as far as the view may."""
    last: dict[str, Record] = {}
    ahead = {each.id: each.successor_id for each in records if each.successor_id}
    seen = set(ahead.items())
    while ahead:
        found = memories.by_id(view, ahead.values())
        reached = {first: found[step] for first, step in ahead.items() if step in found}
        last |= reached
        steps = {(first, each.successor_id) for first, each in reached.items() if each.successor_id}
        ahead = dict(steps - seen)
        seen |= steps
    return last


def _page(
    view: View, pager: _Pager, selection: Selection, paging: Paging, named: str | None
) -> Page[Memory]:
    if named:
        if not (ids := links.known_as(view, selection, named)):
            return Page([])
        selection.narrow_to_ids(ids)
    page = pager(view, selection, *paging)
    return Page(_listed(view, page.items), page.next)


def _listed(view: View, records: Sequence[Record]) -> list[Memory]:
    successors = relations.partial_successors(view, (each.id for each in records))
    return [
        each.reply(view.access, Memory, partly_superseded_by=successors.get(each.id, []))
        for each in records
    ]


def _visible_from(caller: Caller, record: Record) -> list[str]:
    """Return the audiences to search. Knowing the id of a session's memory opens that session."""
    return [*caller.access.readable, record.audience]
