"""The Celery worker, and the periodic tasks that run beside it."""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from threading import Event, Thread

from celery import signals

from teamlore_core.errors import Unavailable
from teamlore_core.times import DAY, now
from teamlore_engine import reindex
from teamlore_engine.archives import backups
from teamlore_engine.backend import Backend
from teamlore_engine.ingest.jobs import lease_end
from teamlore_engine.memories import promotion, relations
from teamlore_engine.queue import BULK, RUN_JOB
from teamlore_graph.store import jobs, users
from teamlore_graph.store.namespaces import purge_deleted
from teamlore_workers.jobs.runner import BATCH, run_next
from teamlore_workers.jobs.turns import Turns

_SWEEP_SECONDS = 1.0
_PURGE_SECONDS = 60.0
_BACKUP_SECONDS = 5.0
# A server without a network tries this often to download a new default model.
_NEW_MODEL_SECONDS = 3600.0
# Even a rare task first runs this soon after the start.
_FIRST_RUN_SECONDS = 5.0
# After an outage, workers that are alive get this long to renew or hand back their leases.
_GRACE_SECONDS = 2.0
_PRUNED_AT_ONCE = 1000

# A long task yields after each batch, so that the worker can stop in between.
_PeriodicTask = Callable[[Backend], Iterator[object] | None]

_log = logging.getLogger(__name__)


def run_worker(backend: Backend, queues: Sequence[str]) -> None:
    """Work on the queues until SIGTERM. A running job is then handed back after its batch."""
    stopping, turns = Event(), Turns()
    celery = backend.queue.celery

    def run(job_id: str) -> None:
        run_next(backend, job_id, stopping, turns)

    celery.task(name=RUN_JOB)(run)
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Celery leaves logging alone.
    tasks: dict[_PeriodicTask, float] = {_requeue_overdue: _SWEEP_SECONDS}
    if BULK in queues:
        tasks |= {
            reindex.move_to_default: _NEW_MODEL_SECONDS,
            reindex.run_batches: _SWEEP_SECONDS,
            relations.supersede_due: _SWEEP_SECONDS,
            _purge: _PURGE_SECONDS,
            prune_history: _PURGE_SECONDS,
            backups.take_if_due: _BACKUP_SECONDS,
        }
    for task, period in tasks.items():
        Thread(target=_repeat, args=(task, period, backend, stopping), daemon=True).start()
    # Two imports at once, so that one is embedded while Neo4j stores or links the other.
    celery.Worker(
        hostname=f"{'+'.join(queues)}-{os.getpid()}@{socket.gethostname()}",
        queues=list(queues),
        pool="threads",
        concurrency=2 if BULK in queues else 1,
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def _repeat(task: _PeriodicTask, seconds: float, backend: Backend, stopping: Event) -> None:
    is_waiting, pause = False, min(seconds, _FIRST_RUN_SECONDS)
    while not stopping.wait(pause):
        try:
            for _ in task(backend) or ():
                if stopping.is_set():
                    return
            is_waiting, pause = False, seconds
        except Unavailable as error:
            if not is_waiting:
                _log.warning("%s waits: %s", task.__name__, error)
            is_waiting = True
        except Exception:
            _log.exception("%s failed", task.__name__)
            pause = max(seconds, _PURGE_SECONDS)


def _requeue_overdue(backend: Backend) -> None:
    """Queue the jobs that are due, or whose lease ran out. Neo4j gives each to one worker."""
    if backend.database.outages.seconds_since_last() < _GRACE_SECONDS or not backend.queue.is_up():
        return
    backend.database.require_room()
    overdue = jobs.take_overdue(backend.database.unscoped, lease_end(backend), single_steps=BATCH)
    for job_id, queue in overdue:
        backend.queue.notify(job_id, queue)


def prune_history(backend: Backend) -> Iterator[None]:
    """Delete the records of old jobs."""
    before = now() - int(backend.settings.job_history_days * DAY)
    while jobs.prune(backend.database.unscoped, before, _PRUNED_AT_ONCE):
        yield


def _purge(backend: Backend) -> None:
    purge_deleted(backend.database)
    promotion.expire(backend)
    users.drop_expired_sign_ins(backend.database.unscoped)
