"""A memory's edits, its predecessors and successors, and the memories that depend on it."""

from collections.abc import Iterator, Sequence
from typing import Any

from teamlore_core.models.graph import Dependant, Edit
from teamlore_core.models.relations import MemoryRef
from teamlore_graph.database import View
from teamlore_graph.mapping import from_stored
from teamlore_graph.records import Record

_TRACKED = (
    "content",
    "title",
    "when",
    "pinned",
    "stated_status",
    "scope",
    "lifetime",
    "tags",
    "files",
    "rules",
    "ref",
    "valid_from",
)


def record_edits(view: View, changes: Sequence[tuple[Record, Record]], by: str) -> None:
    """Store an edit for each (before, after) pair that differs in something that people see."""
    edits = [
        {
            "memory": before.id,
            # The earlier space, so that sharing a memory does not share its private past.
            "space": before.space,
            "at": after.updated_at,
            "by": by,
            "changed": changed,
            "content": before.content,
            "title": before.title,
            "ref": before.ref,
            "status": before.stated_status,
        }
        for before, after in changes
        if (changed := differences(before, after))
    ]
    add_edits(view, edits)


def add_edits(view: View, edits: list[dict[str, Any]]) -> None:
    """Store edits, given as their properties and the id of their `memory`."""
    query = """
        UNWIND $edits AS edit
        MATCH (m:Memory {id: edit.memory}) WHERE m.space IN $readable
        CREATE (e:Edit)-[:EDIT_OF]->(m) SET e = edit REMOVE e.memory
        """
    view.run(query, edits=edits)


def edits(view: View, memory_id: str) -> list[Edit]:
    query = """
        MATCH (e:Edit)-[:EDIT_OF]->(m:Memory {id: $id})
        WHERE m.space IN $readable AND e.space IN $readable
        RETURN e {.at, .by, .changed, .content, .title, .ref, .status} ORDER BY e.at
        """
    return [from_stored(Edit, each) for each in view.column(query, id=memory_id)]


def chain(view: View, memory_id: str, visible: list[str]) -> set[str]:
    """Return the memory's id, with those of all its predecessors and successors."""
    arrows = ("<-[r:SUPERSEDES]-", "-[r:SUPERSEDES]->")
    steps = (step for arrow in arrows for step in _walk(view, memory_id, arrow, visible))
    return {memory_id, *(step.memory.id for step in steps)}


def dependants(view: View, memory_id: str, visible: list[str]) -> list[Dependant]:
    return list(_walk(view, memory_id, "<-[r:DEPENDS_ON]-", visible))


def superseded_dependencies(view: View, memory_id: str, visible: list[str]) -> list[MemoryRef]:
    query = f"MATCH (m:Memory {{id: $id}}) RETURN {superseded_dependencies_cypher('m')}"
    return [MemoryRef(**each) for each in view.value(query, id=memory_id, visible=visible) or ()]


def superseded_dependencies_cypher(variable: str) -> str:
    """Return Cypher for the superseded memories that one depends on. It needs `$visible`."""
    return f"""COLLECT {{
        MATCH path = ({variable})-[:DEPENDS_ON*1..6]->(base:Memory {{status: 'superseded'}})
        WHERE all(step IN nodes(path) WHERE step.audience IN $visible)
        WITH DISTINCT base
        WHERE base <> {variable} AND coalesce(base.successor_id, '') <> {variable}.id
        RETURN base {{.id, .ref, .status, title: base.label}} LIMIT 5
    }}"""


def differences(before: Record, after: Record) -> list[str]:
    """Return the names of the fields that differ, as an edit lists them."""
    changed = [name for name in _TRACKED if getattr(before, name) != getattr(after, name)]
    is_comparable = before.kind == "documents" and before.space == after.space
    if is_comparable and before.fingerprint != after.fingerprint:
        changed.append("text")
    return [name.removeprefix("stated_") for name in changed]


def _walk(view: View, start: str, arrow: str, visible: list[str]) -> Iterator[Dependant]:
    """Search breadth first, so that each memory is reached once, by its shortest path."""
    seen, frontier, depth = {start}, [start], 0
    query = f"""
        UNWIND $ids AS id
        MATCH (:Memory {{id: id}}){arrow}(m:Memory)
        WHERE m.audience IN $visible
        RETURN m {{.id, .ref, .status, title: m.label}}, id, r.evidence
        ORDER BY r.basis = 'person', r.confidence DESC
        """
    while frontier:
        depth += 1
        rows = view.rows(query, ids=frontier, visible=visible)
        frontier = []
        for memory, via, evidence in rows:
            if memory["id"] not in seen:
                seen.add(memory["id"])
                frontier.append(memory["id"])
                yield Dependant(memory=MemoryRef(**memory), depth=depth, via=via, evidence=evidence)
