"""Joins the points that reviewers made in different pull requests. One alone is no candidate."""

from collections.abc import Mapping, Sequence

from teamlore_core.limits import EVIDENCE_PER_MEMORY
from teamlore_graph.database import View
from teamlore_graph.records import Record, encoded
from teamlore_graph.store import memories
from teamlore_graph.store.neighbours import Neighbour
from teamlore_graph.vectors import Calibration

# From this likeness, two comments mostly make the same point.
_SAME_POINT = 0.6
# What each further pull request adds to a candidate's confidence, of what it lacks.
_PER_REPEAT = 0.4


def join_repeated(
    view: View,
    records: Sequence[Record],
    near: Mapping[str, Sequence[Neighbour]],
    calibration: Calibration,
) -> None:
    """Give each dormant candidate's evidence to the closest that says the same. Hold the lock."""
    floor = calibration.cosine_at_likeness(_SAME_POINT)
    alike = {
        record.id: [each.id for each in near.get(record.id, ()) if each.cosine >= floor]
        for record in records
        if record.candidate == "dormant"
    }
    stored = memories.by_id(view, [*alike, *(id_ for ids in alike.values() for id_ in ids)])
    for id_, others in alike.items():
        point, found = stored[id_], (stored[each] for each in others if each in stored)
        points = (each for each in found if each.candidate and each.source == point.source)
        elsewhere = [each for each in points if _pulls(point) - _pulls(each)]
        if point.candidate == "dormant" and elsewhere:
            # If all of them are joined, a person has already been shown the point.
            if first := next((each for each in elsewhere if each.candidate != "joined"), None):
                _add_evidence(first, point)
            point.candidate = "joined"
    memories.update(view, stored.values(), ("candidate", "evidence", "confidence"))


def _add_evidence(first: Record, repeat: Record) -> None:
    first.evidence = encoded((first.quotations + repeat.quotations)[:EVIDENCE_PER_MEMORY])
    first.confidence += _PER_REPEAT * (1 - first.confidence)
    first.candidate = "waiting" if first.candidate == "dormant" else first.candidate


def _pulls(record: Record) -> set[str]:
    return {each.ref.partition("#")[0] for each in record.quotations}
