"""Chooses what to tell an agent that has asked nothing yet: pins, then the most used guidance."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from teamlore_core.models.memories import Filters
from teamlore_core.times import DAY, now
from teamlore_engine.memories.read import last_successors
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import digests, lifetimes

# Several times what a budget holds, so that one long file does not fill the shortlist either.
_SHORTLIST = 200
_FEWEST_OFFERED = 40
_TOKENS_PER_LINE = 30
# More than any number of uses is worth.
_PINNED = 50.0
# So many of the task's and session's own memories get room before the team's guidance.
_OWN_RESERVED = 3
_HALF_LIFE = 365 * DAY


class Entry(NamedTuple):
    """A memory for the digest. One that `is_reserved` gets its room before the others."""

    record: Record
    worth: float
    is_reserved: bool = False


def entries(
    view: View, spaces: set[str], global_spaces: set[str], filters: Filters, budget: int
) -> list[Entry]:
    """Return more than the budget holds. `filters` name the task, the session and the tool."""
    everywhere = spaces | global_spaces
    current = Selection(view.access, everywhere, replace(filters, status="current"))
    pins = _pins(view, Selection(view.access, everywhere, filters), filters.task)
    offered = max(_FEWEST_OFFERED, budget // _TOKENS_PER_LINE)
    guidance = ranked(digests.most_used(view, current, max(_SHORTLIST, offered)), global_spaces)
    others = [*guidance[:offered], *_own(view, current, spaces, filters.task)]
    return [*pins.values(), *(each for each in others if each.record.id not in pins)]


def ranked(used: Iterable[tuple[Record, int]], global_spaces: set[str]) -> list[Entry]:
    """Order memories by importance and by their uses, so that no one source crowds out the rest."""
    worths = [
        Entry(record, importance(record, global_spaces) * (1 + math.log1p(uses)))
        for record, uses in used
    ]
    # Among equals the first saved leads, since a file starts with what matters most.
    worths.sort(key=lambda each: (-each.worth, each.record.recorded_at))
    taken: Counter[object] = Counter()
    spread = []
    for record, worth, _ in worths:
        taken[origin := _origin(record)] += 1
        spread.append(Entry(record, worth / math.sqrt(taken[origin])))
    return sorted(spread, key=lambda each: -each.worth)


def importance(record: Record, global_spaces: set[str]) -> float:
    """Return how much a memory binds, from 0 to 1. Age counts for little, and in whole days."""
    age = max(0, now() - (record.repeated_at or record.valid_from)) // DAY * DAY
    factors = (
        1 if record.is_decision or record.is_dead_end else 0.6,
        0.7 if record.stale else 1,
        0.6 if record.space in global_spaces else 1,
        0.8 + 0.2 * 0.5 ** (age / _HALF_LIFE),
    )
    return float(record.confidence * math.prod(factors))


def _origin(record: Record) -> object:
    """Name what a memory came in with: its source, or else its heading or its import."""
    heading = record.title if record.saved_singly else None
    return record.space, record.source or heading or record.created_by_job or record.id


def _pins(view: View, selection: Selection, task: str | None) -> dict[str, Entry]:
    """Return the pinned memories by id. A superseded one hands its place to its successor."""
    pinned = digests.pinned(view, selection)
    successors = last_successors(view, pinned)
    return {
        each.id: Entry(replace(each, pinned=True), _PINNED, is_reserved=True)
        for each in (successors.get(record.id, record) for record in pinned)
        if each.status != "superseded" and selection.admits_scope(each.scope)
        if each.lifetime != "task" or each.task == task
    }


def _own(view: View, selection: Selection, spaces: set[str], task: str | None) -> Iterator[Entry]:
    """Yield the memories of this task and session."""
    own = lifetimes.temporary(view, spaces, task=task) if task else []
    if selection.session:
        own += lifetimes.temporary(view, spaces, session=selection.session)
    own = [each for each in own if each.status == "current" and each.valid_from <= now()]
    own.sort(key=lambda each: (each.is_guidance, each.valid_from), reverse=True)
    for place, record in enumerate(each for each in own if selection.admits_scope(each.scope)):
        yield Entry(record, importance(record, set()), is_reserved=place < _OWN_RESERVED)
