"""Ends a worker whose step hangs. A thread cannot be stopped, but a death is recovered from.

faulthandler's timer needs no interpreter lock, so it fires even when native code holds that. It
first writes each thread's stack, without any values, to standard error.
"""

import faulthandler
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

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
