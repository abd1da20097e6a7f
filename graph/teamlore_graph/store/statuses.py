"""Keeps memories' statuses and validity in step with their SUPERSEDES relations."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.records import OPEN_ENDED, Record
from teamlore_graph.store import memories, relations
from teamlore_graph.store.memories import COPY_FILTER_FIELDS
from teamlore_graph.store.relations import Edge
from teamlore_graph.succession import Claim, Validity, bridges, validities

# The properties that a change of status affects.
_STATUS_FIELDS = (*Validity._fields, "stated_status", "retired_at", "disfavoured_in", "changes_at")


def recompute(view: View, ids: Iterable[str]) -> list[Record]:
    """Retire or revive these memories and all in their chains. Hold the space's lock.

    Return those that had been superseded, and are current again.
    """
    records, claims = _chains(view, set(ids))
    revived = []
    for memory_id, validity in validities(records, claims, now()).items():
        before = records[memory_id]
        after = replace(before, **validity._asdict())
        if after != before and before.space in view.access.writable:
            if (before.status, after.status) == ("superseded", "current"):
                after.retired_at = None
                revived.append(after)
            _store(view, after)
    return revived


def retire(view: View, records: Iterable[Record]) -> None:
    """Mark memories as superseded, although no successor says so."""
    for record in records:
        _store(view, replace(record, stated_status="superseded", status="superseded"))


def bridge(view: View, leaving: Collection[str]) -> None:
    """Join the chains across memories that are about to be deleted, so that none is revived."""
    records, claims = _chains(view, set(leaving))
    edges = []
    for successor, target in bridges(records, claims, leaving):
        # It still ended when it did, and not when its new successor began.
        if target.valid_to != OPEN_ENDED:
            _store(view, replace(target, retired_at=target.valid_to))
        edge = Edge(
            type="SUPERSEDES",
            source=successor.id,
            target=target.id,
            basis="caller",
            stated_in=successor.id,
            evidence="A memory that stood between the two has been deleted.",
        )
        edges.append(edge)
    relations.add(view, edges)


def successors_of(view: View, ids: Collection[str]) -> dict[str, list[Record]]:
    """Return, for each memory, those that supersede it directly, or will on their dates."""
    records, claims = _chains(view, set(ids))
    last = {
        memory_id: validity.successor_id or memory_id
        for memory_id, validity in validities(records, claims, OPEN_ENDED).items()
    }
    found: dict[str, list[Record]] = {memory_id: [] for memory_id in ids}
    for successor, target in {(claim.successor, claim.target) for claim in claims}:
        if target in found and last[target] == last[successor] and last[target] != target:
            found[target].append(records[successor])
    return found


def due(view: View) -> list[tuple[str, list[str]]]:
    """Return, by space, the memories whose status changes on a date that has now come."""
    query = "MATCH (m:Memory) WHERE m.changes_at <= $now RETURN m.space, collect(m.id)"
    return view.rows(query, now=now())


def _chains(view: View, start: set[str]) -> tuple[dict[str, Record], set[Claim]]:
    """Load all memories and claims that SUPERSEDES edges connect to these memories."""
    claims: set[Claim] = set()
    seen, frontier = set(start), start
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})-[r:SUPERSEDES]-(other:Memory)
        WHERE m.space IN $readable AND other.space = m.space
        RETURN r.source, r.target, r.partial, r.stated_in = r.target AND r.basis = 'reference',
            r.basis = 'person'
        """
    while frontier:
        rows = view.rows(query, ids=list(frontier))
        claims |= {Claim(*row) for row in rows}
        frontier = {end for row in rows for end in (row[0], row[1])} - seen
        seen |= frontier
    return memories.by_id(view, seen), claims


def _store(view: View, record: Record) -> None:
    fields = {name: value for name, value in record.properties().items() if name in _STATUS_FIELDS}
    query = f"""
        MATCH (m:Memory {{id: $id}}) SET m += $fields
        WITH m
        CALL (m) {{ MATCH (c:Chunk)-[:PART_OF]->(m) SET {COPY_FILTER_FIELDS} }}
        MATCH (m)-[:FROM]->(episode:Episodic)
        UNWIND episode.entity_edges AS uuid
        MATCH ()-[fact:RELATES_TO {{uuid: uuid}}]->()
        SET fact.invalid_at = $ended,
            fact.expired_at = CASE WHEN m.status = 'superseded' THEN datetime() END
        """
    view.run(query, id=record.id, fields=fields, ended=record.valid_until)
