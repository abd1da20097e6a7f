"""What an agent is told, its task, and the review of what outlives its session."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from teamlore.sdk.transport import Call, path
from teamlore_core.models import Page
from teamlore_core.models.context import Context
from teamlore_core.models.graph import Concern
from teamlore_core.models.memories import EditedMemory, Memory, Scope
from teamlore_core.models.tasks import Checkpoint, Closing, Phase, Task, Verdict


def context(
    namespace: str | Sequence[str],
    query: str | None = None,
    *,
    budget: int,
    files: Sequence[str] | None = None,
    brief: bool | None = None,
    search: str | None = None,
    memories: Sequence[str] | None = None,
    task: str | None = None,
    session: str | None = None,
    tool: str | None = None,
    min_score: float | None = None,
    weights: Mapping[str, float] | None = None,
    rules: Sequence[Mapping[str, str]] | None = None,
    exclude: Sequence[str] | None = None,
) -> Call[Context]:
    """Assemble quoted notes within a budget of tokens. With nothing asked, it is a digest."""
    fields = dict(locals())
    del fields["namespace"]
    fields["namespaces"] = [namespace] if isinstance(namespace, str) else list(namespace)
    return Call("POST", "/v1/context", Context, fields)


def checkpoint(
    namespace: str, *, session: str | None = None, worktree: str | None = None
) -> Call[Checkpoint]:
    """Clear your session memories. Those that are worth keeping go to review."""
    return Call("POST", "/v1/checkpoint", Checkpoint, locals())


def promote(
    memory_id: str,
    lifetime: Literal["task", "persistent"] = "persistent",
    *,
    task: str | None = None,
) -> Call[Memory]:
    """Lengthen a memory's lifetime."""
    body = {"lifetime": lifetime, "task": task}
    return Call("POST", path("memories", memory_id) + "/promote", Memory, body)


def review(
    namespace: str, *, cursor: str | None = None, limit: int | None = None
) -> Call[Page[Memory]]:
    """List what waits for `accept` or `forget`, oldest first."""
    return Call("GET", "/v1/review", Page[Memory], locals())


def accept(memory_id: str, *, scope: Scope = "shared") -> Call[Memory]:
    """Keep a memory that waits for review, and say who gets it."""
    return Call("POST", path("memories", memory_id) + "/accept", Memory, {"scope": scope})


def inbox(
    namespace: str, *, cursor: str | None = None, limit: int | None = None
) -> Call[Page[Concern]]:
    """List contradictions, and memories that may be stale or wrong, or rest on superseded ones."""
    return Call("GET", "/v1/inbox", Page[Concern], locals())


def candidates(
    namespace: str, *, cursor: str | None = None, limit: int | None = None
) -> Call[Page[Memory]]:
    """List the notes that were drawn from evidence and wait for `settle`, the best first."""
    return Call("GET", "/v1/candidates", Page[Memory], locals())


def settle(
    memory_id: str,
    verdict: Literal["accepted", "rejected", "waiting"],
    *,
    content: str | None = None,
    rules: Sequence[Mapping[str, Any]] | None = None,
    if_version: str | None = None,
) -> Call[EditedMemory]:
    """Accept or reject a candidate. `content` rewords it, and `rules` replace those it offers."""
    body = {"verdict": verdict, "content": content, "rules": rules, "if_version": if_version}
    return Call("PUT", path("candidates", memory_id), EditedMemory, body)


def tasks(
    namespace: str, *, task: str | None = None, cursor: str | None = None, limit: int | None = None
) -> Call[Page[Task]]:
    """List the open tasks, or only the one named, open or not."""
    return Call("GET", "/v1/tasks", Page[Task], locals())


def update_task(
    namespace: str,
    task: str,
    *,
    todos: Sequence[Mapping[str, Any]] | None = None,
    phase: Phase | None = None,
    promise: str | None = None,
    limit: int | None = None,
    good_commit: str | None = None,
    head: str | None = None,
    restart: bool = False,
    at: datetime | str | None = None,
) -> Call[Task]:
    """Start a task or change it. Each of `todos` has a `content` and a `status`."""
    return Call("PUT", "/v1/tasks", Task, locals())


def next_iteration(namespace: str, task: str, reply: str = "") -> Call[Verdict]:
    """Ask whether a loop should run once more, given the agent's last reply."""
    body = {"namespace": namespace, "task": task, "text": reply}
    return Call("POST", "/v1/tasks/next", Verdict, body)


def fail_todo(namespace: str, task: str, error: str, *, todo: str | None = None) -> Call[Verdict]:
    """Count a failure of a todo, by default the one in progress. The third stops the loop."""
    body = {"namespace": namespace, "task": task, "message": error, "todo": todo}
    return Call("POST", "/v1/tasks/fail", Verdict, body)


def close_task(namespace: str, task: str) -> Call[Closing]:
    """End a task's memories, and offer its decisions for promotion."""
    return Call("POST", "/v1/tasks/close", Closing, locals())
