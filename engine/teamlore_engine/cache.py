"""Caches recent recalls, and checks each against the store before giving it again."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_graph.access import Caller
from teamlore_graph.database import Database, last_write

ENTRIES = 1_000
# A backstop, for a process that is killed between its commit and raising the store's write counter.
_SECONDS = 60


@dataclass(frozen=True)
class _Entry:
    # The user and their roles. An answer is void once either has changed.
    account: object
    clock: int
    expires: float
    answer: Recalled

    def is_fresh(self, database: Database, caller: Caller) -> bool:
        if time.monotonic() > self.expires:
            return False
        if self.clock == caller.clock:
            return True
        # Relations reach across namespaces, so every space that the caller reads counts.
        return last_write(database.view(caller.access)) <= self.clock


class RecallCache:
    def __init__(self) -> None:
        self._entries: OrderedDict[tuple[str, str, bytes], _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def answer(
        self,
        database: Database,
        caller: Caller,
        request: RecallRequest,
        compute: Callable[[], Recalled],
        purpose: str = "recall",
    ) -> Recalled:
        """Return the caller's earlier answer if nothing that they read was written since.

        The caller's clock was read before `compute` runs, so a write that races with it is
        noticed by the next request.
        """
        key = caller.user.id, purpose, msgspec.json.encode(request)
        account = caller.user, caller.namespaces
        with self._lock:
            entry = self._entries.pop(key, None)
        if entry is None or entry.account != account or not entry.is_fresh(database, caller):
            entry = _Entry(account, caller.clock, time.monotonic() + _SECONDS, compute())
        # An answer that was made without some part must not outlast the fault.
        if not entry.answer.warnings:
            with self._lock:
                self._entries[key] = entry
                while len(self._entries) > ENTRIES:
                    self._entries.popitem(last=False)
        return entry.answer
