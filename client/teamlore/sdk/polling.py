"""Waiting for a job, for the blocking and the async client alike."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from teamlore_core.errors import Unavailable
from teamlore_core.models.jobs import FINISHED_STATES, Job

_LONGEST_POLL_SECONDS = 0.5


class Polling:
    def __init__(
        self, timeout: float | None, patience: float, on_progress: Callable[[Job], object] | None
    ) -> None:
        self._timeout, self._patience, self._on_progress = timeout, patience, on_progress
        self._started = self._heard_at = time.monotonic()
        self._job: Job | None = None

    def is_finished(self, job: Job) -> bool:
        self._job, self._heard_at = job, time.monotonic()
        if job.state not in FINISHED_STATES and self._on_progress:
            self._on_progress(job)
        return job.state in FINISHED_STATES

    @contextmanager
    def through_outages(self) -> Iterator[None]:
        """A job goes on while the API restarts, so wait for a server that has answered."""
        try:
            yield
        except Unavailable:
            if self._job is None or time.monotonic() - self._heard_at > self._patience:
                raise

    def pause(self) -> float:
        """Return how long to sleep: briefly at first, as most jobs are short."""
        waited = time.monotonic() - self._started
        if self._job and self._timeout is not None and waited >= self._timeout:
            raise TimeoutError(f"The job {self._job.id} is still {self._job.state}.")
        return min(0.02 + waited / 10, _LONGEST_POLL_SECONDS)
