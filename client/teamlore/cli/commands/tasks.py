"""`task`: a task's todos and iterations, kept on the server."""

from pathlib import Path
from typing import Annotated, TypedDict, Unpack

from typer import Argument, Exit, Option

from teamlore.cli.options import Namespace, Quiet, TaskName, text_or_stdin
from teamlore.cli.output import STOP_LOOP, emit, emit_table, say, table
from teamlore.cli.project import current_namespace, current_root, current_task
from teamlore.cli.spool import open_client
from teamlore.local.branches import close_merged_tasks
from teamlore.local.git import resolve_commit
from teamlore.sdk.client import fetch_all
from teamlore_core.errors import Invalid, NotFound
from teamlore_core.models.tasks import ITERATIONS, Closing, Phase, Task, Verdict
from teamlore_core.privacy import without_private

_REPLY_CHARS = 10_000
_MARKS = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}
_Todos = Annotated[list[str] | None, Option("--todo", help="Add a todo.")]
_Phase = Annotated[Phase | None, "How far the task has come."]


class _Loop(TypedDict):
    promise: Annotated[str | None, "The reply that ends the loop, such as DONE."]
    limit: Annotated[
        int | None,
        Option(min=1, max=ITERATIONS, metavar="N", help="Stop after this many iterations."),
    ]


def task_start_command(
    todos: _Todos = None,
    phase: _Phase = "intent",
    task: TaskName = None,
    namespace: Namespace = None,
    **loop: Unpack[_Loop],
) -> None:
    """Start a task, or reset its counts of iterations and failures.

    The current commit is recorded as the last good one.
    """
    namespace, name = current_namespace(namespace), current_task(task)
    listed = [{"content": each} for each in todos] if todos else None
    started = open_client().update_task(
        namespace, name, todos=listed, phase=phase, good_commit=_head(), restart=True, **loop
    )
    emit(started, _show)


def task_update_command(
    todos: _Todos = None,
    done: Annotated[
        list[int] | None, "Finish this todo, and record the current commit as good.", "N"
    ] = None,
    phase: _Phase = None,
    task: TaskName = None,
    namespace: Namespace = None,
    **loop: Unpack[_Loop],
) -> None:
    """Add or finish todos, or change the phase, the promise or the limit."""
    namespace, name = current_namespace(namespace), current_task(task)
    client = open_client()
    stored = [each for each in client.tasks(namespace, task=name).items if not each.closed]
    listed = [{"content": t.content, "status": t.status} for each in stored for t in each.todos]
    listed += [{"content": each} for each in todos or ()]
    for number in done or ():
        if not 1 <= number <= len(listed):
            raise Invalid(f"The task {name} has {len(listed)} todos, so none is {number}.")
        listed[number - 1]["status"] = "completed"
    new_todos, commit = listed if todos or done else None, _head() if done else None
    changed = client.update_task(
        namespace, name, todos=new_todos, phase=phase, good_commit=commit, **loop
    )
    emit(changed, _show)


def task_show_command(task: TaskName = None, namespace: Namespace = None) -> None:
    """Show a task's todos and progress."""
    name = current_task(task)
    found = open_client().tasks(current_namespace(namespace), task=name).items
    if not found:
        raise NotFound(f"There is no task {name}. `teamlore task start` begins it.")
    emit(found[0], _show)


def task_list_command(namespace: Namespace = None) -> None:
    """List the open tasks."""
    page = fetch_all(open_client().tasks, current_namespace(namespace))
    rows = (
        (task.name, task.phase, sum(t.status != "completed" for t in task.todos), task.updated_by)
        for task in page.items
    )
    emit_table(page, ("TASK", "PHASE", "TODOS LEFT", "LAST BY"), rows, "No task is open.")


def task_next_command(
    reply: Annotated[str, Argument(help="The agent's last reply; - is standard input.")] = "",
    task: TaskName = None,
    namespace: Namespace = None,
) -> None:
    """Count an iteration, and say whether an agent's loop should go on.

    Exits with 0 if it should, and with 10 if it should stop.
    """
    ending = without_private(text_or_stdin(reply, "reply"))[-_REPLY_CHARS:]
    verdict = open_client().next_iteration(current_namespace(namespace), current_task(task), ending)
    _report_verdict(verdict)


def task_fail_command(
    error: Annotated[
        str | None, Argument(help="What went wrong. If left out, it is read from stdin.")
    ] = None,
    todo: Annotated[
        str | None, "The todo's text or number, if it is not the one in progress."
    ] = None,
    task: TaskName = None,
    namespace: Namespace = None,
) -> None:
    """Count a failure of a todo.

    The third failure records a dead end, and exits with 10.
    """
    from teamlore.agents.transcripts.outcome import error_line  # Slow to import.

    printed = without_private(text_or_stdin(error, "error")).strip()
    # Of a command's whole output, the team needs the line that says what went wrong.
    message = ("\n" in printed and error_line(printed)) or printed[-_REPLY_CHARS:] or "not given"
    namespace, name = current_namespace(namespace), current_task(task)
    _report_verdict(open_client().fail_todo(namespace, name, message, todo=todo))


def task_close_command(
    merged: Annotated[bool, "Close every task whose branch is merged."] = False,
    quiet: Quiet = False,
    task: TaskName = None,
    namespace: Namespace = None,
) -> None:
    """Close a task, which takes its memories out of recall.

    Its decisions wait for `teamlore review`.
    """
    if merged and task:
        raise Invalid("Give either --task or --merged.")
    namespace = current_namespace(namespace)
    client = open_client()
    if merged:
        closed = close_merged_tasks(client, namespace, current_root())
    elif client.tasks(namespace, task=(name := current_task(task))).items:
        closed = {name: client.close_task(namespace, name)}
    else:
        raise NotFound(f"There is no task {name}. `teamlore task list` shows the open ones.")
    if not quiet:
        emit(closed, _show_closed)


def _head() -> str | None:
    return resolve_commit(Path.cwd(), "HEAD")


def _report_verdict(verdict: Verdict) -> None:
    emit(verdict, verdict.reason)
    if not verdict.go_on:
        raise Exit(STOP_LOOP)


def _show(task: Task) -> None:
    facts = [
        "closed" if task.closed else task.phase or "open",
        f"iteration {task.iteration} of {task.limit}",
        task.promise and f"ends with {task.promise}",
        task.good_commit and f"last good commit {task.good_commit[:12]}",
    ]
    say(f"{task.name}: {', '.join(filter(None, facts))}")
    for number, todo in enumerate(task.todos, start=1):
        failures = f" (failures: {todo.failures})" if todo.failures else ""
        say(f"  {number}. {_MARKS[todo.status]} {todo.content}{failures}")


def _show_closed(closed: dict[str, Closing]) -> None:
    if not closed:
        say("No open task's branch is merged.")
    for name, closing in closed.items():
        say(f"Closed {name}; {closing.ended} of its memories ended.")
        if closing.offered:
            table(("ID", "WORTH KEEPING?"), ((m.id, m.content) for m in closing.offered))
            say("Keep one with `teamlore promote ID`, or go through them with `teamlore review`.")
