"""The findings of the check that a team has silenced. Each goes when its memory does."""

from collections.abc import Iterable

from teamlore_core.times import now
from teamlore_graph.database import View

_EVERYWHERE = "**"


def add(
    view: View, memory_id: str, kind: str, file: str | None, user: str, at: int | None = None
) -> None:
    query = """
        MATCH (m:Memory {id: $id}) WHERE m.space IN $readable
        MERGE (m)<-[:DISMISSAL_OF]-(d:Dismissal {kind: $kind, file: $file})
        ON CREATE SET d.space = m.space, d.by = $user, d.at = $at
        """
    view.run(query, id=memory_id, kind=kind, file=file or _EVERYWHERE, user=user, at=at or now())


def remove(view: View, memory_id: str, kind: str, file: str | None) -> None:
    """Remove the dismissal for that file, or without one every dismissal of the kind."""
    query = """
        MATCH (m:Memory {id: $id})<-[:DISMISSAL_OF]-(d:Dismissal {kind: $kind})
        WHERE m.space IN $readable AND ($file IS NULL OR d.file = $file)
        DETACH DELETE d
        """
    view.run(query, id=memory_id, kind=kind, file=file)


def of_memories(view: View, ids: Iterable[str]) -> dict[tuple[str, str], list[str]]:
    """Return, by memory and kind, the files, folders and globs that are silenced."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})<-[:DISMISSAL_OF]-(d:Dismissal) WHERE m.space IN $readable
        RETURN id, d.kind, collect(d.file)
        """
    return {(id_, kind): files for id_, kind, files in view.rows(query, ids=list(ids))}
