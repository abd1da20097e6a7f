"""The queries behind recall: both indexes, the candidates' neighbours, and the results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from teamlore_core.models.relations import MemoryRef, Relation
from teamlore_core.names import name_key
from teamlore_core.times import date_in_words
from teamlore_graph.database import View, packed
from teamlore_graph.records import Record, record_from
from teamlore_graph.selection import Selection
from teamlore_graph.store import history, inbox, relations
from teamlore_graph.store.vector_index import VectorIndex
from teamlore_graph.vectors import Vector

# The vector index is approximate: among 50,000 chunks, it finds 96% of the true top ten when asked
# for 100, and over 98% when asked for this many.
SEARCH_BREADTH = 350
_WIDENING = 8
# Lucene refuses a query of more than 1,024 clauses, and each audience and each term is one.
_AUDIENCES_PER_QUERY = 800
_LINKS_PER_MEMORY = 12
# A long document is taken to be about what so many of its chunks say.
_CHUNKS_PROFILED = 40
# How many typed relations a hit lists, and how many of the type RELATED_TO.
_RELATIONS_SHOWN = (8, 3)


class ChunkMatch(NamedTuple):
    """A chunk that an index returned. `score` is a cosine or BM25."""

    memory_id: str
    position: int
    score: float
    # Given when the chunk may hold the query word for word.
    text: str | None = None


class Meaning(NamedTuple):
    """A text's vector, and the index of the model that made it."""

    model_index: VectorIndex
    vector: Vector


class Link(NamedTuple):
    type: str
    other: str
    confidence: float
    incoming: bool


class MemoryNode(NamedTuple):
    """What ranking needs to know of a memory. `turns` holds (offset in the thread, id)."""

    id: str
    space: str
    status: str
    successor_id: str | None
    valid_from: int
    confidence: float
    author_key: str
    label: str
    is_stale: bool = False
    links: Sequence[Link] = ()
    turns: Sequence[tuple[int, str]] = ()


@dataclass(frozen=True)
class RecallHit:
    """A recalled memory. `passage`, `terms` and `cosine` are those of the chunk that matched."""

    record: Record
    passage: str | None
    section: str | None
    terms: str
    cosine: float | None
    relations: list[Relation]
    rests_on_superseded: list[MemoryRef]
    disputed_by: list[MemoryRef]


class Profile(NamedTuple):
    """How a memory compares with a query, and its matching chunk with other matches."""

    is_record: bool
    # The query's terms that the memory holds, and how many terms the chunk has.
    shared: list[str]
    length: int
    # That of its closest chunk.
    cosine: float | None
    # Its highest cosines with the chunks of other memories.
    neighbours: list[float]


def nearest(
    view: View, index: VectorIndex, selection: Selection, vector: Vector, wanted: int
) -> list[ChunkMatch]:
    """Return the closest chunks, widening the search while tag or file filters leave too few."""
    query = f"""
        MATCH (c:Chunk)
        SEARCH c IN (VECTOR INDEX {index.name} FOR $vector
            WHERE {selection.on_chunk("c")} LIMIT $breadth) SCORE AS score
        WITH count(*) AS seen, collect(CASE WHEN {_passes(selection)} THEN [c, score] END) AS hits
        RETURN seen, [h IN hits[..$wanted] | [h[0].memory_id, h[0].position, 2 * h[1] - 1]]
        """
    parameters = selection.parameters(view) | {"vector": packed(vector), "wanted": wanted}
    breadth = max(wanted, SEARCH_BREADTH)
    while True:
        ((seen, hits),) = view.rows(query, breadth=breadth, **parameters)
        if selection.fits_index or seen < breadth or len(hits) >= wanted:
            return [ChunkMatch(*hit) for hit in hits]
        if selection.is_of_guidance:
            return _nearest_guidance(view, index, selection, parameters)
        breadth *= _WIDENING


def _nearest_guidance(
    view: View, index: VectorIndex, selection: Selection, parameters: dict[str, Any]
) -> list[ChunkMatch]:
    """Where evidence far outnumbers guidance, reading all of that is quicker than the index."""
    query = f"""
        UNWIND $audiences AS audience
        MATCH (m:Memory) USING INDEX m:Memory(notable_in, valid_from)
        WHERE m.notable_in = audience AND m.valid_from IS NOT NULL AND {selection.on_memory("m")}
        MATCH (c:Chunk)-[:PART_OF]->(m)
        WITH c, 2 * vector.similarity.cosine(c.{index.property}, $vector) - 1 AS cosine
        WHERE cosine IS NOT NULL
        RETURN c.memory_id, c.position, cosine ORDER BY cosine DESC LIMIT $wanted
        """
    return [ChunkMatch(*row) for row in view.rows(query, **parameters)]


def by_words(
    view: View, selection: Selection, terms: Sequence[str], phrase: str | None, wanted: int
) -> list[ChunkMatch]:
    """Return the chunks that best match the terms. A term may have a boost, as in `cart^2`."""
    if not (terms and selection.audiences):
        return []
    # Hits come best first. With filters that the index lacks, it is read until enough pass.
    options = "{limit: $wanted}" if selection.is_unfiltered else "{}"
    query = f"""
        RETURN COLLECT {{
            CALL db.index.fulltext.queryNodes('chunk_terms', $lucene, {options})
            YIELD node AS c, score WHERE {selection.on_chunk("c")} AND {_passes(selection)}
            RETURN [c.memory_id, c.position, score,
                CASE WHEN toLower(c.text) CONTAINS $phrase THEN c.text END] LIMIT $wanted
        }}
        """
    parameters = selection.parameters(view) | {"phrase": phrase, "wanted": wanted}
    matches: list[ChunkMatch] = []
    for start in range(0, len(selection.audiences), _AUDIENCES_PER_QUERY):
        lucene = lucene_query(selection.audiences[start : start + _AUDIENCES_PER_QUERY], terms)
        matches += (ChunkMatch(*hit) for hit in view.value(query, lucene=lucene, **parameters))
    # BM25 draws on the whole index, so the scores of different queries can be compared.
    return sorted(matches, key=lambda match: -match.score)[:wanted]


def lucene_query(audiences: Iterable[str], terms: Iterable[str]) -> str:
    return f"+audience:({' '.join(audiences)})^0 +terms:({' '.join(terms)})"


def neighbourhood(
    view: View, selection: Selection, ids: Sequence[str], seeds: int
) -> dict[str, MemoryNode]:
    """Return the memories, their successors, and the neighbours of the first `seeds` of them."""
    query = f"""
        WITH COLLECT {{
            UNWIND $ids[..$seeds] AS id
            MATCH (seed:Memory {{id: id}})
            RETURN [id,
                COLLECT {{
                    MATCH (seed)-[r:DEPENDS_ON|INFLUENCES|CONTRADICTS|SUPERSEDES]-(n)
                    WHERE n.audience IN $audiences
                    RETURN [type(r), n.id, r.confidence, endNode(r) = seed]
                    LIMIT {_LINKS_PER_MEMORY}
                }},
                CASE WHEN seed.sequence IS NULL THEN [] ELSE
                    [path = (seed)-[:NEXT*1..2]->(n) | [length(path), n.id]]
                    + [path = (seed)<-[:NEXT*1..2]-(n) | [-length(path), n.id]] END]
        }} AS around
        RETURN around, COLLECT {{
            UNWIND reduce(ids = $ids, seed IN around | ids + [n IN seed[1] + seed[2] | n[1]]) AS id
            MATCH (met:Memory {{id: id}}) WHERE {selection.on_memory("met")}
            OPTIONAL MATCH (successor:Memory {{id: met.successor_id}})
            WHERE {selection.on_memory("successor")}
            UNWIND [met, successor] AS m
            WITH DISTINCT m WHERE m IS NOT NULL
            RETURN [m.id, m.space, m.status, m.successor_id, m.valid_from, m.confidence,
                m.author_key, m.label, m.stale IS NOT NULL]
        }}
        """
    ((around, described),) = view.rows(query, ids=ids, seeds=seeds, **selection.parameters(view))
    nodes = {each[0]: MemoryNode(*each) for each in described}
    for seed, links, turns in around:
        if seed in nodes:
            nodes[seed] = nodes[seed]._replace(
                links=[Link(*link) for link in links if link[1] in nodes],
                turns=[turn for turn in turns if turn[1] in nodes],
            )
    return nodes


def with_passages(
    view: View, selection: Selection, chunks: Mapping[str, Sequence[int]], meaning: Meaning | None
) -> list[tuple[Record, list[str], float | None]]:
    """Return each selected memory, the texts of the given chunks, and its highest cosine."""
    cosine = (
        f"vector.similarity.cosine(c.{meaning.model_index.property}, $vector)"
        if meaning
        else "null"
    )
    query = f"""
        UNWIND keys($chunks) AS id
        MATCH (m:Memory {{id: id}}) WHERE {selection.on_memory("m")}
        CALL (m, id) {{
            MATCH (c:Chunk)-[:PART_OF]->(m)
            WITH c, c.position IN $chunks[id] AS is_given
            WHERE is_given OR c.position < {_CHUNKS_PROFILED}
            RETURN collect(CASE WHEN is_given THEN c.text END) AS texts,
                2 * max({cosine}) - 1 AS cosine
        }}
        RETURN properties(m), texts, cosine
        """
    asked = packed(meaning.vector) if meaning else None
    rows = view.rows(query, chunks=chunks, vector=asked, **selection.parameters(view))
    return [(record_from(stored), texts, cosine) for stored, texts, cosine in rows]


def profiles(
    view: View,
    index: VectorIndex,
    chosen: Sequence[tuple[str, int]],
    terms: Sequence[str],
    vector: Vector | None,
    others: Sequence[ChunkMatch],
    neighbours: int,
) -> dict[str, Profile]:
    """Return a profile of each chosen (memory id, chunk position), with so many `neighbours`."""
    query = f"""
        WITH COLLECT {{
            UNWIND $others AS other
            MATCH (c:Chunk {{position: other[1]}})-[:PART_OF]->(m:Memory {{id: other[0]}})
            WHERE m.space IN $readable
            RETURN [m.id, c.{index.property}]
        }} AS others
        UNWIND $chosen AS chosen
        MATCH (c:Chunk {{position: chosen[1]}})-[:PART_OF]->(m:Memory {{id: chosen[0]}})
        WHERE m.space IN $readable
        WITH m, c, others, c.{index.property} AS own, COLLECT {{
            MATCH (part:Chunk)-[:PART_OF]->(m) WHERE part = c OR part.position < {_CHUNKS_PROFILED}
            RETURN [' ' + part.terms + ' ',
                vector.similarity.cosine(part.{index.property}, $vector)]
        }} AS parts
        RETURN collect([m.id, m.kind = 'documents', c.terms,
            [term IN $terms WHERE any(part IN parts WHERE part[0] CONTAINS term) | trim(term)],
            2 * coll.max([part IN parts WHERE part[1] IS NOT NULL | part[1]]) - 1,
            [other IN others WHERE other[0] <> m.id | vector.similarity.cosine(own, other[1])]])
        """
    rows = view.value(
        query,
        chosen=chosen,
        terms=[f" {term} " for term in terms],
        vector=None if vector is None else packed(vector),
        others=[each[:2] for each in others],
    )
    found = {}
    for id_, is_record, held, shared, cosine, around in rows or ():
        closest = [2 * each - 1 for each in sorted(filter(None, around))[-neighbours:]]
        found[id_] = Profile(is_record, shared, len(set(held.split())), cosine, closest)
    return found


def load_hits(
    view: View,
    index: VectorIndex,
    chosen: Sequence[tuple[str, int]],
    vector: Vector | None,
    visible: list[str],
    at: int,
) -> dict[str, RecallHit]:
    """Load the chosen (memory id, chunk position) pairs with their passages and relations."""
    query = f"""
        UNWIND $chosen AS chosen
        MATCH (c:Chunk {{position: chosen[1]}})-[:PART_OF]->(m:Memory {{id: chosen[0]}})
        WHERE m.audience IN $visible
        RETURN collect([properties(m), CASE WHEN c.text <> m.content THEN c.text END,
            c.context, c.terms,
            2 * vector.similarity.cosine(c.{index.property}, $vector) - 1,
            {relations.edges_around("m", _RELATIONS_SHOWN)},
            CASE WHEN EXISTS {{ (m)-[:DEPENDS_ON]->() }}
                THEN {history.superseded_dependencies_cypher("m")} ELSE [] END,
            {inbox.disputing("m")}])
        """
    asked = None if vector is None else packed(vector)
    rows = view.value(query, chosen=chosen, vector=asked, visible=visible, at=at) or ()
    return {hit.record.id: hit for hit in map(_hit_from, rows)}


def passages(view: View, chosen: Sequence[tuple[str, int]]) -> dict[str, str]:
    """Return each chosen chunk with its date, and its headings or the turn before it."""
    query = """
        UNWIND $chosen AS chosen
        MATCH (c:Chunk {position: chosen[1]})-[:PART_OF]->(m:Memory {id: chosen[0]})
        WHERE m.space IN $readable
        OPTIONAL MATCH (before:Memory)-[:NEXT]->(m) WHERE before.audience = m.audience
        RETURN m.id, coalesce(right(before.content, 120) + ' ', '') + c.context + ' ' + c.text,
            CASE WHEN m.dated THEN m.valid_from END
        """
    rows = view.rows(query, chosen=chosen)
    return {id_: text if at is None else f"{date_in_words(at)}. {text}" for id_, text, at in rows}


def bots_and_texts(
    view: View, authors: Iterable[str], chosen: Sequence[tuple[str, int]]
) -> tuple[list[str], list[str]]:
    """Return those of the authors that are bots, and the texts of the chosen chunks."""
    query = """
        RETURN COLLECT {
            UNWIND $names AS name MATCH (u:User {key: name[1]}) WHERE u.bot RETURN name[0]
        }, COLLECT {
            UNWIND $chosen AS chosen
            MATCH (c:Chunk {position: chosen[1]})-[:PART_OF]->(m:Memory {id: chosen[0]})
            WHERE m.space IN $readable
            RETURN coalesce(m.title + ' ', '') + c.text
        }
        """
    names = [(name, name_key(name)) for name in authors]
    ((bots, texts),) = view.rows(query, names=names, chosen=chosen)
    return bots, texts


def _passes(selection: Selection) -> str:
    """Return the condition on the chunk `c` for the filters that the index cannot apply."""
    if selection.fits_index:
        return "true"
    return f"EXISTS {{ (c)-[:PART_OF]->(m) WHERE {selection.on_memory('m')} }}"


def _hit_from(row: list[Any]) -> RecallHit:
    stored, passage, context, terms, cosine, around, *references = row
    record = record_from(stored)
    related = relations.merged(record.reference(), around)
    foundations, disputing = ([MemoryRef(**each) for each in found] for found in references)
    title = f"{record.title} > "
    section = context.removeprefix(title) if passage and context.startswith(title) else None
    return RecallHit(record, passage, section, terms, cosine, related, foundations, disputing)
