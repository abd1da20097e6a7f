"""Routes that import items in bulk, and follow the jobs that do it."""

from typing import Annotated

from litestar.params import FromPath, JSONBody, QueryParameter

from teamlore_api.routing import IdempotencyKey, Name, Routes, WithBackend, WithCaller, WithPaging
from teamlore_core.models import Page
from teamlore_core.models.jobs import IngestRequest, Job, JobState, Receipt, Source
from teamlore_engine.ingest import intake, jobs

routes = Routes("Jobs")


@routes.post("/v1/ingest", status_code=202)
def ingest(
    backend: WithBackend,
    caller: WithCaller,
    data: JSONBody[IngestRequest],
    key: IdempotencyKey = None,
) -> Receipt:
    """Store a batch durably and queue it."""
    return intake.submit(backend, caller, data, key)


@routes.get("/v1/sources")
def list_sources(
    backend: WithBackend, caller: WithCaller, namespace: Name, paging: WithPaging
) -> Page[Source]:
    """The sources that were imported with a manifest or a revision."""
    return jobs.list_sources(backend, caller, namespace, paging)


@routes.get("/v1/jobs")
def list_jobs(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    job_state: Annotated[JobState | None, QueryParameter(name="state")] = None,
    *,
    paging: WithPaging,
) -> Page[Job]:
    """Newest first."""
    return jobs.list_jobs(backend, caller, namespace, job_state, paging)


@routes.get("/v1/jobs/{id:str}")
def show_job(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Job:
    return jobs.show_job(backend, caller, id)


@routes.post("/v1/jobs/{id:str}/cancel", status_code=200)
def cancel_job(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Job:
    """Stop a job and drop its waiting input. What it has stored stays."""
    return jobs.cancel(backend, caller, id)


@routes.post("/v1/jobs/{id:str}/retry", status_code=200)
def retry_job(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Job:
    """Run a failed job, or the failed items of a completed one, again."""
    return jobs.retry(backend, caller, id)
