from typing import Annotated

from litestar import Router, get, post
from litestar.params import FromPath, JSONBody, QueryParameter

from teamlore_api.routing import (
    DEFAULT_LIMIT,
    IdempotencyKey,
    Limit,
    Maybe,
    Name,
    WithBackend,
    WithCaller,
)
from teamlore_core.models import Page
from teamlore_core.models.jobs import IngestRequest, Job, JobState, Receipt, Source
from teamlore_engine.ingest import intake, jobs
from teamlore_engine.memories import read


@post("/ingest", status_code=202, sync_to_thread=True)
def ingest(
    backend: WithBackend,
    caller: WithCaller,
    data: JSONBody[IngestRequest],
    key: IdempotencyKey = None,
) -> Receipt:
    """Store a batch durably and queue it."""
    return intake.submit(backend, caller, data, key)


@get("/sources", sync_to_thread=True)
def list_sources(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Source]:
    """The sources that were imported with a manifest or a revision."""
    return read.list_sources(backend.database, caller, namespace, cursor, limit)


@get("/jobs", sync_to_thread=True)
def list_jobs(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    job_state: Annotated[JobState | None, QueryParameter(name="state")] = None,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Job]:
    """Newest first."""
    return read.list_jobs(backend.database, caller, namespace, job_state, cursor, limit)


@get("/jobs/{id:str}", sync_to_thread=True)
def show_job(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Job:
    return read.show_job(backend.database, caller, id)


@post("/jobs/{id:str}/cancel", status_code=200, sync_to_thread=True)
def cancel_job(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Job:
    """Stop a job and drop its waiting input. What it has stored stays."""
    return jobs.cancel(backend, caller, id)


@post("/jobs/{id:str}/retry", status_code=200, sync_to_thread=True)
def retry_job(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Job:
    """Run a failed job, or the failed items of a completed one, again."""
    return jobs.retry(backend, caller, id)


router = Router(
    "/v1",
    route_handlers=[ingest, list_sources, list_jobs, show_job, cancel_job, retry_job],
    tags=["Jobs"],
)
