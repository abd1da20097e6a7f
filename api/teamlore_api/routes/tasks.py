from litestar import Router, get, post, put
from litestar.params import FromPath, JSONBody

from teamlore_api.routing import (
    DEFAULT_LIMIT,
    IdempotencyKey,
    Limit,
    Maybe,
    Name,
    WithBackend,
    WithCaller,
)
from teamlore_core.models import Page
from teamlore_core.models.memories import Acceptance, Memory, Promotion
from teamlore_core.models.tasks import (
    Checkpoint,
    CheckpointRequest,
    Closing,
    Failure,
    Iteration,
    Task,
    TaskChanges,
    TaskName,
    Verdict,
)
from teamlore_engine import tasks
from teamlore_engine.memories import promotion, read


@get("/tasks", sync_to_thread=True)
def list_tasks(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    task: Maybe = None,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Task]:
    """The open tasks, or with `task` that one, open or not."""
    return read.list_tasks(backend.database, caller, namespace, task, cursor, limit)


@put("/tasks", sync_to_thread=True)
def update_task(backend: WithBackend, caller: WithCaller, data: JSONBody[TaskChanges]) -> Task:
    return tasks.update(backend, caller, data)


@post("/tasks/next", status_code=200, sync_to_thread=True)
def iterate(backend: WithBackend, caller: WithCaller, data: JSONBody[Iteration]) -> Verdict:
    """Say whether a loop should run once more, and count that run."""
    return tasks.iterate(backend, caller, data)


@post("/tasks/fail", status_code=200, sync_to_thread=True)
def fail_todo(
    backend: WithBackend, caller: WithCaller, data: JSONBody[Failure], key: IdempotencyKey = None
) -> Verdict:
    """Count a failure. The third of one todo records a dead end and stops the loop."""
    return tasks.fail(backend, caller, data, key)


@post("/tasks/close", status_code=200, sync_to_thread=True)
def close_task(backend: WithBackend, caller: WithCaller, data: JSONBody[TaskName]) -> Closing:
    """End the task's memories, and offer its decisions for promotion."""
    return tasks.close(backend, caller, data)


@post("/checkpoint", status_code=200, sync_to_thread=True)
def checkpoint(
    backend: WithBackend, caller: WithCaller, data: JSONBody[CheckpointRequest]
) -> Checkpoint:
    """Clear your session memories. Decisions, fixes and constraints among them go to review."""
    return promotion.checkpoint(backend, caller, data)


@get("/review", sync_to_thread=True)
def list_review(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Memory]:
    """What waits to be accepted or forgotten, oldest first."""
    return read.list_review(backend.database, caller, namespace, cursor, limit)


@post("/memories/{id:str}/accept", status_code=200, sync_to_thread=True)
def accept(
    backend: WithBackend, caller: WithCaller, id: FromPath[str], data: JSONBody[Acceptance]
) -> Memory:
    return promotion.accept(backend, caller, id, data)


@post("/memories/{id:str}/promote", status_code=200, sync_to_thread=True)
def promote(
    backend: WithBackend, caller: WithCaller, id: FromPath[str], data: JSONBody[Promotion]
) -> Memory:
    """Lengthen a memory's lifetime."""
    return promotion.promote(backend, caller, id, data)


router = Router(
    "/v1",
    route_handlers=[
        list_tasks,
        update_task,
        iterate,
        fail_todo,
        close_task,
        checkpoint,
        list_review,
        accept,
        promote,
    ],
    tags=["Working context"],
)
