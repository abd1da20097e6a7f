"""Finds earlier memories that a note may replace, and links the two as contradicting.

These are only suggestions: nothing is retired until a person confirms one.
"""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from teamlore_core.errors import TeamloreError
from teamlore_core.limits import EVIDENCE_CHARS
from teamlore_core.models.relations import MemoryRef
from teamlore_core.text import clip
from teamlore_engine.backend import Backend
from teamlore_engine.inference.model import Model
from teamlore_engine.text import conflicts
from teamlore_graph.access import Access
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import inbox, memories, neighbours, relations
from teamlore_graph.store.neighbours import Neighbour
from teamlore_graph.store.relations import Edge
from teamlore_graph.store.vector_index import VectorIndex

_NEIGHBOURS = 6
# The first save waits this long for the model to load.
_LOADING_SECONDS = 20

_log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    earlier: Neighbour
    later: Neighbour
    pair: conflicts.Pair
    probability: float = 0.0  # That the two are in conflict, once it has been judged.


def suggest_for_save(backend: Backend, access: Access, record: Record) -> list[MemoryRef]:
    """Return the current memories that a note just saved may replace. Call it without the lock.

    The note's job compares it again, in case this attempt fails or the model is still loading.
    """
    if not (backend.conflict_model and _is_compared(Neighbour.of(record))):
        return []
    try:
        view = backend.database.view(access)
        near = closest(view, backend.models.current.index, [record])
        found = candidates(view, [record], near)
        model = backend.conflict_model.get_within(_LOADING_SECONDS) if found else None
        if not (model and (suggested := judge(model, found))):
            return []
        with backend.database.writing(access, record.space) as view:
            store(view, suggested)
            return inbox.may_replace(view, record.id)
    except Exception as error:  # The note is stored, so the save has succeeded.
        _log.warning("A note was not compared", exc_info=not isinstance(error, TeamloreError))
        return []


def closest(
    view: View, index: VectorIndex, records: Sequence[Record]
) -> dict[str, list[Neighbour]]:
    floor = index.calibration.cosine_at_likeness(0)
    return neighbours.closest(view, index, records, _NEIGHBOURS, floor)


def candidates(
    view: View, records: Sequence[Record], near: Mapping[str, Sequence[Neighbour]]
) -> list[Candidate]:
    """Pair each memory with the few, close in meaning or in words, that it may clash with."""
    compared = [record for record in records if _is_compared(Neighbour.of(record))]
    # A report of a change is often worded unlike the old note, but it names the same things.
    # So the best matches by words come first.
    matching = neighbours.sharing_words(view, compared, _NEIGHBOURS)
    found: dict[tuple[str, str], Candidate] = {}
    for own in map(Neighbour.of, compared):
        others = {each.id: each for each in (*matching.get(own.id, ()), *near.get(own.id, ()))}
        paired = [_paired(own, other) for other in others.values() if _comparable(own, other)]
        for at in conflicts.shortlist(each.pair for each in paired):
            found[paired[at].earlier.id, paired[at].later.id] = paired[at]
    return list(found.values())


def judge(model: Model, found: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates that the model finds to be in conflict."""
    probabilities = conflicts.conflict_probabilities(model, [each.pair for each in found])
    return [each._replace(probability=p) for each, p in zip(found, probabilities, strict=True) if p]


def store(view: View, suggested: Sequence[Candidate]) -> None:
    """Store the suggestions whose texts have not changed meanwhile. Hold the space's lock."""
    ends = {end for each in suggested for end in (each.earlier, each.later)}
    stored = memories.by_id(view, (end.id for end in ends))
    texts = {(each.id, each.content) for each in map(Neighbour.of, stored.values())}
    unchanged = {end for end in ends if (end.id, end.content) in texts}
    relations.add(view, [_edge(*e) for e in suggested if {e.earlier, e.later} <= unchanged])


def _edge(earlier: Neighbour, later: Neighbour, pair: conflicts.Pair, probability: float) -> Edge:
    return Edge(
        type="CONTRADICTS",
        source=later.id,
        target=earlier.id,
        basis="comparison",
        stated_in=later.id,
        origin="model",
        confidence=round(probability, 2),
        evidence=clip(pair.later, EVIDENCE_CHARS),
    )


def _paired(one: Neighbour, other: Neighbour) -> Candidate:
    earlier, later = sorted((one, other), key=lambda each: (each.valid_from, each.recorded_at))
    return Candidate(earlier, later, conflicts.Pair.of(earlier.content, later.content))


def _is_compared(memory: Neighbour) -> bool:
    """Leave out commits, turns, traces and dead ends, which describe one moment only."""
    return memory.is_guidance and memory.status == "current" and memory.captured != "dead_end"


def _comparable(own: Neighbour, other: Neighbour) -> bool:
    # Two decision records are not compared: one that replaces another says so.
    return _is_compared(other) and "notes" in (own.kind, other.kind)
