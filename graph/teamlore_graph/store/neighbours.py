"""The memories that a new one is compared with when it is linked."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from teamlore_core.models.memories import Captured, Kind
from teamlore_core.models.relations import MemoryRef, Status
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store.candidates import lucene_query
from teamlore_graph.store.vector_index import VectorIndex

_FIELDS = """other.id, other.kind, left(other.content, 2000), other.status, other.valid_from,
    other.recorded_at, other.captured"""
_NAMING = 20


class Neighbour(NamedTuple):
    id: str
    kind: Kind
    content: str
    status: Status
    valid_from: int
    recorded_at: int
    captured: Captured | None
    cosine: float = -1.0

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(
            record.id,
            record.kind,
            record.content,
            record.status,
            record.valid_from,
            record.recorded_at,
            record.captured,
        )


def closest(
    view: View, index: VectorIndex, records: Sequence[Record], wanted: int, min_cosine: float
) -> dict[str, list[Neighbour]]:
    """Return the closest memories to each one, within its own audience, closest first."""
    # A document's own chunks come back too, and several of each neighbour's.
    breadth = (3 if any(record.kind == "documents" for record in records) else 1) * (wanted + 1)
    rows = view.rows(
        f"""
        UNWIND $ids AS id
        MATCH (own:Chunk {{position: 0}})-[:PART_OF]->(m:Memory {{id: id}})
        WHERE m.space IN $readable AND own.{index.property} IS NOT NULL
        WITH m, own.{index.property} AS vector, m.audience AS audience
        MATCH (c:Chunk)
        SEARCH c IN (VECTOR INDEX {index.name} FOR vector
            WHERE c.audience = audience LIMIT $k) SCORE AS score
        WHERE 2 * score - 1 >= $min_cosine
        MATCH (c)-[:PART_OF]->(other) WHERE other <> m
        WITH m, other, max(2 * score - 1) AS cosine ORDER BY cosine DESC
        RETURN m.id, collect([{_FIELDS}, cosine])[..$wanted]
        """,
        ids=[record.id for record in records],
        k=breadth,
        wanted=wanted,
        min_cosine=min_cosine,
    )
    return {memory_id: [Neighbour(*each) for each in found] for memory_id, found in rows}


def naming(view: View, record: Record, terms: Sequence[str]) -> list[Neighbour]:
    """Return the memories of the record's audience that best match the terms."""
    rows = view.rows(
        f"""
        CALL db.index.fulltext.queryNodes('chunk_terms', $lucene, {{limit: $limit}}) YIELD node
        MATCH (node)-[:PART_OF]->(other) WHERE other.space IN $readable
        RETURN DISTINCT {_FIELDS}
        """,
        lucene=lucene_query([record.audience], terms),
        limit=_NAMING,
    )
    return [Neighbour(*row) for row in rows]


def disputed_by(view: View, memory_id: str) -> list[MemoryRef]:
    """Return the current memories that this one may replace, the likeliest first."""
    found = view.column(
        """
        MATCH (m:Memory {id: $id})-[r:CONTRADICTS {basis: 'comparison'}]->(old)
        WHERE m.space IN $readable AND old.audience = m.audience
            AND m.status = 'current' AND old.status = 'current'
            AND NOT EXISTS { (m)-[:SUPERSEDES]-(old) }
        RETURN old {.id, .ref, .status, title: old.label} ORDER BY r.confidence DESC, old.id
        """,
        id=memory_id,
    )
    return [MemoryRef(**each) for each in found]
