"""A task's progress, kept so that any session on any machine can resume it."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.models import Key, Request, Timestamp
from teamlore_core.models.memories import Memory

Phase = Literal["intent", "assessment", "exploration", "implementation", "completion"]
TodoStatus = Literal["pending", "in_progress", "completed"]

ITERATIONS = 100
FAILURES_PER_TODO = 3


class Todo(Struct, kw_only=True):
    """The server counts `failures`, and ignores a count that is sent."""

    content: Key
    status: TodoStatus = "pending"
    failures: int = 0


class Task(Struct, kw_only=True):
    """`head` is the branch's latest commit of its own, by which its merge is recognised."""

    name: str
    closed: bool = False
    phase: Phase | None = None
    todos: list[Todo] = []
    iteration: int = 0
    limit: int = ITERATIONS
    promise: str | None = None
    promise_kept: bool = False
    good_commit: str | None = None
    head: str | None = None
    updated_by: str | None = None
    updated_at: datetime | None = None

    @property
    def stuck_on(self) -> Todo | None:
        failing = (each for each in self.todos if each.failures >= FAILURES_PER_TODO)
        return next((each for each in failing if each.status != "completed"), None)


class TaskName(Request, kw_only=True):
    namespace: Key
    task: Key


class TaskChanges(TaskName, kw_only=True):
    """The fields to set. With `at`, a change older than the stored todos is dropped.

    `restart` sets the iteration and the counts of failures back to zero.
    """

    phase: Phase | None = None
    todos: Annotated[list[Todo], Meta(max_length=limits.TODOS_PER_TASK)] | None = None
    limit: Annotated[int, Meta(ge=1, le=ITERATIONS)] | None = None
    promise: Key | None = None
    good_commit: Key | None = None
    head: Key | None = None
    restart: bool = False
    at: Timestamp | None = None


class Iteration(TaskName, kw_only=True):
    """`text` is the agent's last reply. It is searched for the promise, and not stored."""

    text: Annotated[str, Meta(max_length=limits.CONTENT_CHARS)] = ""


class Failure(TaskName, kw_only=True):
    """Without `todo`, it is the one in progress."""

    message: Annotated[str, Meta(min_length=1, max_length=limits.CONTENT_CHARS)]
    todo: Key | None = None


class Verdict(Struct, kw_only=True):
    """Whether a loop should go on, and what to tell the agent."""

    go_on: bool
    reason: str
    task: Task
    dead_end: str | None = None


class Closing(Struct, kw_only=True):
    """How many of the task's memories ended, and those of them that are offered for promotion."""

    ended: int
    offered: list[Memory]


class CheckpointRequest(Request, kw_only=True):
    """Selects the caller's session memories by `worktree`, by `session`, or by both."""

    namespace: Key
    worktree: Key | None = None
    session: Key | None = None


class Checkpoint(Struct, kw_only=True):
    """`kept` wait for review; `cleared` counts the session memories that were deleted."""

    kept: list[Memory]
    cleared: int
