"""Counts a caller's recall, takes members' marks, and reports on a period."""

import re

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_core.models.usage import Marking, Report, Usage, Waiting
from teamlore_core.times import DAY, parse_time, to_datetime, today
from teamlore_engine.backend import Backend
from teamlore_engine.memories.inbox import count_inbox
from teamlore_engine.recall import search
from teamlore_graph.access import Caller
from teamlore_graph.store import memories, usage
from teamlore_graph.store.reports import Period

_DAYS_AGO = re.compile(r"([0-9]{1,4})d")


def recall(backend: Backend, caller: Caller, request: RecallRequest) -> Recalled:
    """The memories that best answer a query, best first. `global` is included, ranked lower."""
    recalled = search.recall(backend, caller, request)
    if not request.browsing:
        backend.counter.add("recalled", (each.id for each in recalled.results))
    return recalled


def mark_memory(backend: Backend, caller: Caller, memory_id: str, request: Marking) -> Usage:
    """Say that a memory was helpful or wrong. Of a user's marks on one day, the last counts."""
    view = backend.database.view(caller.access)
    record = memories.get(view, memory_id)
    backend.database.require_room()
    usage.mark(view, record.id, caller.user.id, request.mark)
    return usage.of_memory(view, record.id)


def report(
    backend: Backend, caller: Caller, namespace: str, since: str = "7d", limit: int = 10
) -> Report:
    """What was decided, changed, stopped and used. `since` is a date, or days ago such as `7d`."""
    asked, start = caller.namespace(namespace), _first_day(since)
    if not 1 <= limit <= limits.REPORT_COUNTED:
        raise Invalid(f"`limit` must be from 1 to {limits.REPORT_COUNTED:,}.")
    period = Period(backend.database.view(caller.access), asked.id, start, limit)
    counts = count_inbox(backend, caller, namespace)
    concerns = counts.contradiction + counts.foundation + counts.stale + counts.wrong
    return Report(
        namespace=asked.name,
        since=to_datetime(start),
        usage=period.usage(),
        decided=period.decided(),
        replaced=period.replaced(),
        edited=period.edited(),
        stopped=period.stopped(),
        most_used=period.most_used(),
        never_used=period.never_used(),
        most_dismissed=period.most_dismissed(),
        waiting=Waiting(
            candidates=counts.candidate,
            inbox=min(concerns, limits.REPORT_COUNTED),
            review=counts.review,
        ),
    )


def _first_day(since: str) -> int:
    """Counts are kept by the day, so a period starts at midnight in UTC."""
    if days := _DAYS_AGO.fullmatch(since):
        return today() - int(days[1]) * DAY
    try:
        return parse_time(since, "since") // DAY * DAY
    except Invalid:
        raise Invalid("`since` must be days, such as 7d, or a date, such as 2026-03-01.") from None
