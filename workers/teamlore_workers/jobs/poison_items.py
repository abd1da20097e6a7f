"""Finds the item that kills or hangs a worker, so that no other item or job is blamed for it.

After its worker dies, a job runs its next batch with the process to itself. If the worker dies
again, the job goes through that batch one item at a time. Each such step first commits which item
it is working on, so that the next worker can tell which one killed it.
"""

import faulthandler
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from teamlore_workers.jobs.lease import Lease

# One death may be chance: a deployment, or the system killing the wrong process.
_DEATHS = 2
_SEVERAL = "several"
_STANDARD_ERROR = 2
_SOONEST_SECONDS = 0.001


class PoisonGuard:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._on_trial = lease.job.on_trial
        self._single_steps = lease.job.single_steps

    @property
    def goes_one_by_one(self) -> bool:
        return self._single_steps > 0

    def is_poison(self, name: str) -> bool:
        return self._lease.job.died_on.count(name) >= _DEATHS

    @contextmanager
    def step(self, names: Sequence[str]) -> Iterator[None]:
        """Guard the work on the named items, and give it a deadline."""
        if not (self._on_trial or self.goes_one_by_one):
            with _PROCESS_LOCK.shared(), self._deadline(len(names)):
                yield
            return
        with _PROCESS_LOCK.exclusive(), self._deadline(len(names)):
            self._record_progress(names[0] if len(names) == 1 else _SEVERAL)
            yield
            self._on_trial, self._single_steps = False, max(self._single_steps - 1, 0)
            self._record_progress(None)

    def _deadline(self, items: int) -> AbstractContextManager[None]:
        settings = self._lease.backend.settings
        for_llm = items * settings.llm_seconds if settings.llm_provider else 0
        return _WATCHDOG.within(settings.job_step_seconds + for_llm)

    def _record_progress(self, in_hand: str | None) -> None:
        with self._lease.writing() as (_, job):
            job.in_hand, job.on_trial = in_hand, self._on_trial
            job.single_steps = self._single_steps


class _Watchdog:
    """Ends the process when a step hangs. A thread cannot be stopped, but a worker is restarted.

    faulthandler's timer needs no interpreter lock, so it fires even while native code holds that.
    It first logs each thread's stack. A process has one such timer, set to its earliest deadline.
    """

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


class _SharedLock:
    """A lock that many threads can share, or one can hold exclusively."""

    def __init__(self) -> None:
        self._entry = threading.Lock()
        self._released = threading.Condition()
        self._holders = 0

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._entry, self._released:
            self._holders += 1
        try:
            yield
        finally:
            with self._released:
                self._holders -= 1
                self._released.notify()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self._entry:
            with self._released:
                self._released.wait_for(lambda: not self._holders)
            yield


_PROCESS_LOCK = _SharedLock()
_WATCHDOG = _Watchdog()
