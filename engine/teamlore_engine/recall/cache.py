"""Remembers recent answers, and checks each against the store before giving it again."""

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
# A backstop: a process that is killed just after its commit has not moved the clock.
_SECONDS = 60


@dataclass(frozen=True)
class _Entry:
    caller: Caller
    clock: int
    expires: float
    answer: Recalled


class RecallCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._entries: OrderedDict[tuple[str, bytes], _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def answer(
        self, caller: Caller, request: RecallRequest, clock: int, compute: Callable[[], Recalled]
    ) -> Recalled:
        """`clock` is the store's, as read at the start of this request and so before `compute`."""
        key = caller.user.id, msgspec.json.encode(request)
        with self._lock:
            entry = self._entries.pop(key, None)
        if entry is None or not self._is_fresh(entry, caller, clock):
            entry = _Entry(caller, clock, time.monotonic() + _SECONDS, compute())
        if (
            not entry.answer.warnings
        ):  # An answer made without some part must not outlast the fault.
            with self._lock:
                self._entries[key] = entry
                while len(self._entries) > ENTRIES:
                    self._entries.popitem(last=False)
        return entry.answer

    def _is_fresh(self, entry: _Entry, caller: Caller, clock: int) -> bool:
        if entry.caller != caller or time.monotonic() > entry.expires:
            return False
        if entry.clock != clock:
            # Relations reach across namespaces, so every space that the caller reads counts.
            with self._database.view(caller.access) as view:
                if last_write(view) > entry.clock:
                    return False
        return True
