"""Makes, lists, cancels and retries jobs. A request that is sent again finds its first job."""

from dataclasses import dataclass
from typing import Self

from teamlore_core import limits
from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models import Page, Paging
from teamlore_core.models.jobs import FINISHED_STATES, Job, JobState, Source
from teamlore_core.models.memories import Kind
from teamlore_core.times import SECOND, now
from teamlore_engine.backend import Backend
from teamlore_engine.ingest.replies import job_replies, job_reply
from teamlore_engine.pipeline.drafts import Submission
from teamlore_graph import keys
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.database import View
from teamlore_graph.store import audit, jobs, sources
from teamlore_graph.store.jobs import JobRecord


def new_job(
    backend: Backend, submission: Submission, kind: Kind, space: str, queue: str
) -> JobRecord:
    return JobRecord(
        id=submission.job_id,
        space=space,
        user_id=submission.user_id,
        user_name=submission.user_name,
        kind=kind,
        source=submission.source,
        queue=queue,
        created_at=submission.at,
        due_at=lease_end(backend),
    )


def lease_end(backend: Backend) -> int:
    """Return when a job that is queued or claimed now is queued again, unless it is renewed."""
    return now() + int(backend.settings.job_lease_seconds * SECOND)


def show_job(backend: Backend, caller: Caller, job_id: str) -> Job:
    view = backend.database.view(caller.access)
    return job_reply(view, jobs.get(view, job_id))


def list_jobs(
    backend: Backend,
    caller: Caller,
    namespace: str,
    state: JobState | None,
    paging: Paging,
    empty: bool = True,
) -> Page[Job]:
    """Newest first. `empty=false` leaves out those that completed with nothing to report."""
    spaces = caller.spaces(caller.namespace(namespace))
    view = backend.database.view(caller.access)
    page = jobs.newest(view, spaces, state, *paging, empty=empty)
    return Page(job_replies(view, page.items), page.next)


def list_sources(backend: Backend, caller: Caller, namespace: str, paging: Paging) -> Page[Source]:
    """The sources that were imported with a manifest or a revision."""
    view = backend.database.view(caller.access)
    stored = sources.of_spaces(view, caller.spaces(caller.namespace(namespace)))
    found = [
        Source(kind=each.kind, name=each.name, commit=each.commit, is_whole=bool(each.manifest_at))
        for each in stored
    ]
    return page_by_name(found, *paging, lambda each: f"{each.kind} {each.name}")


def cancel_job(backend: Backend, caller: Caller, job_id: str) -> Job:
    """Stop a job and drop its input, also what it holds for a retry. What it has stored stays."""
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
        return job_reply(view, job)


def retry_job(backend: Backend, caller: Caller, job_id: str) -> Job:
    """Run a failed job, or the failed items of a completed one, again."""
    with backend.database.writing(caller.access) as view:
        job = jobs.locked(view, job_id)
        caller.access.require_write(job.space)
        if "retry" not in job_reply(view, job).actions:
            raise Conflict(f"The job is {job.state}, and has nothing to retry.")
        restored = jobs.requeue_failed_items(view, job_id)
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
    return job_reply(backend.database.view(caller.access), job)


@dataclass(frozen=True)
class Idempotency:
    """The job id that a key stands for, and a digest of its request, or None without a key."""

    job_id: str
    digest: str | None = None

    @classmethod
    def of(cls, caller: Caller, key: str | None, redacted_request: object) -> Self:
        if key is None:
            return cls(keys.new_id())
        if not 0 < len(key) <= limits.KEY_CHARS:
            raise Invalid(f"An Idempotency-Key takes 1 to {limits.KEY_CHARS} characters.")
        return cls(keys.derived_key(caller.user.id, key), keys.derived_key(redacted_request))

    def earlier_job(self, view: View) -> JobRecord | None:
        """Return the first sending's job. Hold the lock that creating the job would hold."""
        job = jobs.find(view, self.job_id) if self.digest else None
        if job and job.request_digest != self.digest:
            raise Conflict("That Idempotency-Key was used for another request.")
        return job
