"""Lists and single items, as a caller may see them."""

from teamlore_core.models import Page
from teamlore_core.models.history import Dependant, History
from teamlore_core.models.jobs import Job, JobState, Source
from teamlore_core.models.memories import Changes, Filters, Memory, MemoryDetail
from teamlore_core.models.relations import Relation, RelationType
from teamlore_core.models.tasks import Task
from teamlore_core.names import GLOBAL
from teamlore_core.redaction import redact_credentials
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import Database, write_ticks
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection, visible_audiences
from teamlore_graph.store import history as lineage
from teamlore_graph.store import jobs, lifetimes, memories, relations, sources, tasks


def show(database: Database, caller: Caller, memory_id: str) -> MemoryDetail:
    with database.view(caller.access) as view:
        record = memories.get(view, memory_id)
        visible = _visible_from(caller, record)
        around = relations.of_memory(view, record.reference(), visible)
        text = memories.bodies(view, [record]).get(record.id)
        foundations = lineage.superseded_dependencies(view, record.id, visible)
    return record.reply(
        caller.access, MemoryDetail, text=text, relations=around, rests_on_superseded=foundations
    )


def history(database: Database, caller: Caller, memory_id: str) -> History:
    with database.view(caller.access) as view:
        visible = _visible_from(caller, memories.get(view, memory_id))
        chain = memories.having(view, "id", lineage.chain(view, memory_id, visible))
        edits = lineage.edits(view, memory_id)
    chain.sort(key=lambda record: (record.valid_from, record.valid_to, record.recorded_at))
    return History(chain=[record.reply(caller.access, Memory) for record in chain], edits=edits)


def impact(
    database: Database, caller: Caller, memory_id: str, cursor: str | None, limit: int
) -> Page[Dependant]:
    with database.view(caller.access) as view:
        visible = _visible_from(caller, memories.get(view, memory_id))
        found = lineage.dependants(view, memory_id, visible)
    return page_by_name(found, cursor, limit, lambda each: f"{each.depth:09} {each.memory.id}")


def list_sources(
    database: Database, caller: Caller, namespace: str, cursor: str | None, limit: int
) -> Page[Source]:
    with database.view(caller.access) as view:
        stored = sources.of_spaces(view, caller.spaces(caller.namespace(namespace)))
    found = [Source(kind=each.kind, name=each.name, commit=each.commit) for each in stored]
    return page_by_name(found, cursor, limit, lambda each: f"{each.kind} {each.name}")


def list_memories(
    database: Database,
    caller: Caller,
    namespace: str,
    filters: Filters,
    cursor: str | None,
    limit: int,
    *,
    decisions: bool = False,
) -> Page[Memory]:
    selection = Selection(caller.access, caller.spaces(caller.namespace(namespace)), filters)
    latest = memories.decisions if decisions else memories.newest
    with database.view(caller.access) as view:
        page = latest(view, selection, cursor, limit)
    return Page([record.reply(caller.access, Memory) for record in page.items], page.next)


def changes(database: Database, caller: Caller, namespace: str) -> Changes:
    """The ticks are hashed, since they count the writes to every namespace."""
    asked = filter(None, (caller.namespace(namespace), caller.find_namespace(GLOBAL)))
    spaces = [space for each in asked for space in caller.spaces(each)]
    with database.view(caller.access) as view:
        return Changes(mark=derived_key(write_ticks(view, spaces)))


def list_review(
    database: Database, caller: Caller, namespace: str, cursor: str | None, limit: int
) -> Page[Memory]:
    with database.view(caller.access) as view:
        waiting = lifetimes.in_review(view, caller.spaces(caller.namespace(namespace)))
    page = page_by_name(waiting, cursor, limit, lambda each: f"{each.recorded_at:019} {each.id}")
    return Page([record.reply(caller.access, Memory) for record in page.items], page.next)


def list_tasks(
    database: Database,
    caller: Caller,
    namespace: str,
    name: str | None,
    cursor: str | None,
    limit: int,
) -> Page[Task]:
    """List the open tasks, with those that have only memories so far; or the one named."""
    shared, private = caller.spaces(caller.namespace(namespace))
    with database.view(caller.access) as view:
        found = {each: Task(name=each) for each in lifetimes.task_names(view, (shared, private))}
        if name is None:
            found |= {task.name: task for task in tasks.open_in(view, shared)}
        else:
            name = redact_credentials(name)
            task = tasks.find(view, shared, name) or found.get(name)
            found = {name: task} if task else {}
    return page_by_name(list(found.values()), cursor, limit, lambda each: each.name)


def list_relations(
    database: Database,
    caller: Caller,
    namespace: str,
    type_: RelationType | None,
    cursor: str | None,
    limit: int,
) -> Page[Relation]:
    selection = Selection(caller.access, caller.spaces(caller.namespace(namespace)), Filters())
    visible = visible_audiences(caller.access.readable, None)
    with database.view(caller.access) as view:
        return relations.starting_in(view, selection, visible, type_, cursor, limit)


def show_job(database: Database, caller: Caller, job_id: str) -> Job:
    with database.view(caller.access) as view:
        return jobs.get(view, job_id).reply(caller.access)


def list_jobs(
    database: Database,
    caller: Caller,
    namespace: str,
    state: JobState | None,
    cursor: str | None,
    limit: int,
) -> Page[Job]:
    spaces = caller.spaces(caller.namespace(namespace))
    with database.view(caller.access) as view:
        page = jobs.newest(view, spaces, state, cursor, limit)
    return Page([job.reply(caller.access) for job in page.items], page.next)


def _visible_from(caller: Caller, record: Record) -> list[str]:
    """Asking for a session's memory by its id opens that session's others too."""
    return [*caller.access.readable, record.audience]
