"""Cancelling and retrying jobs."""

from teamlore_core.errors import Conflict
from teamlore_core.models.jobs import FINISHED_STATES, Job
from teamlore_core.times import now
from teamlore_engine.backend import Backend
from teamlore_graph.access import Caller
from teamlore_graph.store import audit, jobs


def cancel(backend: Backend, caller: Caller, job_id: str) -> Job:
    """Stop the job and drop its waiting input. What it has stored stays."""
    with backend.database.writing(caller.access) as view:
        job = jobs.locked(view, job_id)
        caller.access.require_write(job.space)
        if job.state not in FINISHED_STATES:
            job.end("cancelled")
        elif job.state == "completed" and not job.report.errors:
            raise Conflict("The job has already completed.")
        for error in job.report.errors:
            error.retriable = False
        jobs.update(view, job)
        jobs.drop_items(view, job_id)
        audit.record_in(view, job.space, caller, "job.cancel", job.id)
    return job.reply(caller.access)


def retry(backend: Backend, caller: Caller, job_id: str) -> Job:
    """Run a failed job, or the failed items of a completed one, again."""
    with backend.database.writing(caller.access) as view:
        job = jobs.locked(view, job_id)
        caller.access.require_write(job.space)
        restored = (
            jobs.requeue_failed_items(view, job_id) if job.state in FINISHED_STATES else set()
        )
        if job.state != "failed" and not restored:
            raise Conflict(f"The job is {job.state}, and has nothing to retry.")
        report = job.report
        report.errors = [
            e for e in report.errors if e.index is not None and e.index not in restored
        ]
        report.progress.done -= len(restored)
        report.progress.failed -= len(restored)
        job.attempts = 0
        job.wait_until(now())
        jobs.update(view, job)
        audit.record_in(view, job.space, caller, "job.retry", job.id)
    backend.queue.notify(job.id, job.queue)
    return job.reply(caller.access)
