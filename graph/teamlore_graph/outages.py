"""Notices that Neo4j is down, so that each request need not wait for its own timeout."""

import math
import threading
import time
from collections.abc import Callable

from teamlore_core.errors import Unavailable

_PROBE_SECONDS = 0.25


class Outage(Unavailable):
    """A failure that neither the request nor its input caused. It costs a job no attempt."""


class Throttled(Outage):
    """An API asks for fewer requests. It says the same of a quota that waiting will not refill."""


class OutageMonitor:
    """After a failure, one thread probes for the server's return while all others fail at once."""

    def __init__(self, is_back: Callable[[], bool]) -> None:
        self._is_back = is_back
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._prober: threading.Thread | None = None
        self._message: str | None = None
        self._ended_at = -math.inf

    def require_up(self) -> None:
        if message := self._message:
            raise Outage(message)

    def report(self, message: str) -> None:
        with self._lock:
            if self._message is None and not self._closed.is_set():
                self._message = message
                self._prober = threading.Thread(target=self._probe, daemon=True)
                self._prober.start()

    def seconds_since_last(self) -> float:
        return 0 if self._message else time.monotonic() - self._ended_at

    def close(self) -> None:
        """Wait for the probe, whose connection must not be closed under it."""
        with self._lock:
            self._closed.set()
        if self._prober:
            self._prober.join()

    def _probe(self) -> None:
        try:
            while not (self._is_back() or self._closed.wait(_PROBE_SECONDS)):
                pass
        finally:
            self._ended_at, self._message = time.monotonic(), None
