"""Lists and single items, as a caller may see them."""

from teamlore_core.models.base import Page
from teamlore_core.models.jobs import Job, JobState
from teamlore_core.models.memories import Filters, Memory, MemoryDetail
from teamlore_core.models.relations import Relation, RelationType
from teamlore_graph.access import Caller
from teamlore_graph.database import Database
from teamlore_graph.selection import Selection, visible_audiences
from teamlore_graph.store import jobs, memories, relations


def show(database: Database, caller: Caller, memory_id: str) -> MemoryDetail:
    with database.view(caller.access) as view:
        record = memories.get(view, memory_id)
        visible = visible_audiences(caller.access.readable, None)
        around = relations.of_memory(view, record.reference(), visible)
        text = memories.bodies(view, [record]).get(record.id)
    return record.reply(caller.access, MemoryDetail, text=text, relations=around)


def list_memories(
    database: Database,
    caller: Caller,
    namespace: str,
    filters: Filters,
    cursor: str | None,
    limit: int,
) -> Page[Memory]:
    selection = Selection(caller.access, caller.spaces(caller.namespace(namespace)), filters)
    with database.view(caller.access) as view:
        page = memories.newest(view, selection, cursor, limit)
    return Page([record.reply(caller.access, Memory) for record in page.items], page.next)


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
