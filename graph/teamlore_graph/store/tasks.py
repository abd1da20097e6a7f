"""The state of tasks. It is kept in a namespace's shared space, so colleagues can resume one."""

import msgspec

from teamlore_core.models.tasks import Task
from teamlore_core.times import now
from teamlore_graph.database import View

_FAILURES_KEPT = 200


def find(view: View, space: str, name: str) -> Task | None:
    query = "MATCH (t:Task {key: $key}) WHERE t.space IN $readable RETURN t.state"
    stored = view.value(query, key=_key(space, name))
    return msgspec.json.decode(stored, type=Task) if stored else None


def open_in(view: View, space: str) -> list[Task]:
    query = "MATCH (t:Task {space: $space}) WHERE t.space IN $readable AND t.open RETURN t.state"
    return [msgspec.json.decode(each, type=Task) for each in view.column(query, space=space)]


def put(view: View, space: str, task: Task, **more: object) -> None:
    """Store the task, and any further properties of its node, such as `planned_at`."""
    view.access.require_write(space)
    state = {"space": space, "state": msgspec.json.encode(task).decode(), "open": not task.closed}
    closing = {"closed_at": now()} if task.closed else {}
    query = "MERGE (t:Task {key: $key}) SET t += $properties"
    view.run(query, key=_key(space, task.name), properties=state | closing | more)


def planned_at(view: View, space: str, name: str) -> int:
    """Return when the task's todos were last set, or it was closed; 0 if never."""
    query = "MATCH (t:Task {key: $key}) WHERE t.space IN $readable RETURN t.planned_at, t.closed_at"
    times = [at for row in view.rows(query, key=_key(space, name)) for at in row if at]
    return max(times, default=0)


def is_new_failure(view: View, space: str, name: str, failure_key: str) -> bool:
    """Note a failure's key, and say whether the task has not seen it. Hold the space's lock."""
    view.access.require_write(space)
    query = """
        MERGE (t:Task {key: $key})
        WITH t, coalesce(t.failure_keys, []) AS seen WHERE NOT $failure IN seen
        SET t.failure_keys = ([$failure] + seen)[..$kept]
        RETURN true
        """
    return bool(view.value(query, key=_key(space, name), failure=failure_key, kept=_FAILURES_KEPT))


def _key(space: str, name: str) -> str:
    return f"{space} {name}"
