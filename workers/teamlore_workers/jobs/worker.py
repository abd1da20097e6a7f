"""The Celery worker, and the sweeper that runs beside it."""

import logging
import os
import socket
import threading
from collections.abc import Sequence

from celery import signals

from teamlore_core.errors import Unavailable
from teamlore_core.times import SECOND, now
from teamlore_graph.access import Access
from teamlore_graph.store import jobs
from teamlore_graph.store.purging import purge_deleted
from teamlore_workers.backend import Backend
from teamlore_workers.jobs.queue import BULK, RUN_JOB
from teamlore_workers.jobs.runner import run_job

_SWEEP_SECONDS = 1.0
_SWEEPS_PER_PURGE = 60

_log = logging.getLogger(__name__)


def run_worker(backend: Backend, queues: Sequence[str]) -> None:
    """Work on the queues until SIGTERM, which hands a job in hand back after its batch."""
    stopping = threading.Event()
    celery = backend.queue.celery

    def run(job_id: str) -> None:
        run_job(backend, job_id, stopping)

    celery.task(name=RUN_JOB)(run)
    signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Keeps our own.
    sweeper = threading.Thread(target=_sweep, args=(backend, BULK in queues, stopping), daemon=True)
    sweeper.start()
    # One job at a time, without forking: the model already uses every core.
    celery.Worker(
        hostname=f"{'+'.join(queues)}-{os.getpid()}@{socket.gethostname()}",
        queues=list(queues),
        pool="solo",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def _sweep(backend: Backend, purges: bool, stopping: threading.Event) -> None:
    """Queue overdue jobs again. Every worker does, and Neo4j gives each job to one of them."""
    sweeps = 0
    while not stopping.wait(_SWEEP_SECONDS):
        try:
            again_at = now() + int(backend.settings.job_lease_seconds * SECOND)
            with backend.database.view(Access.nothing()) as view:
                overdue = jobs.take_overdue(view, again_at) if backend.queue.is_up() else []
            for job_id, queue in overdue:
                backend.queue.notify(job_id, queue)
            sweeps += 1
            if purges and sweeps % _SWEEPS_PER_PURGE == 0:
                purge_deleted(backend.database)
        except Unavailable as error:
            _log.warning("Sweep skipped: %s", error)
        except Exception:
            _log.exception("Sweep failed")
