"""A task's progress: its todos, its loop, its failures and its end."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.models import Page, Paging
from teamlore_core.models.memories import Memory, NewMemory
from teamlore_core.models.tasks import (
    FAILURES_PER_TODO,
    Closing,
    Failure,
    Iteration,
    Task,
    TaskChanges,
    TaskName,
    Todo,
    Verdict,
)
from teamlore_core.redaction import redact_credentials
from teamlore_core.text import clip
from teamlore_core.times import now, parse_time, to_datetime
from teamlore_engine.backend import Backend
from teamlore_engine.ingest.jobs import Idempotency
from teamlore_engine.memories.promotion import end_memories
from teamlore_engine.memories.save import save
from teamlore_engine.pipeline.redaction import redacted
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View
from teamlore_graph.store import audit, lifetimes, memories, tasks

_ERROR_CHARS = 300
_CLOSED = "Stop: the task is closed."


def list_tasks(
    backend: Backend, caller: Caller, namespace: str, task: str | None, paging: Paging
) -> Page[Task]:
    """The open tasks, or with `task` that one, open or not."""
    shared, private = caller.spaces(caller.namespace(namespace))
    view = backend.database.view(caller.access)
    # A task is also open if it has only memories so far.
    found = {each: Task(name=each) for each in lifetimes.task_names(view, (shared, private))}
    if task is None:
        found |= {each.name: each for each in tasks.open_in(view, shared)}
    else:
        name = redact_credentials(task)
        named = tasks.find(view, shared, name) or found.get(name)
        found = {name: named} if named else {}
    return page_by_name(list(found.values()), *paging, lambda each: each.name)


def update_task(backend: Backend, caller: Caller, changes: TaskChanges) -> Task:
    changes = redacted(changes, backend.settings)
    at = min(parse_time(changes.at, "at"), now()) if changes.at else None
    space = caller.namespace(changes.namespace).id
    with backend.database.writing(caller.access, space) as view:
        task = tasks.find(view, space, changes.task)
        # Captured todos arrive late, so only a newer list of todos makes them outdated.
        if task and at is not None and tasks.planned_at(view, space, task.name) > at:
            return task
        if task is None or task.closed:  # It opens afresh, since branch names are used again.
            task = Task(name=changes.task)
        _apply(changes, task)
        planned = {} if changes.todos is None else {"planned_at": now() if at is None else at}
        _put(view, space, task, caller, **planned)
    return task


def iterate(backend: Backend, caller: Caller, request: Iteration) -> Verdict:
    """Say whether a loop should run once more, and count that run."""
    with _updating(backend, caller, request) as (_, task):
        if task.promise and has_promise(request.text, task.promise):
            task.promise_kept, task.phase = True, "completion"
        reason = _reason_to_stop(task)
        if reason is None:
            task.iteration += 1
    going_on = f"Go on: this is iteration {task.iteration} of {task.limit}."
    return Verdict(go_on=reason is None, reason=reason or going_on, task=task)


def fail_todo(
    backend: Backend, caller: Caller, failure: Failure, key: str | None = None
) -> Verdict:
    """Count a failure. The third of one todo records a dead end and stops the loop."""
    failure = redacted(failure, backend.settings)
    space = caller.namespace(failure.namespace).id
    failure_id = Idempotency.of(caller, key, failure).job_id
    with _updating(backend, caller, failure) as (view, task):
        if task.closed:  # Not an error, or a client would resend its spooled failure for ever.
            return Verdict(go_on=False, reason=_CLOSED, task=task)
        todo = _failed_todo(task, failure.todo)
        todo.failures += tasks.is_new_failure(view, space, task.name, failure_id)
    if todo.failures < FAILURES_PER_TODO:
        reason = _reason_to_stop(task)
        count = f"That was failure {todo.failures} of {FAILURES_PER_TODO} for “{todo.content}”."
        return Verdict(go_on=reason is None, reason=reason or count, task=task)
    dead_end = save(backend, caller, _dead_end(failure, task, todo))
    return Verdict(go_on=False, reason=_escalation(task, todo), task=task, dead_end=dead_end.id)


def close_task(backend: Backend, caller: Caller, request: TaskName) -> Closing:
    """End the task's memories, and offer its decisions for promotion."""
    shared, private = caller.spaces(caller.namespace(request.namespace))
    name = redact_credentials(request.task)
    with backend.database.writing(caller.access, shared, private) as view:
        task = tasks.find(view, shared, name) or Task(name=name)
        _put(view, shared, replace(task, closed=True), caller)
        records = lifetimes.temporary(view, (shared, private), task=name)
        offered = memories.having(view, "id", end_memories(view, records))
        ended = (record.id for record in records if record.space == shared)
        audit.record_in(view, shared, caller, "memory.end", *ended)
    replies = [record.reply(caller.access, Memory) for record in offered]
    return Closing(ended=len(records), offered=sorted(replies, key=lambda each: each.recorded_at))


@contextmanager
def _updating(backend: Backend, caller: Caller, request: TaskName) -> Iterator[tuple[View, Task]]:
    """Lock the task, and store it afterwards unless it is closed."""
    space, name = caller.namespace(request.namespace).id, redact_credentials(request.task)
    with backend.database.writing(caller.access, space) as view:
        task = tasks.find(view, space, name) or Task(name=name)
        yield view, task
        if not task.closed:
            _put(view, space, task, caller)


def _put(view: View, space: str, task: Task, caller: Caller, **more: int) -> None:
    task.updated_by, task.updated_at = caller.user.name, to_datetime(now())
    tasks.put(view, space, task, **more)


def _apply(changes: TaskChanges, task: Task) -> None:
    """Change the task. A todo keeps its count of failures, and new work reopens a kept promise."""
    failures = {} if changes.restart else {_todo_key(t.content): t.failures for t in task.todos}
    todos = task.todos if changes.todos is None else changes.todos
    unfinished = {_todo_key(todo.content) for todo in todos if todo.status != "completed"}
    task.todos = [replace(t, failures=failures.get(_todo_key(t.content), 0)) for t in todos]
    has_new_goal = unfinished - failures.keys() or changes.promise not in (None, task.promise)
    if task.promise_kept and (changes.restart or has_new_goal):
        task.promise_kept, task.phase = False, None
    if changes.restart:
        task.iteration = 0
    for name in ("phase", "limit", "promise", "good_commit", "head"):
        setattr(task, name, getattr(changes, name) or getattr(task, name))


def _failed_todo(task: Task, named: str | None) -> Todo:
    """Return the todo by its words or its number, adding it if the agent kept no list."""
    if named is None:
        waiting = [each for each in task.todos if each.status != "completed"]
        if not waiting:
            raise Invalid(f"The task {task.name} has no open todo; say which step failed.")
        return next((each for each in waiting if each.status == "in_progress"), waiting[0])
    for number, todo in enumerate(task.todos, start=1):
        if _todo_key(named) in (_todo_key(todo.content), str(number)):
            todo.status = "in_progress"
            return todo
    if named.isdecimal():
        raise Invalid(f"The task {task.name} has {len(task.todos)} todos, so none is {named}.")
    if len(task.todos) >= limits.TODOS_PER_TASK:
        raise Invalid(f"A task takes {limits.TODOS_PER_TASK} todos; name one of those.")
    task.todos.append(Todo(content=named, status="in_progress"))
    return task.todos[-1]


def _dead_end(failure: Failure, task: Task, todo: Todo) -> NewMemory:
    commit = f" The last good commit: {task.good_commit}." if task.good_commit else ""
    return NewMemory(
        namespace=failure.namespace,
        ref=f"dead-end/{clip(task.name, 300)}/{clip(_todo_key(todo.content), 600)}",
        content=f"Dead end: “{todo.content}” failed {todo.failures} times in the task "
        f"{task.name}. The last error: {clip(failure.message, _ERROR_CHARS)}{commit}",
        scope="coding",
        task=task.name,
        captured="dead_end",
    )


def _reason_to_stop(task: Task) -> str | None:
    if task.closed:
        return _CLOSED
    if task.promise_kept:
        return f"Stop: the agent has said {task.promise}."
    if task.stuck_on:
        return _escalation(task, task.stuck_on)
    if task.iteration >= task.limit:
        return f"Stop: the limit of {task.limit} iterations is reached."
    if not task.promise and task.todos and all(each.status == "completed" for each in task.todos):
        return "Stop: every todo is done."
    return None


def _escalation(task: Task, todo: Todo) -> str:
    stop = f"Stop and escalate to a person: “{todo.content}” has failed {todo.failures} times."
    if task.good_commit:
        return f"{stop} The last good commit is {task.good_commit}."
    return f"{stop} No good commit is on record."


def has_promise(reply: str, promise: str) -> bool:
    """Look for the promise in its tag or as a sentence of its own, but not in "not DONE yet"."""
    word = re.escape(promise)
    alone = rf"(?:^|[.!?] )[ \t*`]*{word}[ \t\r*`.!]*$"
    return bool(re.search(rf"<promise>\s*{word}\s*</promise>|{alone}", reply, re.MULTILINE))


def _todo_key(todo: str) -> str:
    return " ".join(todo.casefold().split())
