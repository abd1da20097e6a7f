"""Bulk input and its jobs."""

from collections.abc import Mapping, Sequence
from typing import Any

from teamlore.sdk.transport import Call, path
from teamlore_core.models import Page
from teamlore_core.models.jobs import Job, JobState, Receipt, Source
from teamlore_core.models.memories import Kind


class Ingested(Receipt, kw_only=True):
    """`earlier` are the completed jobs of the parts before the last, with their item errors."""

    earlier: list[Job] = []  # noqa: RUF012


def ingest(
    namespace: str,
    kind: Kind,
    items: Sequence[Mapping[str, Any]],
    *,
    source: str | None = None,
    manifest: Sequence[str] | None = None,
    manifest_follows: bool = False,
    revision: Mapping[str, Any] | None = None,
    warnings: Sequence[str] = (),
    idempotency_key: str | None = None,
) -> Call[Ingested]:
    """Submit items as a job. A `manifest` removes the source's items that it leaves out.

    What is too much for one job goes as several, and the call waits for all but the last.
    `warnings`, such as of files that were left out, are shown with the job.
    """
    body = {"namespace": namespace, "kind": kind, "items": items, "revision": revision}
    origin = {"source": source, "manifest": manifest, "manifest_follows": manifest_follows or None}
    fields = {**body, **origin, "warnings": warnings or None}
    return Call("POST", "/v1/ingest", Ingested, fields, idempotency_key)


def sources(
    namespace: str, *, cursor: str | None = None, limit: int | None = None
) -> Call[Page[Source]]:
    """List the imported sources, each with the commit that it has reached."""
    return Call("GET", "/v1/sources", Page[Source], locals())


def job(job_id: str) -> Call[Job]:
    """Get a job's state, progress and errors."""
    return Call("GET", path("jobs", job_id), Job)


def jobs(
    namespace: str,
    *,
    state: JobState | None = None,
    empty: bool | None = None,
    cursor: str | None = None,
    limit: int | None = None,
) -> Call[Page[Job]]:
    """List jobs, newest first. `empty=False` leaves out those with nothing to report."""
    return Call("GET", "/v1/jobs", Page[Job], locals())


def cancel_job(job_id: str) -> Call[Job]:
    """Stop a job, or drop the failed items of one that has ended. What it has stored stays."""
    return Call("POST", path("jobs", job_id) + "/cancel", Job)


def retry_job(job_id: str) -> Call[Job]:
    """Run a failed job, or the failed items of a completed one, again."""
    return Call("POST", path("jobs", job_id) + "/retry", Job)
