"""Finds the item that kills or hangs a worker, so that no other item or job is blamed for it.

After its worker's death, a job takes its next step with the process to itself. If the worker dies
again, the job goes through that batch in the same way, one item at a time. Each such step first
commits what it has in hand, which is what the sweeper finds after a death.
"""

import faulthandler
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from teamlore_workers.jobs.lease import Lease

_STANDARD_ERROR = 2
_SOONEST_SECONDS = 0.001


class Deadlines:
    """A process has one such timer, which is kept at the earliest deadline of its threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._deadlines: list[float] = []

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        deadline = time.monotonic() + seconds
        with self._lock:
            self._deadlines.append(deadline)
            self._set_timer()
        try:
            yield
        finally:
            with self._lock:
                self._deadlines.remove(deadline)
                self._set_timer()

    def _set_timer(self) -> None:
        if self._deadlines:
            left = max(min(self._deadlines) - time.monotonic(), _SOONEST_SECONDS)
            faulthandler.dump_traceback_later(left, file=_STANDARD_ERROR, exit=True)
        else:
            faulthandler.cancel_dump_traceback_later()


# One death may be chance: a deployment, or the system killing the wrong process.
_DEATHS = 2
_SEVERAL = "several"


class _Turns:
    """Lets threads work side by side, or one of them alone."""

    def __init__(self) -> None:
        self._door = threading.Lock()
        self._left = threading.Condition()
        self._inside = 0

    @contextmanager
    def together(self) -> Iterator[None]:
        with self._door, self._left:
            self._inside += 1
        try:
            yield
        finally:
            with self._left:
                self._inside -= 1
                self._left.notify()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            with self._left:
                self._left.wait_for(lambda: not self._inside)
            yield


_THIS_PROCESS = _Turns()
_DEADLINES = Deadlines()


class PoisonGuard:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._on_trial = lease.job.on_trial
        self._single_steps = lease.job.single_steps

    @property
    def goes_one_by_one(self) -> bool:
        return self._single_steps > 0

    def is_deadly(self, name: str) -> bool:
        return self._lease.job.died_on.count(name) >= _DEATHS

    @contextmanager
    def step(self, names: Sequence[str]) -> Iterator[None]:
        """Surround the work on the named items."""
        if not (self._on_trial or self.goes_one_by_one):
            with _THIS_PROCESS.together(), self._in_time(len(names)):
                yield
            return
        with _THIS_PROCESS.alone(), self._in_time(len(names)):
            self._note(names[0] if len(names) == 1 else _SEVERAL)
            yield
            self._on_trial, self._single_steps = False, max(self._single_steps - 1, 0)
            self._note(None)

    def _in_time(self, items: int) -> AbstractContextManager[None]:
        settings = self._lease.backend.settings
        for_llm = items * settings.llm_seconds if settings.llm_provider else 0
        return _DEADLINES.within(settings.job_step_seconds + for_llm)

    def _note(self, in_hand: str | None) -> None:
        with self._lease.writing() as (_, job):
            job.in_hand, job.on_trial = in_hand, self._on_trial
            job.single_steps = self._single_steps
