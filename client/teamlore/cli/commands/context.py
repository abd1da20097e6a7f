"""`context`, `checkpoint`, `promote` and `review`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, say, table, text, write
from teamlore.cli.spool import open_client
from teamlore.instructions.rules import applicable_rules
from teamlore.local.branches import update_tasks, worktree_key
from teamlore.local.git import current_branch
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.errors import Invalid, NotFound
from teamlore_core.models import Page
from teamlore_core.models.memories import Memory
from teamlore_core.names import GLOBAL
from teamlore_core.privacy import without_private

app = typer.Typer()

_PANEL = "Agents"
_Ids = list[str] | None


@app.command(rich_help_panel=_PANEL)
def context(
    query: Annotated[str | None, typer.Argument(help="Without one, a digest.")] = None,
    budget: Annotated[int, typer.Option(min=0, help="The most tokens to print.")] = 1_000,
    files: o.Files = None,
    memories: Annotated[
        _Ids, typer.Option("--memory", metavar="ID", help="Digest this one. May be repeated.")
    ] = None,
    weights: Annotated[
        list[str] | None,
        typer.Option(
            "--weight", metavar="NAME=N", help="Of a namespace, lifetime, tag or id; 0 drops it."
        ),
    ] = None,
    task: o.Task = None,
    session: o.Session = None,
    tool: Annotated[str | None, typer.Option(help="The tool that will read it.")] = None,
    namespaces: Annotated[
        list[str] | None,
        typer.Option(
            "--namespace",
            "-n",
            envvar="TEAMLORE_NAMESPACE",
            help="By default, this repository's. May be repeated.",
        ),
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Print what an agent should know, as quoted notes within a budget."""
    paths = o.repository_paths(files)
    with open_client() as client:
        assembled = client.context(
            namespaces or [o.current_namespace(None, otherwise=GLOBAL)],
            query and without_private(o.text_or_stdin(query, "query")),
            budget=budget,
            files=paths or None,
            memories=memories,
            task=task or current_branch(Path.cwd()),
            session=session,
            tool=tool,
            weights=dict(map(_weight, weights or ())),
            rules=applicable_rules(str(o.current_root()), paths) if paths else None,
        )
    emit(assembled, as_json, lambda each: write(each.text))


@app.command(rich_help_panel=_PANEL)
def checkpoint(
    session: Annotated[
        str | None, typer.Option(help="Only this session, in whichever worktree.")
    ] = None,
    quiet: o.Quiet = False,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Clear this worktree's session memories, after setting their decisions aside for review."""
    namespace, root = o.current_namespace(namespace), o.current_root()
    with open_client() as client:
        done = client.checkpoint(
            namespace, session=session, worktree=None if session else worktree_key(root)
        )
        update_tasks(client, namespace, root)
    kept = f" {len(done.kept)} wait for `teamlore review`." if done.kept else ""
    if not quiet:
        emit(done, as_json, f"Cleared {done.cleared} session memories.{kept}")


@app.command(rich_help_panel=_PANEL)
def promote(
    memory_id: o.MemoryId,
    to: Annotated[
        Literal["task", "persistent"], typer.Option(help="Its new lifetime.")
    ] = "persistent",
    task: o.Task = None,
    as_json: o.Json = False,
) -> None:
    """Make a memory last longer."""
    with open_client() as client:
        memory = client.promote(memory_id, to, task=o.current_task(task) if to == "task" else None)
    lasts = f"lasts until {memory.task} closes" if to == "task" else "is persistent"
    emit(memory, as_json, f"{memory.id} {lasts}.")


@app.command(rich_help_panel=_PANEL)
def review(
    accept: Annotated[_Ids, typer.Option(metavar="ID", help="Share it. May be repeated.")] = None,
    keep: Annotated[_Ids, typer.Option(metavar="ID", help="Keep it personal.")] = None,
    reject: Annotated[_Ids, typer.Option(metavar="ID", help="Forget it.")] = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Go through what was drawn from your prompts and sessions, or left by a closed task."""
    namespace = o.current_namespace(namespace)
    answers = {"accept": accept, "keep": keep, "reject": reject}
    chosen = {memory_id: answer for answer, ids in answers.items() for memory_id in ids or ()}
    with open_client() as client:
        waiting = {each.id: each for each in fetch_all(client.review, namespace).items}
        if unknown := chosen.keys() - waiting.keys():
            raise NotFound(f"{min(unknown)} is not waiting for review. Nothing was changed.")
        is_asked = not (chosen or as_json) and sys.stdin.isatty()
        for memory in waiting.values():
            _settle(client, memory, _ask(memory) if is_asked else chosen.get(memory.id))
        emit(fetch_all(client.review, namespace), as_json, _show_waiting)


def _weight(pair: str) -> tuple[str, float]:
    name, _, number = pair.rpartition("=")
    try:
        return name, float(number if name else "")
    except ValueError:
        raise Invalid(f"--weight takes NAME=NUMBER, such as decision=2, not {pair!r}.") from None


def _ask(memory: Memory) -> str | None:
    say("", text(memory.content, "bold"), text(f"{memory.valid_from:%Y-%m-%d}", "dim"))
    question = "[a]ccept for the team, [k]eep personal, [r]eject, or [l]ater"
    letter = str(typer.prompt(question, default="l", err=True)).strip().lower()[:1]
    return {"a": "accept", "k": "keep", "r": "reject"}.get(letter)


def _settle(client: Client, memory: Memory, answer: str | None) -> None:
    if answer == "reject":
        client.forget(memory.id)
    elif answer == "keep":
        client.accept(memory.id, scope="personal")
    elif answer == "accept":
        client.accept(memory.id, scope="coding" if memory.scope == "coding" else "shared")


def _show_waiting(page: Page[Memory]) -> None:
    rows = ((each.id, f"{each.valid_from:%Y-%m-%d}", each.content) for each in page.items)
    table(("ID", "DATE", "WAITING FOR REVIEW"), rows, "Nothing waits for review.")
    if page.items:
        say("Settle each with --accept, --keep or --reject and its id.")
