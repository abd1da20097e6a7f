"""`teamlore task`."""

from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, say, table
from teamlore.cli.spool import open_client
from teamlore.local.branches import close_merged_tasks
from teamlore.local.git import git
from teamlore.sdk.pagination import fetch_all
from teamlore_core.errors import Invalid, NotFound
from teamlore_core.models import Page
from teamlore_core.models.tasks import ITERATIONS, Closing, Phase, Task, Verdict
from teamlore_core.privacy import without_private

app = typer.Typer(
    help="Keep a task's progress, so that anyone can resume it.", no_args_is_help=True
)

# Apart from every error's code, so that a script can tell "stop" from "broken".
STOP_CODE = 10

_REPLY_CHARS = 10_000
_MARKS = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}
_Todos = Annotated[list[str] | None, typer.Option("--todo", help="Add a todo. May be repeated.")]
_Phase = Annotated[Phase | None, typer.Option(help="How far it has come.")]
_Promise = Annotated[str | None, typer.Option(help="The reply that ends the loop, such as DONE.")]
_Limit = Annotated[int | None, typer.Option(min=1, max=ITERATIONS, help="The most iterations.")]


@app.command()
def start(
    todos: _Todos = None,
    phase: _Phase = "intent",
    promise: _Promise = None,
    limit: _Limit = None,
    task: o.Task = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Start a task, or start its counts again. The present commit is taken to be good."""
    with open_client() as client:
        started = client.update_task(
            o.current_namespace(namespace),
            o.current_task(task),
            todos=[{"content": each} for each in todos] if todos else None,
            phase=phase,
            promise=promise,
            limit=limit,
            good_commit=_head(),
            restart=True,
        )
    emit(started, as_json, _show)


@app.command()
def update(
    todos: _Todos = None,
    done: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="Finish that todo, and take the present commit to be good."),
    ] = None,
    phase: _Phase = None,
    promise: _Promise = None,
    limit: _Limit = None,
    task: o.Task = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Add or finish todos, or change the phase, the promise or the limit."""
    namespace, name = o.current_namespace(namespace), o.current_task(task)
    with open_client() as client:
        stored = [each for each in client.tasks(namespace, task=name).items if not each.closed]
        listed = [{"content": t.content, "status": t.status} for each in stored for t in each.todos]
        listed += [{"content": each} for each in todos or ()]
        for number in done or ():
            if not 1 <= number <= len(listed):
                raise Invalid(f"The task {name} has {len(listed)} todos, so none is {number}.")
            listed[number - 1]["status"] = "completed"
        changed = client.update_task(
            namespace,
            name,
            todos=listed if todos or done else None,
            phase=phase,
            promise=promise,
            limit=limit,
            good_commit=_head() if done else None,
        )
    emit(changed, as_json, _show)


@app.command()
def show(task: o.Task = None, namespace: o.Namespace = None, as_json: o.Json = False) -> None:
    """Show where a task stands."""
    name = o.current_task(task)
    with open_client() as client:
        found = client.tasks(o.current_namespace(namespace), task=name).items
    if not found:
        raise NotFound(f"There is no task {name}. `teamlore task start` begins it.")
    emit(found[0], as_json, _show)


@app.command("list")
def list_tasks(namespace: o.Namespace = None, as_json: o.Json = False) -> None:
    """List the open tasks."""
    with open_client() as client:
        emit(fetch_all(client.tasks, o.current_namespace(namespace)), as_json, _show_page)


@app.command("next")
def next_iteration(
    reply: Annotated[
        str, typer.Argument(help="The agent's last reply; - reads standard input.")
    ] = "",
    task: o.Task = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Count an iteration. Exits with 0 if a loop should go on, and with 10 if it should stop."""
    with open_client() as client:
        last_words = without_private(o.text_or_stdin(reply, "reply"))[-_REPLY_CHARS:]
        verdict = client.next_iteration(
            o.current_namespace(namespace), o.current_task(task), last_words
        )
    _pronounce(verdict, as_json)


@app.command()
def fail(
    error: Annotated[
        str | None, typer.Argument(help="Read from standard input if left out.")
    ] = None,
    todo: Annotated[
        str | None, typer.Option(help="Its words or number, if not the one in progress.")
    ] = None,
    task: o.Task = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Count a failure of a todo. The third records a dead end, and exits with 10."""
    from teamlore.agents.transcripts.outcome import error_line

    output = without_private(o.text_or_stdin(error, "error")).strip()
    # Of a command's whole output, the team needs the line that says what went wrong.
    message = ("\n" in output and error_line(output)) or output[-_REPLY_CHARS:] or "not given"
    with open_client() as client:
        verdict = client.fail_todo(
            o.current_namespace(namespace), o.current_task(task), message, todo=todo
        )
    _pronounce(verdict, as_json)


@app.command()
def close(
    merged: Annotated[
        bool, typer.Option("--merged", help="Close every task whose branch is merged.")
    ] = False,
    quiet: o.Quiet = False,
    task: o.Task = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """End a task's memories, and offer its decisions for promotion."""
    if merged and task:
        raise Invalid("Give either --task or --merged.")
    namespace = o.current_namespace(namespace)
    with open_client() as client:
        if merged:
            closed = close_merged_tasks(client, namespace, o.current_root())
        else:
            name = o.current_task(task)
            if not client.tasks(namespace, task=name).items:
                raise NotFound(
                    f"There is no task {name}. `teamlore task list` shows the open ones."
                )
            closed = {name: client.close_task(namespace, name)}
    if not quiet:
        emit(closed, as_json, _show_closed)


def _head() -> str | None:
    return git(Path.cwd(), "rev-parse", "--verify", "--quiet", "HEAD")


def _pronounce(verdict: Verdict, as_json: bool) -> None:
    emit(verdict, as_json, verdict.reason)
    if not verdict.go_on:
        raise typer.Exit(STOP_CODE)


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


def _show_page(page: Page[Task]) -> None:
    rows = (
        (task.name, task.phase, sum(t.status != "completed" for t in task.todos), task.updated_by)
        for task in page.items
    )
    table(("TASK", "PHASE", "TODOS LEFT", "LAST BY"), rows, "No task is open.")


def _show_closed(closed: dict[str, Closing]) -> None:
    if not closed:
        say("No open task's branch is merged.")
    for name, closing in closed.items():
        say(f"Closed {name}; {closing.ended} of its memories ended.")
        if closing.offered:
            table(("ID", "WORTH KEEPING?"), ((m.id, m.content) for m in closing.offered), "")
            say("Keep one with `teamlore promote ID`, or go through them with `teamlore review`.")
