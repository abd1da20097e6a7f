"""`context`, `checkpoint`, `promote` and `review`: what agents are told."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from teamlore.cli import output
from teamlore.cli.options import MemoryId, Namespace, Quiet, TaskName, text_or_stdin
from teamlore.cli.output import emit, note, say, table, text, write
from teamlore.cli.project import current_namespace, current_root, current_task, repository_paths
from teamlore.cli.spool import open_client
from teamlore.instructions.rules import applicable_rules
from teamlore.local.branches import update_tasks, worktree_key
from teamlore.local.git import current_branch
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Invalid, NotFound
from teamlore_core.models import Page
from teamlore_core.models.memories import Memory
from teamlore_core.names import GLOBAL
from teamlore_core.privacy import without_private

_Ids = list[str] | None


def context_command(
    query: Annotated[str | None, Argument(help="What the agent is working on.")] = None,
    budget: Annotated[int, Option(min=0, metavar="N", help="Use at most this many tokens.")] = 1000,
    files: Annotated[
        list[str] | None, Option("--file", help="Include the notes and rules for this file.")
    ] = None,
    memories: Annotated[
        _Ids, Option("--memory", metavar="ID", help="Summarise this memory.")
    ] = None,
    weights: Annotated[
        list[str] | None,
        Option(
            "--weight",
            metavar="NAME=N",
            help="Multiply the worth of a namespace, lifetime, tag or id; 0 leaves it out.",
        ),
    ] = None,
    task: TaskName = None,
    session: Annotated[str | None, "Include this session's memories."] = None,
    tool: Annotated[str | None, "The name of the agent that will read it."] = None,
    namespaces: Annotated[
        list[str] | None,
        Option(
            "--namespace",
            "-n",
            envvar="TEAMLORE_NAMESPACE",
            help="A namespace to use instead of this repository's.",
        ),
    ] = None,
) -> None:
    """Print what an agent should know, within a token budget.

    Without a query, file or memory, it prints a digest of the project and the state of the task.
    """
    paths = repository_paths(files)
    assembled = open_client().context(
        namespaces or [current_namespace(None, otherwise=GLOBAL)],
        query and without_private(text_or_stdin(query, "query")),
        budget=budget,
        files=paths or None,
        memories=memories,
        task=task or current_branch(Path.cwd()),
        session=session,
        tool=tool,
        weights=dict(map(_parse_weight, weights or ())),
        rules=applicable_rules(str(current_root()), paths) if paths else None,
    )
    emit(assembled, lambda each: write(each.text))


def checkpoint_command(
    session: Annotated[str | None, "Clear only this session, in any worktree."] = None,
    quiet: Quiet = False,
    namespace: Namespace = None,
) -> None:
    """Clear the session memories of this git worktree.

    Decisions, fixes, constraints and dead ends among them are kept for `teamlore review`. Tasks
    whose branch is merged are closed.
    """
    namespace, root = current_namespace(namespace), current_root()
    client = open_client()
    worktree = None if session else worktree_key(root)
    done = client.checkpoint(namespace, session=session, worktree=worktree)
    update_tasks(client, namespace, root)
    kept = f" {len(done.kept)} wait for `teamlore review`." if done.kept else ""
    if not quiet:
        emit(done, f"Cleared {done.cleared} session memories.{kept}")


def promote_command(
    memory_id: MemoryId,
    to: Annotated[Literal["task", "persistent"], "Its new lifetime.", "LIFETIME"] = "persistent",
    task: TaskName = None,
) -> None:
    """Make a session's or a task's memory last longer."""
    memory = open_client().promote(memory_id, to, task=current_task(task) if to == "task" else None)
    lasts = f"lasts until {memory.task} closes" if to == "task" else "is persistent"
    emit(memory, f"{memory.id} {lasts}.")


def review_command(
    accept: Annotated[_Ids, "Share this memory with the team.", "ID"] = None,
    keep: Annotated[_Ids, "Keep this memory for yourself.", "ID"] = None,
    reject: Annotated[_Ids, "Forget this memory.", "ID"] = None,
    namespace: Namespace = None,
) -> None:
    """Share, keep or reject the memories that wait for review.

    They were drawn from your prompts and sessions, or left by a closed task. In a terminal and
    without options, it asks about each one.
    """
    namespace = current_namespace(namespace)
    answers = {"accept": accept, "keep": keep, "reject": reject}
    chosen = {memory_id: answer for answer, ids in answers.items() for memory_id in ids or ()}
    client = open_client()
    waiting = {each.id: each for each in fetch_all(client.review, namespace).items}
    if unknown := chosen.keys() - waiting.keys():
        raise NotFound(f"{min(unknown)} is not waiting for review. Nothing was changed.")
    is_interactive = not (chosen or output.as_json) and sys.stdin.isatty()
    for memory in waiting.values():
        _apply_answer(client, memory, _ask(memory) if is_interactive else chosen.get(memory.id))
    emit(fetch_all(client.review, namespace), _show_waiting)
    if any(listed(namespace, limit=1).items for listed in (client.candidates, client.inbox)):
        note("other things wait in `teamlore inbox`.")


def _parse_weight(pair: str) -> tuple[str, float]:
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


def _apply_answer(client: Client, memory: Memory, answer: str | None) -> None:
    if answer == "reject":
        client.forget(memory.id)
    elif answer == "keep":
        client.accept(memory.id, scope="personal")
    elif answer == "accept":
        client.accept(memory.id, scope="coding" if memory.scope == "coding" else "shared")


def _show_waiting(page: Page[Memory]) -> None:
    rows = ((each.id, f"{each.valid_from:%Y-%m-%d}", each.content) for each in page.items)
    table(("ID", "DATE", "WAITING FOR REVIEW"), rows, "Nothing waits for your review.")
    if page.items:
        say("Settle each with --accept, --keep or --reject and its id.")
