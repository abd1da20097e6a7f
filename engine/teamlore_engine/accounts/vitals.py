"""How the server's parts stand, for the metrics and the health report."""

from collections.abc import Mapping
from dataclasses import dataclass

from teamlore_core.errors import Unavailable
from teamlore_core.times import SECOND, now
from teamlore_engine.archives import backups
from teamlore_engine.backend import Backend
from teamlore_engine.queue import BULK, INTERACTIVE, count_workers
from teamlore_graph.access import Access
from teamlore_graph.store import jobs

QUEUES = (INTERACTIVE, BULK)


@dataclass(frozen=True)
class Vitals:
    """The mappings go by queue. `workers` is None while Redis is away."""

    unfinished: Mapping[str, int]
    oldest_seconds: Mapping[str, float]
    workers: Mapping[str, int] | None
    failed_jobs: int
    backed_up_at: int | None
    backup_error: str | None
    disk_error: str | None


def take_vitals(backend: Backend) -> Vitals:
    with backend.database.view(Access.nothing()) as view:
        backlog, failed = jobs.backlog(view), jobs.failed_count(view)
        backed_up_at, backup_error = backups.latest(view)
    return Vitals(
        unfinished={queue: each.unfinished for queue, each in backlog.items()},
        oldest_seconds={
            queue: (now() - each.oldest_created_at) / SECOND for queue, each in backlog.items()
        },
        workers=count_workers(backend.settings, QUEUES),
        failed_jobs=failed,
        backed_up_at=backed_up_at,
        backup_error=backup_error,
        disk_error=_disk_error(backend),
    )


def _disk_error(backend: Backend) -> str | None:
    try:
        backend.database.require_room()
    except Unavailable as error:
        return str(error)
    return None
