"""The server's state, for the metrics and for a health report that says what to mend."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from teamlore_core import __version__
from teamlore_core.errors import Unavailable
from teamlore_core.models.accounts import Health
from teamlore_core.text import counted
from teamlore_core.times import SECOND, now, to_datetime
from teamlore_engine.archives import backups
from teamlore_engine.backend import Backend
from teamlore_engine.queue import BULK, INTERACTIVE, count_workers
from teamlore_graph.access import Caller
from teamlore_graph.archives import schedule
from teamlore_graph.store import jobs, vector_index

QUEUES = (INTERACTIVE, BULK)
# A save is linked within seconds. An import may rightly take hours.
_STUCK_SECONDS = 300
_MINUTE = 60


@dataclass(frozen=True)
class ServerStatus:
    """The mappings are keyed by queue. `workers` is None if Redis does not answer."""

    unfinished: Mapping[str, int]
    oldest_seconds: Mapping[str, float]
    workers: Mapping[str, int] | None
    failed_jobs: int
    # In this process, in the last minute.
    refused_requests: int
    backed_up_at: int | None
    backup_error: str | None
    disk_error: str | None


def show_health(backend: Backend, caller: Caller) -> Health:
    """Who you are, and how the server is doing."""
    status = server_status(backend)
    problems = list(problems_in(status, is_admin=caller.user.admin))
    index = backend.models.current.index
    if not index.complete:
        problems.append("A reindex is under way, so recall goes by keywords only.")
    return Health(
        status="degraded" if problems else "ok",
        version=__version__,
        user=caller.user,
        token_expires_at=to_datetime(caller.token_expires_at),
        embedding_model=index.model,
        problems=problems,
        warnings=[*(warnings_of(backend) if caller.user.admin else ()), *_load_of(status)],
    )


def require_ready(backend: Backend) -> None:
    """Raise Unavailable unless Neo4j answers, which is all that saves and recall need."""
    vector_index.current(backend.database.unscoped)


def server_status(backend: Backend) -> ServerStatus:
    view = backend.database.unscoped
    backlog, failed = jobs.backlog(view), jobs.failed_count(view)
    backed_up_at, backup_error = schedule.latest(view)
    minute_ago = time.monotonic() - _MINUTE
    return ServerStatus(
        unfinished={queue: each.unfinished for queue, each in backlog.items()},
        oldest_seconds={
            queue: (now() - each.oldest_created_at) / SECOND for queue, each in backlog.items()
        },
        workers=count_workers(backend.settings, QUEUES),
        failed_jobs=failed,
        refused_requests=sum(at > minute_ago for at in backend.refusals.copy()),
        backed_up_at=backed_up_at,
        backup_error=backup_error,
        disk_error=_disk_error(backend),
    )


def warnings_of(backend: Backend) -> Iterator[str]:
    view = backend.database.unscoped
    no_backup = backups.warning(view, backend.settings)
    upcoming = vector_index.upcoming(view)
    if upcoming:
        yield f"The store is moving to {upcoming.model}. `teamlore reindex` shows how far it is."
    if no_backup:
        yield no_backup
    if not backend.database.is_disk_watched:
        yield (
            "Neo4j's disk is not watched, so writes go on until it is full and Neo4j stops. Mount "
            "its data folder read-only at the path that Neo4j uses, or watch that disk yourself."
        )


def problems_in(status: ServerStatus, *, is_admin: bool) -> Iterator[str]:
    if status.disk_error:
        yield status.disk_error
    if status.workers is None:
        yield "Redis is not answering, so jobs wait. Start it, or check TEAMLORE_REDIS_URL."
    elif unserved := [queue for queue, count in status.workers.items() if not count]:
        for queue in unserved:
            yield (
                f"No worker serves the {queue} queue, so its jobs wait. "
                f"See its log, or start one with `teamlore worker --queue {queue}`."
            )
    elif (waited := status.oldest_seconds.get(INTERACTIVE, 0)) > _STUCK_SECONDS:
        yield (
            f"A save has waited {waited / 60:.0f} minutes for its links. "
            "See the interactive worker's log, and keep imports off that worker."
        )
    if status.backup_error and is_admin:
        yield f"The last scheduled backup failed. {status.backup_error} Check TEAMLORE_BACKUP_DIR."


def _load_of(status: ServerStatus) -> Iterator[str]:
    if status.refused_requests:
        yield (
            f"The API refused {counted(status.refused_requests, 'request')} in the last minute, "
            "from users who had too many under way. Its log names them."
        )
    for queue, seconds in status.oldest_seconds.items():
        if queue in QUEUES and seconds > _MINUTE:
            yield (
                f"The {queue} queue has {counted(status.unfinished[queue], 'job')} waiting or "
                f"running, the oldest for {counted(int(seconds / _MINUTE), 'minute')}."
            )


def _disk_error(backend: Backend) -> str | None:
    try:
        backend.database.require_room()
    except Unavailable as error:
        return str(error)
    return None
