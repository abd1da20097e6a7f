"""Routes for tasks, checkpoints, review and promotion."""

from litestar.params import FromPath, JSONBody

from teamlore_api.routing import (
    IdempotencyKey,
    Name,
    Routes,
    Text,
    WithBackend,
    WithCaller,
    WithPaging,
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
from teamlore_engine.memories import promotion

routes = Routes("Working context")


@routes.get("/v1/tasks")
def list_tasks(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    task: Text = None,
    *,
    paging: WithPaging,
) -> Page[Task]:
    """The open tasks, or with `task` that one, open or not."""
    return tasks.list_tasks(backend, caller, namespace, task, paging)


@routes.put("/v1/tasks")
def update_task(backend: WithBackend, caller: WithCaller, data: JSONBody[TaskChanges]) -> Task:
    return tasks.update(backend, caller, data)


@routes.post("/v1/tasks/next", status_code=200)
def iterate(backend: WithBackend, caller: WithCaller, data: JSONBody[Iteration]) -> Verdict:
    """Say whether a loop should run once more, and count that run."""
    return tasks.iterate(backend, caller, data)


@routes.post("/v1/tasks/fail", status_code=200)
def fail_todo(
    backend: WithBackend, caller: WithCaller, data: JSONBody[Failure], key: IdempotencyKey = None
) -> Verdict:
    """Count a failure. The third of one todo records a dead end and stops the loop."""
    return tasks.fail(backend, caller, data, key)


@routes.post("/v1/tasks/close", status_code=200)
def close_task(backend: WithBackend, caller: WithCaller, data: JSONBody[TaskName]) -> Closing:
    """End the task's memories, and offer its decisions for promotion."""
    return tasks.close(backend, caller, data)


@routes.post("/v1/checkpoint", status_code=200)
def checkpoint(
    backend: WithBackend, caller: WithCaller, data: JSONBody[CheckpointRequest]
) -> Checkpoint:
    """Clear your session memories. Decisions, fixes and constraints among them go to review."""
    return promotion.checkpoint(backend, caller, data)


@routes.get("/v1/review")
def list_review(
    backend: WithBackend, caller: WithCaller, namespace: Name, paging: WithPaging
) -> Page[Memory]:
    """What waits to be accepted or forgotten, oldest first."""
    return promotion.list_review(backend, caller, namespace, paging)


@routes.post("/v1/memories/{id:str}/accept", status_code=200)
def accept(
    backend: WithBackend, caller: WithCaller, id: FromPath[str], data: JSONBody[Acceptance]
) -> Memory:
    return promotion.accept(backend, caller, id, data)


@routes.post("/v1/memories/{id:str}/promote", status_code=200)
def promote(
    backend: WithBackend, caller: WithCaller, id: FromPath[str], data: JSONBody[Promotion]
) -> Memory:
    """Lengthen a memory's lifetime."""
    return promotion.promote(backend, caller, id, data)
