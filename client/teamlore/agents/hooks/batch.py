"""One batch of chores: distil into the spool, send the spool, and tidy up."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from teamlore.agents.hooks import server_state
from teamlore.agents.hooks.session import Session
from teamlore.agents.transcripts.capture import Project, capture_exchange, capture_log
from teamlore.agents.transcripts.withdrawing import withdraw_overruled
from teamlore.local import disk
from teamlore.local.branches import close_merged_tasks
from teamlore.local.breaker import Breaker
from teamlore.local.spool import Backlog, Spool
from teamlore.sdk.client import Client
from teamlore_core.errors import Forbidden, NotFound, Unavailable
from teamlore_core.models.tasks import Task, Todo
from teamlore_core.quoting import inert
from teamlore_core.sentences import clip

_TIMEOUT_SECONDS = 10


class Chore(msgspec.Struct, kw_only=True, frozen=True):
    """One with no `log`, `prompt` or `reply` only asks for the queue to be done."""

    namespace: str
    root: str
    task: str | None
    session: str
    starts: bool = False
    log: str | None = None
    final: bool = False
    prompt: str = ""
    reply: str = ""
    at: float = 0


def run_batch(url: str, stored: list[dict[str, Any]]) -> None:
    alike = {msgspec.structs.replace(each, at=0): each for each in _understood(stored)}
    chores = sorted(alike.values(), key=lambda chore: chore.at)
    with Client(url, timeout=_TIMEOUT_SECONDS) as client:
        writable = {
            name for name in {each.namespace for each in chores} if _may_write(client, name)
        }
        allowed = [chore for chore in chores if chore.namespace in writable]
        latest = {chore.session: chore for chore in allowed if chore.reply or not chore.final}
        last_task = {chore.session: chore.task for chore in allowed if chore.log}
        for chore in allowed:
            with _noting("capture"):
                project = _project(url, chore, has_left=chore.task != last_task.get(chore.session))
                _capture(project, chore, is_latest=chore == latest.get(chore.session))
        with _noting("replay"):
            _replay(client)
            _look_for_stuck_tasks(client, [chore for chore in allowed if not chore.starts])
            for namespace, root in {(each.namespace, each.root) for each in allowed if each.starts}:
                close_merged_tasks(client, namespace, Path(root))
            for namespace in writable:
                withdraw_overruled(client, namespace)
    if any(chore.starts for chore in chores):
        disk.clean_up()


def fetch_role(client: Client, namespace: str) -> str | None:
    """Ask for the user's role, and keep it for when the server is away."""
    role = None
    with suppress(NotFound, Forbidden):
        role = client.context(namespace, budget=0).role
    server_state.note_role(client.url, namespace, role)
    return role


def learn_backlog(url: str) -> Backlog:
    backlog = Spool(url).backlog()
    server_state.note_backlog(url, backlog.waiting, backlog.oldest_seconds, len(backlog.refusals))
    return backlog


@contextmanager
def _noting(doing: str) -> Iterator[None]:
    """One bad log must not hold up the others."""
    try:
        yield
    except Exception as error:
        server_state.record_error(doing, error)


def _understood(stored: list[dict[str, Any]]) -> Iterator[Chore]:
    for each in stored:
        with _noting("capture"):
            yield msgspec.convert(each, Chore)


def _may_write(client: Client, namespace: str) -> bool:
    breaker = Breaker(client.url)
    if not breaker.is_open():
        with _noting("capture"):
            try:
                fetch_role(client, namespace)
            except Unavailable:
                breaker.failed()
                raise
    return server_state.may_write(client.url, namespace) is True


def _project(url: str, chore: Chore, *, has_left: bool) -> Project:
    left_at = datetime.fromtimestamp(chore.at, UTC) if has_left else None
    return Project(url, chore.namespace, Path(chore.root), chore.task, left_at)


def _capture(project: Project, chore: Chore, *, is_latest: bool) -> None:
    if chore.log:
        log = Path(chore.log)
        capture_log(log, project, session=chore.session, final=chore.final)
        # A sub-agent that was interrupted has had no end of its own.
        for each in log.with_suffix("").glob("subagents/agent-*.jsonl") if chore.final else ():
            session = f"{chore.session}/{each.stem.removeprefix('agent-')}"
            capture_log(each, project, session=session, final=True)
    # A reply is read as the end of the log, which has any earlier one already.
    if (chore.prompt or chore.reply) and (is_latest or not chore.log):
        state = Session(chore.session)
        prompt = f"{state.text('given')}\n\n{chore.prompt}".strip()
        choices = Path(state.file("choices"))
        capture_exchange(prompt, chore.reply, project, session=chore.session, choices=choices)


def _replay(client: Client) -> None:
    learn_backlog(client.url)
    replayed = Spool(client.url).replay(client)
    learn_backlog(client.url)
    if replayed.stopped_by:
        raise replayed.stopped_by


def _look_for_stuck_tasks(client: Client, chores: list[Chore]) -> None:
    """The task is read afresh, as the failures may have been sent by another command."""
    if Breaker(client.url).is_open():
        return
    for namespace, name in {(each.namespace, each.task) for each in chores if each.task}:
        task = next(iter(client.tasks(namespace, task=name).items), None)
        told = disk.file_for("stuck", client.url, namespace, name)
        if not task or task.closed or not (todo := task.stuck_on):
            disk.remove(told)
        elif disk.read(told).get("todo") != todo.content:
            for chore in chores:
                if (chore.namespace, chore.task) == (namespace, name):
                    Session(chore.session).leave("stuck", _escalation(task, todo))
            disk.write(told, {"todo": todo.content})


def _escalation(task: Task, todo: Todo) -> str:
    commit = inert(task.good_commit or "not on record")
    return (
        f"Teamlore: the todo “{inert(clip(todo.content, 200))}” has failed {todo.failures} times. "
        f"Stop and escalate to a person. The last good commit is {clip(commit, 64)}."
    )
