"""One batch of the capture queue: distil it into the spool, send the spool, and tidy up."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from teamlore.agents.hooks import server_state
from teamlore.agents.hooks.session import Session
from teamlore.agents.transcripts import capture
from teamlore.agents.transcripts.unread import unread_work
from teamlore.local import state_files
from teamlore.local.branches import close_merged_tasks
from teamlore.local.breaker import Breaker
from teamlore.local.spool import Backlog, Spool
from teamlore.sdk.client import Client
from teamlore_core.errors import Forbidden, NotFound, Unavailable
from teamlore_core.models.tasks import Task, Todo
from teamlore_core.quoting import inert
from teamlore_core.text import clip

_TIMEOUT_SECONDS = 10


class QueueItem(msgspec.Struct, kw_only=True, frozen=True):
    """What a hook queued. An item with no `log`, `prompt` or `reply` only starts a batch."""

    namespace: str
    root: str
    task: str | None
    session: str
    tool: str = ""
    starts: bool = False
    log: str | None = None
    final: bool = False
    prompt: str = ""
    reply: str = ""
    at: float = 0


def run_batch(url: str, stored: list[dict[str, Any]]) -> None:
    items = _distinct(stored)
    with Client(url, timeout=_TIMEOUT_SECONDS) as client:
        writable = {name for name in {each.namespace for each in items} if _may_write(client, name)}
        allowed = [item for item in items if item.namespace in writable]
        latest = {item.session: item for item in allowed if item.reply or not item.final}
        last_task = {item.session: item.task for item in allowed if item.log}
        for item in allowed:
            with _errors_recorded("capture"):
                has_left = item.task != last_task.get(item.session)
                left_at = datetime.fromtimestamp(item.at, UTC) if has_left else None
                project = capture.Project(url, item.namespace, Path(item.root), item.task, left_at)
                _capture(project, item, is_latest=item == latest.get(item.session))
        with _errors_recorded("replay"):
            _replay(client)
            _escalate_stuck_tasks(client, [item for item in allowed if not item.starts])
            for namespace, root in {(each.namespace, each.root) for each in allowed if each.starts}:
                close_merged_tasks(client, namespace, Path(root))
            for namespace in writable:
                capture.retire_overruled(client, namespace)
    if any(item.starts for item in items):
        state_files.clean_up()


def fetch_role(client: Client, namespace: str) -> str | None:
    """Ask for the user's role, and keep it for when the server is away."""
    role = None
    with suppress(NotFound, Forbidden):
        role = client.context(namespace, budget=0).role
    server_state.record_role(client.url, namespace, role)
    return role


def refresh_backlog(url: str) -> Backlog:
    backlog = Spool(url).backlog()
    server_state.record_backlog(url, backlog.waiting, backlog.oldest_seconds, len(backlog.refusals))
    return backlog


@contextmanager
def _errors_recorded(doing: str) -> Iterator[None]:
    """Record an error and go on, so that one bad log does not hold up the others."""
    try:
        yield
    except Exception as error:
        server_state.record_error(doing, error)


def _distinct(stored: list[dict[str, Any]]) -> list[QueueItem]:
    """Return the items in order of time. Of those that differ only in time, the last is kept."""
    items = {}
    for fields in stored:
        with _errors_recorded("capture"):
            item = msgspec.convert(fields, QueueItem)
            items[msgspec.structs.replace(item, at=0)] = item
    return sorted(items.values(), key=lambda item: item.at)


def _may_write(client: Client, namespace: str) -> bool:
    breaker = Breaker(client.url)
    if not breaker.is_open():
        with _errors_recorded("capture"):
            try:
                fetch_role(client, namespace)
            except Unavailable:
                breaker.failed()
                raise
    return server_state.may_write(client.url, namespace) is True


def _capture(project: capture.Project, item: QueueItem, *, is_latest: bool) -> None:
    if item.log:
        log = Path(item.log)
        capture.capture_log(log, project, session=item.session, final=item.final)
        if item.final:
            server_state.record_unread(item.tool, item.log, unread_work(log))
        # A sub-agent that was interrupted has had no end of its own.
        for each in log.with_suffix("").glob("subagents/agent-*.jsonl") if item.final else ():
            session = f"{item.session}/{each.stem.removeprefix('agent-')}"
            capture.capture_log(each, project, session=session, final=True)
    # Only the latest reply can be missing from a log.
    if (item.prompt or item.reply) and (is_latest or not item.log):
        state = Session(item.session)
        prompt = f"{state.get('given')}\n\n{item.prompt}".strip()
        choices = Path(state.file("choices"))
        capture.capture_exchange(prompt, item.reply, project, session=item.session, choices=choices)


def _replay(client: Client) -> None:
    refresh_backlog(client.url)
    replayed = Spool(client.url).replay(client)
    refresh_backlog(client.url)
    if replayed.stopped_by:
        raise replayed.stopped_by


def _escalate_stuck_tasks(client: Client, items: list[QueueItem]) -> None:
    """Leave a message for the agents whose todo keeps failing, whoever reported the failures."""
    if Breaker(client.url).is_open():
        return
    for namespace, name in {(each.namespace, each.task) for each in items if each.task}:
        task = next(iter(client.tasks(namespace, task=name).items), None)
        marker = state_files.file_for("stuck", client.url, namespace, name)
        if not task or task.closed or not (todo := task.stuck_on):
            state_files.remove(marker)
        elif state_files.read(marker).get("todo") != todo.content:
            for item in items:
                if (item.namespace, item.task) == (namespace, name):
                    Session(item.session).put("stuck", _escalation(task, todo))
            state_files.write(marker, {"todo": todo.content})


def _escalation(task: Task, todo: Todo) -> str:
    commit = inert(task.good_commit or "not on record")
    return (
        f"Teamlore: the todo “{inert(clip(todo.content, 200))}” has failed {todo.failures} times. "
        f"Stop and escalate to a person. The last good commit is {clip(commit, 64)}."
    )
