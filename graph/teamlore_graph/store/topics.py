"""Reads the entities and facts of notes and documents.

An entity is shared by all of a space's memories, and so says nothing of who may know of it. Every
query therefore passes through a selected memory.
"""

from collections.abc import Iterable
from typing import NamedTuple

from teamlore_core.models.relations import Status
from teamlore_core.models.topics import RestingMemory
from teamlore_graph.database import View
from teamlore_graph.entities import Entity
from teamlore_graph.selection import Selection

_KIND = "CASE WHEN e:Technology THEN 'Technology' WHEN e:Service THEN 'Service' ELSE 'Name' END"
# Until a memory that has moved is linked again, it has the entities of its old space.
_IS_TOPIC = "e.group_id = m.space AND NOT e:File"


class Naming(NamedTuple):
    """A memory that names an entity. `in_content` goes only by the entity's own spelling."""

    entity: Entity
    memory_id: str
    label: str
    status: Status
    is_decision: bool
    at: int
    in_fact: bool
    in_content: bool


class StatedFact(NamedTuple):
    subject: str
    predicate: str
    target: str
    sentence: str
    memory_id: str


def namings(view: View, selection: Selection) -> list[Naming]:
    """Return all that the selected notes and documents name."""
    match = """
        UNWIND $audiences AS audience
        UNWIND ['notes', 'documents'] AS kind
        MATCH (m:Memory) USING INDEX m:Memory(audience, kind, valid_from)
        WHERE m.audience = audience AND m.kind = kind AND m.valid_from IS NOT NULL
        MATCH (m)-[:ABOUT]->(e:Entity)
        """
    return _namings(view, selection, match)


def namings_of(view: View, selection: Selection, name: str) -> list[Naming]:
    match = "UNWIND $uuids AS uuid MATCH (m:Memory)-[:ABOUT]->(e:Entity {uuid: uuid})"
    return _namings(view, selection, match, uuids=_uuids(selection, [name]))


def facts_about(view: View, selection: Selection, names: Iterable[str]) -> list[StatedFact]:
    """Leave out those of a memory that waits to be linked again, as it may no longer say so."""
    query = f"""
        UNWIND $uuids AS uuid
        MATCH (:Entity {{uuid: uuid}})-[fact:RELATES_TO]-()
        WITH DISTINCT fact
        MATCH (m:Memory {{id: fact.episodes[0]}})
        WHERE {_is_source(selection)} AND fact.group_id = m.space AND m.link_job IS NULL
        RETURN startNode(fact).name, fact.name, endNode(fact).name, fact.fact, m.id
        """
    rows = view.rows(query, uuids=_uuids(selection, names), **selection.parameters(view))
    return [StatedFact(*row) for row in rows]


def resting_on(view: View, selection: Selection, ids: Iterable[str]) -> list[RestingMemory]:
    query = f"""
        UNWIND $ids AS id
        MATCH (m:Memory {{status: 'current'}})-[:DEPENDS_ON]->(base:Memory {{id: id}})
        WHERE {selection.on_memory("m")} AND {selection.on_memory("base")}
            AND coalesce(base.successor_id, '') <> m.id
        WITH DISTINCT m, base ORDER BY m.valid_from DESC, m.id, base.id
        RETURN {{memory: {_reference("m")}, on: {_reference("base")}}}
        """
    return view.many(RestingMemory, query, ids=list(ids), **selection.parameters(view))


def _namings(view: View, selection: Selection, match: str, **more: object) -> list[Naming]:
    query = f"""{match}
        WHERE {_is_source(selection)} AND {_IS_TOPIC}
        WITH m, collect(e) AS entities, COLLECT {{
            MATCH (m)-[:FROM]->(episode)
            UNWIND episode.entity_edges AS fact
            MATCH (subject)-[:RELATES_TO {{uuid: fact}}]->(target)
            UNWIND [subject, target] AS party RETURN party
        }} AS parties
        RETURN collect([
            [e IN entities | [e.name, {_KIND}, e IN parties, m.content CONTAINS e.name]],
            m.id, m.label, m.status, m.decided_in IS NOT NULL, m.valid_from
        ])
        """
    rows = view.value(query, **more, **selection.parameters(view)) or ()
    return [
        Naming(Entity(name, kind), id_, label, status, is_decision, at, in_fact, in_content)
        for entities, id_, label, status, is_decision, at in rows
        for name, kind, in_fact, in_content in entities
    ]


def _is_source(selection: Selection) -> str:
    """A commit or a conversation tells what was so that day, and nothing ever retires it."""
    is_lasting = "(m.kind = 'documents' OR (m.kind = 'notes' AND m.notable_in IS NOT NULL))"
    return f"{selection.on_memory('m')} AND {is_lasting}"


def _uuids(selection: Selection, names: Iterable[str]) -> list[str]:
    return list({Entity(name, "Name").uuid(space) for name in names for space in selection.spaces})


def _reference(variable: str) -> str:
    return f"{variable} {{.id, .ref, .status, title: {variable}.label}}"
