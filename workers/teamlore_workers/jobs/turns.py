"""Chooses which import a worker serves next, so that a small one never waits out a large one.

The user who has had least of this worker's time goes first, and of their imports the one that has
had least. Old time fades, or a newcomer would have the worker until they had caught up.
"""

import threading
import time
from collections.abc import Hashable, Sequence

from teamlore_graph.store.jobs import InLine

_HALF_LIFE_SECONDS = 60
_FORGOTTEN_SECONDS = 0.01


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seconds: dict[Hashable, float] = {}
        self._faded_at = time.monotonic()

    def charge(self, job: InLine, seconds: float) -> None:
        with self._lock:
            now = time.monotonic()
            share = 0.5 ** ((now - self._faded_at) / _HALF_LIFE_SECONDS)
            faded = {key: share * each for key, each in self._seconds.items()}
            for key in _keys(job):
                faded[key] = faded.get(key, 0) + seconds
            self._seconds = {key: each for key, each in faded.items() if each > _FORGOTTEN_SECONDS}
            self._faded_at = now

    def in_order(self, line: Sequence[InLine]) -> list[InLine]:
        """Equals keep their order, so the jobs of one import run oldest first."""
        had = self._seconds
        return sorted(line, key=lambda job: [had.get(key, 0) for key in _keys(job)])


def _keys(job: InLine) -> tuple[Hashable, Hashable]:
    return job.user_id, (job.user_id, job.space, job.kind, job.source)
