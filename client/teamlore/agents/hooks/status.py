"""`teamlore status`: whether hooks work in a folder and why not. It also sends the spool."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from teamlore.agents.hooks import server_state
from teamlore.agents.hooks.batch import fetch_role, refresh_backlog
from teamlore.agents.hooks.events import HOOKS
from teamlore.agents.hooks.queue import CaptureQueue
from teamlore.agents.hooks.repository import Repository
from teamlore.local.breaker import OPEN_SECONDS, Breaker
from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid, TeamloreError

_TIMEOUT_SECONDS = 5


class Status(Struct, kw_only=True):
    """`problems` is empty if hooks here both inject and capture."""

    problems: list[str] = []
    url: str | None = None
    user: str | None = None
    token_expires_at: datetime | None = None
    namespace: str | None = None
    task: str | None = None
    role: str | None = None
    breaker_open: bool = False
    queued: int = 0
    replayed: int = 0
    waiting: int = 0
    refusals: list[str] = []
    spool_folder: str | None = None
    last_error: dict[str, Any] | None = None


def hook_status(folder: str, namespace: str | None) -> Status:
    status = Status(namespace=namespace, last_error=server_state.last_error())
    _check_folder(folder, status)
    try:
        with Client(timeout=_TIMEOUT_SECONDS) as client:
            status.url = client.url
            _check_server(client, status)
    except TeamloreError as error:
        status.problems.append(str(error))
    if status.url:
        _check_spool(status.url, status)
    status.problems += [
        f"The last log of {tool}, {unread['log']}, {unread['fault']}, so notes may have been "
        "missed. The tool may be newer than this release of Teamlore."
        for tool in HOOKS
        if (unread := server_state.last_unread(tool))
    ]
    return status


def _check_folder(folder: str, status: Status) -> None:
    try:
        repository = Repository(folder)
    except Invalid as error:
        status.problems.append(str(error))
        return
    status.namespace, status.task = status.namespace or repository.namespace, repository.task
    if not status.namespace:
        status.problems.append(
            "This folder is in no git repository with a remote or a commit, so hooks do nothing "
            "here. `teamlore init NAME` gives it a namespace."
        )
    elif not repository.root:
        status.problems.append("This folder is in no repository, so hooks capture nothing here.")
    elif repository.is_overridden:
        status.problems.append(
            f"TEAMLORE_NAMESPACE is {repository.namespace}, but this repository's namespace is "
            f"{repository.own_namespace}, so hooks capture nothing here. Unset the variable, or "
            f"run `teamlore init {repository.namespace}` if this repository belongs there."
        )


def _check_server(client: Client, status: Status) -> None:
    health = client.health()
    Breaker(client.url).succeeded()
    status.user, status.token_expires_at = health.user.name, health.token_expires_at
    if server_state.expires_soon(health.token_expires_at.isoformat()):
        status.problems.append(f"The token expires on {health.token_expires_at:%Y-%m-%d}.")
    if status.namespace:
        status.role = fetch_role(client, status.namespace)
        if status.role is None:
            status.problems.append(
                f"The namespace {status.namespace} does not exist, or you have no role in it. "
                "Run `teamlore init`, or ask its admin for a role."
            )
        elif status.role == "reader":
            status.problems.append(f"You only read {status.namespace}, so hooks capture nothing.")
    replayed = Spool(client.url).replay(client, insist=True)
    status.replayed = len(replayed.replies)
    if replayed.stopped_by:
        raise replayed.stopped_by


def _check_spool(url: str, status: Status) -> None:
    backlog = refresh_backlog(url)
    status.waiting, status.refusals = backlog.waiting, backlog.refusals
    status.spool_folder, status.queued = str(backlog.folder), len(CaptureQueue(url).files())
    status.breaker_open = Breaker(url).is_open()
    if status.breaker_open:
        status.problems.append(f"After repeated failures, hooks ask only every {OPEN_SECONDS} s.")
    status.problems += [
        f"A capture was refused: {reason} To give it up, delete its .refused file in "
        f"{backlog.folder}."
        for reason in dict.fromkeys(backlog.refusals)
    ]
