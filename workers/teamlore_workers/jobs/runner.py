"""Runs one attempt at a job, and records how it ended."""

import logging
from collections.abc import Sequence
from threading import Event

from teamlore_core.errors import Unavailable
from teamlore_core.models.jobs import ItemError
from teamlore_core.times import SECOND, now
from teamlore_engine.backend import Backend
from teamlore_graph.outages import Outage
from teamlore_workers.jobs.lease import Lease, LeaseLost
from teamlore_workers.jobs.stages import Stages, describe

RETRIES = 3
_RELEASE_SECONDS = 0.25

_log = logging.getLogger(__name__)


def run_job(backend: Backend, job_id: str, stopping: Event) -> None:
    """Safe to call any number of times for one job, from any number of workers."""
    try:
        if lease := Lease.take(backend, job_id):
            with lease.kept_alive():
                try:
                    _attempt(lease, stopping)
                except Outage as outage:
                    _sit_out(lease, outage, stopping)
    except LeaseLost:
        _log.info("Job %s was cancelled or taken over", job_id)
    except Unavailable as error:
        _log.warning("Job %s resumes when its lease runs out: %s", job_id, error)


def _attempt(lease: Lease, stopping: Event) -> None:
    stages = Stages(lease)
    try:
        for _ in stages.run():
            if stopping.is_set():
                lease.release()
                return
    except (LeaseLost, Outage):
        raise
    except Exception as error:
        _log.exception("An attempt at job %s failed", lease.job.id)
        _fail(lease, describe(error))
        return
    if unlinked := list(stages.unlinked.values()):
        _fail(lease, f"Stored, but not linked: {unlinked[0].error}", unlinked)
    else:
        _finish(lease)


def _finish(lease: Lease) -> None:
    with lease.writing() as (_, job):
        progress = job.report.progress
        if 0 < progress.total == progress.failed:
            job.end("failed", f"No item could be stored: {job.report.errors[0].error}")
        else:
            job.end("completed")


def _fail(lease: Lease, reason: str, errors: Sequence[ItemError] = ()) -> None:
    with lease.writing() as (_, job):
        if job.attempts > RETRIES:
            job.report.errors += errors
            job.end("failed", reason)
        else:
            pause = lease.backend.settings.job_retry_seconds * 2 ** (job.attempts - 1)
            job.wait_until(now() + int(pause * SECOND), reason)


def _sit_out(lease: Lease, outage: Outage, stopping: Event) -> None:
    """Hand the job back once Neo4j answers, or the outage would look like this worker's death."""
    _log.warning("Job %s waits: %s", lease.job.id, outage)
    while True:
        try:
            lease.release(lease.backend.settings.job_retry_seconds, str(outage))
            return
        except Outage:
            if stopping.wait(_RELEASE_SECONDS):
                raise
