"""A worker's lease on a job. If the worker dies, the lease runs out and another takes over."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from teamlore_core.errors import NotFound, Unavailable
from teamlore_core.times import SECOND, now
from teamlore_engine.backend import Backend
from teamlore_engine.heartbeat import repeating
from teamlore_engine.ingest.jobs import lease_end
from teamlore_engine.pipeline.drafts import Submission
from teamlore_graph import keys
from teamlore_graph.access import Access
from teamlore_graph.database import View
from teamlore_graph.store import jobs, namespaces
from teamlore_graph.store.jobs import JobRecord

_log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The job was cancelled, deleted with its namespace, or taken over."""


class Lease:
    def __init__(self, backend: Backend, job: JobRecord) -> None:
        self.backend = backend
        self.job = job
        # The heartbeat sets this, so that a long step can stop early.
        self.is_lost = False
        self.submission = Submission(
            keys.namespace_id_of(job.space),
            job.user_id,
            job.user_name,
            job.source,
            job.id,
            job.created_at,
            job.side_branch,
        )

    @classmethod
    def take(cls, backend: Backend, job_id: str) -> "Lease | None":
        job = jobs.claim(backend.database.unscoped, job_id, keys.new_id(), lease_end(backend))
        return cls(backend, job) if job else None

    @cached_property
    def view(self) -> View:
        """The sender's view. A job that was accepted is finished even if they lose their role."""
        database, namespace_id = self.backend.database, self.submission.namespace_id
        own = (namespace_id, keys.private_space(namespace_id, self.job.user_id))
        sender = namespaces.account_of(database.unscoped, self.job.user_id).access
        return database.view(Access({**dict.fromkeys(own, ""), **sender.readable}, frozenset(own)))

    def kept_alive(self) -> AbstractContextManager[None]:
        return repeating(self._renew, self.backend.settings.job_lease_seconds / 4)

    @contextmanager
    def writing(self, *spaces: str) -> Iterator[tuple[View, JobRecord]]:
        """Open a transaction that commits work together with the changes to the job's record."""
        try:
            with self.backend.database.writing(self.view.access, *spaces) as view:
                job = jobs.locked(view, self.job.id)
                if job.lease != self.job.lease:
                    raise LeaseLost
                yield view, job
                if job.lease:  # Renew here, as this transaction's lock has blocked the heartbeat.
                    job.due_at = lease_end(self.backend)
                jobs.update(view, job)
        except NotFound as error:
            raise LeaseLost from error

    def release(self, pause_seconds: float = 0, reason: str | None = None) -> None:
        """Hand the job back, without using up one of its attempts."""
        due_at = now() + int(pause_seconds * SECOND)
        jobs.release(
            self.backend.database.unscoped, self.job.id, self.job.lease or "", due_at, reason
        )

    def give_way(self) -> None:
        """Put the job back in line, as if it had just been sent."""
        self.release(self.backend.settings.job_lease_seconds)
        self.backend.queue.notify(self.job.id, self.job.queue)

    def _renew(self) -> None:
        view, until = self.backend.database.unscoped, lease_end(self.backend)
        try:
            self.is_lost = not jobs.renew(view, self.job.id, self.job.lease or "", until)
        except Unavailable as error:
            _log.warning("The lease on job %s was not renewed: %s", self.job.id, error)
