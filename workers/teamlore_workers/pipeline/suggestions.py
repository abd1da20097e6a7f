"""Suggests which earlier memories a note may replace. Only a person's word then retires one."""

import logging

from teamlore_core.models.relations import MemoryRef
from teamlore_core.sentences import clip
from teamlore_graph.access import Access
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import neighbours, relations
from teamlore_graph.store.relations import Edge
from teamlore_workers.backend import Backend
from teamlore_workers.extract.changes import judge
from teamlore_workers.extract.references import EVIDENCE_CHARS

_log = logging.getLogger(__name__)


def suggest_for_save(backend: Backend, access: Access, record: Record) -> list[MemoryRef]:
    """Return the current memories that a note just saved may replace. Call it without the lock."""
    try:
        with backend.database.view(access) as view:
            return (
                neighbours.disputed_by(view, record.id) if _compare(backend, view, record) else []
            )
    except Exception:  # The note is stored, and its job compares it again.
        _log.exception("A saved note could not be compared")
        return []


def _compare(backend: Backend, view: View, record: Record) -> bool:
    index = backend.models.current.index
    near = neighbours.closest(view, index, [record], 6, index.calibration.cosine_at_likeness(0))
    edges = [
        Edge(
            type="CONTRADICTS",
            source=record.id,
            target=other.id,
            basis="comparison",
            stated_in=record.id,
            origin="rule",
            confidence=0.6,
            evidence=clip(record.content, EVIDENCE_CHARS),
        )
        for other in near.get(record.id, [])
        if record.status == other.status == "current"
        and other.valid_from <= record.valid_from
        and other.kind == "notes"
        and not record.captured
        and judge(other.content, record.content)
    ]
    if edges:
        with backend.database.writing(view.access, record.space) as locked:
            relations.add(locked, edges)
    return bool(edges)
