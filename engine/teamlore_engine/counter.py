"""Counts the uses of memories in this process, so that a read never waits for a write."""

import logging
import threading
from collections import Counter
from collections.abc import Iterable

from teamlore_core.errors import Unavailable
from teamlore_core.models.usage import Event
from teamlore_core.times import today
from teamlore_graph.database import Database
from teamlore_graph.store import usage
from teamlore_graph.store.usage import Use

FLUSH_SECONDS = 3

_log = logging.getLogger(__name__)


class UsageCounter:
    def __init__(self) -> None:
        self._pending: Counter[Use] = Counter()
        self._last_stored: set[str] = set()
        self._counting, self._flushing = threading.Lock(), threading.Lock()

    def add(self, event: Event, ids: Iterable[str], rule: str | None = None) -> None:
        uses = {Use(memory_id, event, today(), rule) for memory_id in ids}
        with self._counting:
            self._pending.update(uses)

    def flush(self, database: Database) -> None:
        """Store the counts. It never raises: what cannot be stored waits for the next time."""
        with self._flushing:
            with self._counting:
                taken, self._pending = self._pending, Counter()
            try:
                # The last flush took no lock, so it may have raced with a forget.
                usage.drop_orphans(database.unscoped, self._last_stored)
                if taken:
                    database.require_room()
                    usage.add(database.unscoped, taken)
                self._last_stored = {use.memory_id for use in taken}
            except Exception as error:
                with self._counting:
                    self._pending.update(taken)
                if not isinstance(error, Unavailable):  # Health reports an outage.
                    _log.exception("The counts of use could not be stored, and will be sent again.")
