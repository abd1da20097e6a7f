"""A memory through time: its edits, its chain of successors, and what rests on it."""

from collections.abc import Iterator, Sequence

from teamlore_core.models.history import Dependant, Edit
from teamlore_core.models.relations import MemoryRef
from teamlore_core.times import to_datetime
from teamlore_graph.database import View
from teamlore_graph.records import Record

_TRACKED = (
    "content",
    "title",
    "stated_status",
    "scope",
    "lifetime",
    "tags",
    "files",
    "ref",
    "valid_from",
)


def record_edits(view: View, changes: Sequence[tuple[Record, Record]], by: str) -> None:
    """Keep what each (before, after) pair was before, if anything that people see differs."""
    edits = [
        {
            "memory": before.id,
            "properties": {
                # The earlier space, so that sharing a memory does not share its private past.
                "space": before.space,
                "at": after.updated_at,
                "by": by,
                "changed": changed,
                "content": before.content,
                "title": before.title,
                "ref": before.ref,
                "status": before.stated_status,
            },
        }
        for before, after in changes
        if (changed := differences(before, after))
    ]
    if edits:
        view.run(
            """
            UNWIND $edits AS edit
            MATCH (m:Memory {id: edit.memory}) WHERE m.space IN $readable
            CREATE (e:Edit)-[:EDIT_OF]->(m) SET e = edit.properties
            """,
            edits=edits,
        )


def edits(view: View, memory_id: str) -> list[Edit]:
    stored = view.column(
        """
        MATCH (e:Edit)-[:EDIT_OF]->(m:Memory {id: $id})
        WHERE m.space IN $readable AND e.space IN $readable
        RETURN e {.at, .by, .changed, .content, .title, .ref, .status} ORDER BY e.at
        """,
        id=memory_id,
    )
    return [Edit(**each | {"at": to_datetime(each["at"])}) for each in stored]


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
    """Cypher for the superseded memories that one rests on. The query needs `$visible`."""
    return f"""COLLECT {{
        MATCH path = ({variable})-[:DEPENDS_ON*1..6]->(base:Memory {{status: 'superseded'}})
        WHERE all(step IN nodes(path) WHERE step.audience IN $visible)
        WITH DISTINCT base
        WHERE base <> {variable} AND coalesce(base.successor_id, '') <> {variable}.id
        RETURN base {{.id, .ref, .status, title: base.label}} LIMIT 5
    }}"""


def _walk(view: View, start: str, arrow: str, visible: list[str]) -> Iterator[Dependant]:
    """Go outward a level at a time, so that each memory is met once, by its shortest way."""
    seen, frontier, depth = {start}, [start], 0
    while frontier:
        depth += 1
        rows = view.rows(
            f"""
            UNWIND $ids AS id
            MATCH (:Memory {{id: id}}){arrow}(m:Memory)
            WHERE m.audience IN $visible
            RETURN m {{.id, .ref, .status, title: m.label}}, id, r.evidence
            ORDER BY r.basis = 'person', r.confidence DESC
            """,
            ids=frontier,
            visible=visible,
        )
        frontier = []
        for memory, via, evidence in rows:
            if memory["id"] not in seen:
                seen.add(memory["id"])
                frontier.append(memory["id"])
                yield Dependant(memory=MemoryRef(**memory), depth=depth, via=via, evidence=evidence)


def differences(before: Record, after: Record) -> list[str]:
    changed = [name for name in _TRACKED if getattr(before, name) != getattr(after, name)]
    if (
        before.kind == "documents"
        and before.space == after.space
        and before.fingerprint != after.fingerprint
    ):
        changed.append("text")
    return [name.removeprefix("stated_") for name in changed]
