"""Notices that a server is away, so that callers need not each wait to find out."""

import math
import threading
import time
from collections.abc import Callable

from teamlore_core.errors import Unavailable

_PROBE_SECONDS = 0.25


class Outage(Unavailable):
    """The fault lies with neither the request nor its input, so trying again costs no attempt."""


class Watch:
    """After a failure, one thread probes for the server's return while all others fail at once."""

    def __init__(self, is_back: Callable[[], bool]) -> None:
        self._is_back = is_back
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._message: str | None = None
        self._ended_at = -math.inf

    def require_up(self) -> None:
        if message := self._message:
            raise Outage(message)

    def went_away(self, message: str) -> None:
        with self._lock:
            if self._message is None:
                self._message = message
                threading.Thread(target=self._probe, daemon=True).start()

    def seconds_since_outage(self) -> float:
        return 0 if self._message else time.monotonic() - self._ended_at

    def close(self) -> None:
        self._closed.set()

    def _probe(self) -> None:
        try:
            while not (self._is_back() or self._closed.wait(_PROBE_SECONDS)):
                pass
        finally:
            self._ended_at, self._message = time.monotonic(), None
