"""The memories that a new one is compared with when it is linked."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from teamlore_core.models.memories import Captured, Kind
from teamlore_core.models.relations import Status
from teamlore_graph.database import View
from teamlore_graph.keywords import query_terms
from teamlore_graph.records import Record
from teamlore_graph.store.search import lucene_query
from teamlore_graph.store.vector_index import VectorIndex

_CHARS = 2_000
_FIELDS = f"""other.id, other.kind, left(other.content, {_CHARS}), other.status, other.valid_from,
    other.recorded_at, other.captured, other.notable_in IS NOT NULL"""
# Commits and turns share the index, so it is asked for more than is wanted.
_MATCHES_READ = 60
_TERMS = 30


class Neighbour(NamedTuple):
    id: str
    kind: Kind
    content: str
    status: Status
    valid_from: int
    recorded_at: int
    captured: Captured | None
    is_guidance: bool
    cosine: float = -1.0

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(
            record.id,
            record.kind,
            record.content[:_CHARS],
            record.status,
            record.valid_from,
            record.recorded_at,
            record.captured,
            record.is_guidance,
        )


def closest(
    view: View, index: VectorIndex, records: Sequence[Record], wanted: int, min_cosine: float
) -> dict[str, list[Neighbour]]:
    """Return the closest memories to each one, within its own audience, closest first."""
    # A document's own chunks come back too, and several of each neighbour's.
    breadth = (3 if any(record.kind == "documents" for record in records) else 1) * (wanted + 1)
    query = f"""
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
        """
    ids = [record.id for record in records]
    rows = view.rows(query, ids=ids, k=breadth, wanted=wanted, min_cosine=min_cosine)
    return {memory_id: [Neighbour(*each) for each in found] for memory_id, found in rows}


def sharing_words(view: View, records: Sequence[Record], wanted: int) -> dict[str, list[Neighbour]]:
    """Return the current notes and decisions of its audience that best match each one's words."""
    query = f"""
        UNWIND $asked AS asked
        RETURN asked[0], COLLECT {{
            CALL db.index.fulltext.queryNodes('chunk_terms', asked[1], {{limit: $read}})
            YIELD node, score
            MATCH (node)-[:PART_OF]->(other)
            WHERE other.space IN $readable AND other.id <> asked[0]
                AND other.status = 'current' AND other.notable_in IS NOT NULL
            WITH other, max(score) AS best ORDER BY best DESC LIMIT $wanted
            RETURN [{_FIELDS}]
        }}
        """
    asked = [
        (record.id, lucene_query([record.audience], terms))
        for record in records
        if (terms := query_terms(record.content[:_CHARS])[:_TERMS])
    ]
    rows = view.rows(query, asked=asked, read=_MATCHES_READ, wanted=wanted)
    return {memory_id: [Neighbour(*each) for each in found] for memory_id, found in rows}
