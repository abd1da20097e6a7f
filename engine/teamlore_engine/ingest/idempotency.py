"""Idempotency keys: a request that is sent again finds the job of its first sending."""

from dataclasses import dataclass
from typing import Self

from teamlore_core import limits
from teamlore_core.errors import Conflict, Invalid
from teamlore_graph import keys
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.store import jobs
from teamlore_graph.store.jobs import JobRecord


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
