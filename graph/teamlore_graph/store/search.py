"""Candidates for recall and for linking, filtered inside the indexes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from teamlore_core.models.relations import MemoryRef, Relation
from teamlore_graph.database import View
from teamlore_graph.embedding.base import Vector
from teamlore_graph.entities import entity_uuid
from teamlore_graph.records import Record, record_from
from teamlore_graph.selection import Selection
from teamlore_graph.store import lineage, relations
from teamlore_graph.store.vector_index import VectorIndex

_WIDENING = 8
_FACTS_PER_ENTITY = 12
_RELATIONS_SHOWN = 12


class Hit(NamedTuple):
    """A chunk that an index returned. `score` is a cosine or BM25."""

    memory_id: str
    position: int
    score: float
    # Given when the chunk may hold the query word for word.
    text: str | None = None


class Node(NamedTuple):
    """What ranking needs to know of a memory. `links` holds (type, id, weight)."""

    id: str
    space: str
    status: str
    successor_id: str | None
    valid_from: int
    confidence: float
    author_key: str
    tags: list[str]
    label: str
    links: list[tuple[str, str, float]]


@dataclass(frozen=True)
class Shown:
    record: Record
    passage: str | None
    terms: str
    cosine: float | None
    relations: list[Relation]
    rests_on_superseded: list[MemoryRef]


def nearest(
    view: View, index: VectorIndex, selection: Selection, vector: Vector, wanted: int
) -> list[Hit]:
    """Return the closest chunks, widening the search while tag and file filters reject them."""
    k = wanted
    while True:
        ((seen, hits),) = view.rows(
            f"""
            MATCH (c:Chunk)
            SEARCH c IN (VECTOR INDEX {index.name} FOR $vector
                WHERE {selection.on_chunk("c")} LIMIT $k) SCORE AS score
            MATCH (c)-[:PART_OF]->(m)
            RETURN count(*), collect(CASE WHEN {selection.on_memory("m")}
                THEN [m.id, c.position, 2 * score - 1] END)[..$wanted]
            """,
            vector=vector.tolist(),
            k=k,
            wanted=wanted,
            **selection.parameters,
        )
        if selection.fits_index or seen < k or len(hits) >= wanted:
            return [Hit(*hit) for hit in hits]
        k *= _WIDENING


def matching(
    view: View, selection: Selection, terms: Sequence[str], phrase: str, wanted: int
) -> list[Hit]:
    if not terms or not selection.audiences:
        return []
    hits = view.value(
        f"""
        CALL db.index.fulltext.queryNodes('chunk_terms', $lucene) YIELD node AS c, score
        MATCH (c)-[:PART_OF]->(m) WHERE {selection.on_memory("m")}
        WITH m, c, score LIMIT $wanted
        RETURN collect([m.id, c.position, score,
            CASE WHEN toLower(c.text) CONTAINS $phrase THEN c.text END])
        """,
        lucene=f"+audience:({' '.join(selection.audiences)})^0 +terms:({' '.join(terms)})",
        phrase=phrase,
        wanted=wanted,
        **selection.parameters,
    )
    return [Hit(*hit) for hit in hits]


def neighbourhood(
    view: View, selection: Selection, ids: Iterable[str], seeds: Iterable[str]
) -> dict[str, Node]:
    """Return the memories, their successors, and the neighbours of the seeds among them."""
    rows = view.rows(
        f"""
        UNWIND $ids AS id
        MATCH (hit:Memory {{id: id}})
        WITH hit, CASE WHEN id IN $seeds THEN COLLECT {{
            MATCH (hit)-[r:NEXT|DEPENDS_ON|INFLUENCES|CONTRADICTS|SUPERSEDES]-(n:Memory)
            WHERE {selection.on_memory("n")}
            RETURN [type(r), n, coalesce(r.confidence, 1.0)] LIMIT 12
        }} ELSE [] END AS near
        OPTIONAL MATCH (successor:Memory {{id: hit.successor_id}})
        UNWIND [hit, successor] + [link IN near | link[1]] AS m
        WITH m, collect(CASE WHEN m = hit THEN near END)[0] AS near
        WHERE {selection.on_memory("m")}
        RETURN m.id, m.space, m.status, m.successor_id, m.valid_from, m.confidence, m.author_key,
            m.tags, m.label, [link IN coalesce(near, []) | [link[0], link[1].id, link[2]]]
        """,
        ids=list(ids),
        seeds=list(seeds),
        **selection.parameters,
    )
    return {row[0]: Node(*row) for row in rows}


def show(
    view: View,
    index: VectorIndex,
    chosen: Sequence[tuple[str, int]],
    vector: Vector | None,
    visible: list[str],
) -> dict[str, Shown]:
    """Load the chosen (memory id, chunk position) pairs with their passages and relations."""
    rows = view.rows(
        f"""
        UNWIND $chosen AS chosen
        MATCH (c:Chunk {{position: chosen[1]}})-[:PART_OF]->(m:Memory {{id: chosen[0]}})
        WHERE m.audience IN $visible
        RETURN properties(m), CASE WHEN c.text <> m.content THEN c.text END, c.terms,
            2 * vector.similarity.cosine(c.{index.property}, $vector) - 1,
            {relations.edges_around("m", f"LIMIT {_RELATIONS_SHOWN}")},
            {lineage.superseded_foundations("m")}
        """,
        chosen=chosen,
        vector=None if vector is None else vector.tolist(),
        visible=visible,
    )
    return {shown.record.id: shown for shown in (_shown(*row) for row in rows)}


def stating_facts(
    view: View, selection: Selection, keys: Sequence[str]
) -> list[tuple[str, str, int]]:
    """Return (memory id, entity name, hops) for facts on these entities, and one fact further."""
    rows = view.rows(
        f"""
        UNWIND $uuids AS uuid
        MATCH (named:Entity {{uuid: uuid}}) USING INDEX named:Entity(uuid)
        WHERE COUNT {{ (named)-[:RELATES_TO]-() }} <= $most
        CALL (named) {{
            MATCH (named)-[fact:RELATES_TO]-() RETURN fact, 1 AS hops
            UNION ALL
            MATCH (named)-[first:RELATES_TO]->()-[fact:RELATES_TO]->()
            WHERE first.expired_at IS NULL
            RETURN fact, 2 AS hops LIMIT $most
        }}
        MATCH (m:Memory {{id: fact.episodes[0]}}) WHERE {selection.on_memory("m")}
        RETURN m.id, named.name, hops ORDER BY hops DESC
        """,
        uuids=[entity_uuid(space, key) for space in selection.spaces for key in keys],
        most=_FACTS_PER_ENTITY,
        **selection.parameters,
    )
    return [tuple(row) for row in rows]


def _shown(
    stored: dict[str, Any],
    passage: str | None,
    terms: str,
    cosine: float | None,
    around: list[Any],
    foundations: list[Any],
) -> Shown:
    record = record_from(stored)
    related = relations.merged(record.reference(), around)
    return Shown(
        record, passage, terms, cosine, related, [MemoryRef(**each) for each in foundations]
    )
