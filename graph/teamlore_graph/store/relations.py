"""Typed relations between memories.

Each source of a relation (either memory's text, a comparison, a person) keeps an edge of its own,
so that it can be withdrawn alone. Readers get the edges of a pair merged.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from teamlore_core.errors import NotFound
from teamlore_core.models import Page
from teamlore_core.models.relations import MemoryRef, Origin, Relation, RelationType
from teamlore_core.times import now
from teamlore_graph import cursors
from teamlore_graph.database import View
from teamlore_graph.records import OPEN_ENDED, Record
from teamlore_graph.selection import Selection

TYPES: tuple[RelationType, ...] = get_args(RelationType)
ANY_TYPE = "|".join(TYPES)
SYMMETRIC = ("RELATED_TO", "CONTRADICTS")

# `caller`: sent with the memory. `person`: added or confirmed later. The others are automatic.
Basis = Literal["reference", "comparison", "similarity", "caller", "person"]
MANUAL = ("caller", "person")
# A mere proposal counts only if the memory itself says that it has given way.
_PARTLY_SUPERSEDED = """
    UNWIND $ids AS id
    MATCH (m:Memory {id: id})<-[r:SUPERSEDES]-(later:Memory)
    WHERE m.space IN $readable AND (later.audience IN $readable OR later.audience = m.audience)
    WITH m, later, collect(r) AS claims ORDER BY later.valid_from
    WHERE any(claim IN claims WHERE claim.partial) AND later.status <> 'rejected'
        AND (later.status <> 'proposed' OR any(claim IN claims WHERE claim.stated_in = m.id))
    """


class Edge(Struct, kw_only=True):
    type: RelationType
    source: str
    target: str
    basis: Basis
    stated_in: str
    origin: Origin = "stated"
    confidence: float = 1.0
    evidence: str
    partial: bool = False
    confirmed_by: str | None = None


def relation_id(type_: RelationType, source: str, target: str) -> str:
    return f"{source}-{type_.lower()}-{target}"


def parse_id(relation: str) -> tuple[RelationType, str, str]:
    match relation.split("-"):
        case [source, name, target]:
            for type_ in TYPES:
                if type_.lower() == name:
                    return type_, source, target
    raise NotFound("There is no relation with that id.")


def add(view: View, edges: Sequence[Edge]) -> None:
    """Store the edges, except automatic ones that a person has removed before."""
    query = """
        UNWIND $edges AS edge
        MATCH (a:Memory {id: edge.source}), (b:Memory {id: edge.target})
        WHERE a.space IN $readable AND b.space IN $readable AND a <> b
            AND (edge.basis = 'person' OR NOT EXISTS {
                (a)-[d:DISMISSED {type: edge.type}]-(b)
                WHERE startNode(d) = a OR edge.type IN $symmetric })
        CALL (a, b, edge) {
            MATCH (a)-[earlier {type: edge.type, basis: edge.basis, stated_in: edge.stated_in}]->(b)
            DELETE earlier
        }
        CREATE (a)-[r:$(edge.type)]->(b) SET r = edge
        """
    view.run(query, edges=msgspec.to_builtins(edges), symmetric=SYMMETRIC)


def withdraw(view: View, ids: Iterable[str]) -> list[str]:
    """Remove the edges that linking these memories made; return the other ends of SUPERSEDES."""
    query = f"""
        UNWIND $ids AS id
        MATCH (m:Memory {{id: id}})-[r:{ANY_TYPE}]-(other:Memory)
        WHERE m.space IN $readable AND r.stated_in = id AND NOT r.basis IN $manual
        WITH r, other.id AS other, type(r) = 'SUPERSEDES' AS superseding
        DELETE r
        WITH other WHERE superseding
        RETURN DISTINCT other
        """
    return view.column(query, ids=list(ids), manual=MANUAL)


def requote(view: View, evidence: Mapping[str, str]) -> None:
    """Give the relations that were sent with each memory its new text as their evidence.

    The contradictions that the model found with its earlier text are removed.
    """
    query = f"""
        UNWIND keys($evidence) AS id
        MATCH (m:Memory {{id: id}}) WHERE m.space IN $readable
        CALL (m) {{ MATCH (m)-[found:CONTRADICTS {{basis: 'comparison'}}]-() DELETE found }}
        MATCH (m)-[r:{ANY_TYPE} {{basis: 'caller'}}]->() SET r.evidence = $evidence[id]
        """
    view.run(query, evidence=evidence)


def dismiss(view: View, type_: RelationType, source: str, target: str, by: str) -> bool:
    """Remove a relation if it is there, and remember that, so that linking leaves it out."""
    arrow = "-" if type_ in SYMMETRIC else "->"
    query = f"""
        MATCH (a:Memory {{id: $source}})-[r:{type_}]{arrow}(b:Memory {{id: $target}})
        WHERE a.space IN $readable AND b.space IN $readable
        DELETE r
        WITH DISTINCT a, b
        MERGE (a)-[d:DISMISSED {{type: $type}}]->(b) SET d.by = $by
        RETURN true
        """
    return bool(view.value(query, type=type_, source=source, target=target, by=by))


def retract(view: View, type_: RelationType, source: str, target: str) -> None:
    """Remove only what a person said of a relation, and leave linking free to find it."""
    query = f"""
        MATCH (a:Memory {{id: $source}})-[r:{type_} {{basis: 'person'}}]->(b:Memory {{id: $target}})
        WHERE a.space IN $readable AND b.space IN $readable DELETE r
        """
    view.run(query, source=source, target=target)


def dismissed_by(view: View, type_: RelationType, source: str, target: str) -> str | None:
    """Return who removed a relation, unless it has been added again."""
    arrow = "-" if type_ in SYMMETRIC else "->"
    query = f"""
        MATCH (a:Memory {{id: $a}})-[d:DISMISSED {{type: $type}}]{arrow}(b:Memory {{id: $b}})
        WHERE a.space IN $readable AND b.space IN $readable AND NOT EXISTS {{ (a)-[:{type_}]-(b) }}
        RETURN d.by LIMIT 1
        """
    return view.one(str, query, type=type_, a=source, b=target)


def later_neighbours(view: View, ids: Sequence[str]) -> dict[str, list[tuple[str, int, bool]]]:
    """Return (text, date, whether it contradicts) for the later memories related to each."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})-[r:CONTRADICTS|RELATED_TO]-(later:Memory {status: 'current'})
        WHERE m.space IN $readable AND later.audience = m.audience
            AND later.valid_from > m.valid_from
        RETURN id, collect([later.content, later.valid_from, type(r) = 'CONTRADICTS'])
        """
    return dict(view.rows(query, ids=ids))


def edges_around(variable: str, most: tuple[int, int] | None = None) -> str:
    """Return Cypher for the visible edges of a memory. `merged` reads its result.

    `most` keeps only the strongest typed edges, and the strongest RELATED_TO. The query needs
    `$visible` audiences, since a session's memories stay hidden from outside it.
    """

    def collected(types: str, limit: int | None) -> str:
        strongest = f"WITH r, other ORDER BY r.confidence DESC LIMIT {limit}" if limit else ""
        return f"""COLLECT {{
            MATCH ({variable})-[r:{types}]-(other)
            WHERE other.audience IN $visible OR other.audience = {variable}.audience
            {strongest}
            RETURN [properties(r), other.id, other.ref, other.label, other.status]
        }}"""

    if most is None:
        return collected(ANY_TYPE, None)
    typed = "|".join(type_ for type_ in TYPES if type_ != "RELATED_TO")
    return f"{collected(typed, most[0])} + {collected('RELATED_TO', most[1])}"


def merged(memory: MemoryRef, around: list[list[Any]]) -> list[Relation]:
    """Turn the value of `edges_around` into one relation for each type and direction."""
    ends = {memory.id: memory}
    for _, other, ref, label, status in around:
        ends[other] = MemoryRef(id=other, ref=ref, title=label, status=status)
    relations = _relations([properties for properties, *_ in around], ends)
    return sorted(
        relations, key=lambda each: (each.type == "RELATED_TO", -each.confidence, each.id)
    )


def of_memory(view: View, memory: MemoryRef, visible: list[str]) -> list[Relation]:
    query = f"MATCH (m:Memory {{id: $id}}) WHERE m.space IN $readable RETURN {edges_around('m')}"
    return merged(memory, view.value(query, id=memory.id, visible=visible) or [])


def among(view: View, ends: Sequence[MemoryRef]) -> list[Relation]:
    """Return the relations that have both their ends among these memories."""
    by_id = {end.id: end for end in ends}
    query = f"""
        UNWIND $ids AS id
        MATCH (a:Memory {{id: id}})-[r:{ANY_TYPE}]->(b)
        WHERE b.id IN $ids AND a.space IN $readable AND b.space IN $readable
        RETURN properties(r)
        """
    stored = view.column(query, ids=list(by_id))
    return sorted(_relations(stored, by_id), key=lambda relation: relation.id)


def between(view: View, type_: RelationType, source: Record, target: Record) -> Relation:
    """Return a relation that is known to exist."""
    found = (e for e in among(view, [source.reference(), target.reference()]) if e.type == type_)
    return next(each for each in found if each.source.id == source.id or type_ in SYMMETRIC)


def neighbours(
    view: View, ids: Iterable[str], visible: list[str], *, weak: bool, until: int = OPEN_ENDED
) -> dict[str, dict[str, int]]:
    """Return each memory's neighbours with their dates, the strongest first.

    `weak` includes mere similarity.
    """
    query = f"""
        UNWIND $ids AS id
        MATCH (m:Memory {{id: id}}) WHERE m.space IN $readable
        RETURN id, COLLECT {{
            MATCH (m)-[r:{ANY_TYPE}]-(other)
            WHERE other.audience IN $visible AND ($weak OR r.basis <> 'similarity')
                AND other.valid_from <= $until
            RETURN [other.id, other.valid_from]
            ORDER BY r.basis = 'similarity', type(r) = 'RELATED_TO',
                NOT type(r) IN ['SUPERSEDES', 'CONTRADICTS'], startNode(r) <> m,
                r.confidence DESC, other.valid_from DESC, other.id
        }}
        """
    rows = view.rows(query, ids=list(ids), visible=visible, weak=weak, until=until)
    return {memory_id: dict(others) for memory_id, others in rows}


def partial_successors(view: View, ids: Iterable[str]) -> dict[str, list[MemoryRef]]:
    """Return what has replaced a part of each memory that is not retired, earliest first."""
    query = f"""{_PARTLY_SUPERSEDED} AND m.status IN ['current', 'proposed']
            AND later.valid_from <= $now
        RETURN m.id, collect(later {{.id, .ref, .status, title: later.label}})
        """
    rows = view.rows(query, ids=list(ids), now=now())
    return {id_: [MemoryRef(**each) for each in later] for id_, later in rows}


def partly_superseded_from(view: View, ids: Iterable[str]) -> dict[str, int]:
    """Return the date on which a part of each memory was first replaced, where one was."""
    query = f"{_PARTLY_SUPERSEDED} RETURN m.id, min(later.valid_from)"
    return dict(view.rows(query, ids=list(ids)))


def starting_in(
    view: View,
    selection: Selection,
    visible: list[str],
    type_: RelationType | None,
    cursor: str | None,
    limit: int,
) -> Page[Relation]:
    """Page through the relations whose source is selected, in the order of their ids."""
    _, after = cursors.position_of(cursor, cursors.FIRST)
    found: list[Relation] = []
    from_memory = after.partition("-")[0]
    parameters = selection.parameters(view) | {"limit": limit + 1, "visible": visible}
    query = f"""
        MATCH (m:Memory) WHERE m.id >= $from_memory AND {selection.on_memory("m")}
            AND EXISTS {{ (m)-[:{type_ or ANY_TYPE}]->() }}
        WITH m ORDER BY m.id LIMIT $limit
        RETURN m {{.id, .ref, .status, title: m.label}}, {edges_around("m")}
        """
    while len(found) <= limit:
        rows = view.rows(query, from_memory=from_memory, **parameters)
        for end, around in rows:
            found += [
                relation
                for relation in merged(MemoryRef(**end), around)
                if relation.source.id == end["id"]
                and relation.id > after
                and type_ in (None, relation.type)
            ]
            from_memory = end["id"] + "~"  # Sorts just after that id.
        if len(rows) <= limit:
            break
    return cursors.page(sorted(found, key=lambda each: each.id), limit, lambda each: (0, each.id))


def _relations(stored: list[dict[str, Any]], ends: dict[str, MemoryRef]) -> list[Relation]:
    by_pair: dict[frozenset[str], list[Edge]] = defaultdict(list)
    for edge in msgspec.convert(stored, list[Edge]):
        by_pair[frozenset((edge.source, edge.target))].append(edge)
    return [_relation(each, ends) for edges in by_pair.values() for each in _grouped(edges)]


def _grouped(edges: list[Edge]) -> list[list[Edge]]:
    """Group one pair's edges by type and direction, without those that another makes redundant."""
    if any(edge.type == "SUPERSEDES" and not edge.partial for edge in edges):
        edges = [edge for edge in edges if edge.type != "CONTRADICTS" or edge.basis in MANUAL]
    if any(edge.type != "RELATED_TO" for edge in edges):
        edges = [edge for edge in edges if edge.type != "RELATED_TO" or edge.basis in MANUAL]
    groups: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in edges:
        groups[edge.type, "" if edge.type in SYMMETRIC else edge.source].append(edge)
    return list(groups.values())


def _relation(parallel: list[Edge], ends: dict[str, MemoryRef]) -> Relation:
    """Merge edges of one type and direction. The most trusted one gives the details."""
    ranked = sorted(parallel, key=_trust, reverse=True)
    best = ranked[0]
    # A confirmation keeps the sentence that it confirms.
    quoted = next((edge for edge in ranked if edge.basis != "person"), best)
    return Relation(
        id=relation_id(best.type, best.source, best.target),
        type=best.type,
        source=ends[best.source],
        target=ends[best.target],
        confidence=best.confidence,
        origin=best.origin,
        evidence=quoted.evidence,
        partial=best.partial if best.basis == "person" else any(edge.partial for edge in ranked),
        confirmed_by=best.confirmed_by,
    )


def _trust(edge: Edge) -> tuple[bool, bool, float, bool, str]:
    is_own = edge.stated_in == edge.source
    return edge.basis == "person", edge.origin == "stated", edge.confidence, is_own, edge.source
