"""Contradictions between current memories, which stand until a person settles them."""

from collections.abc import Iterable

from teamlore_core.models.relations import MemoryRef
from teamlore_graph.database import View

_SHOWN = 3
_UNSETTLED = """old.status = 'current' AND new.status = 'current'
    AND NOT EXISTS { (new)-[:SUPERSEDES]-(old) }"""


def disputing(variable: str) -> str:
    """Cypher for the newer memories that dispute one. The query needs `$visible` and `$at`."""
    return f"""COLLECT {{
        MATCH ({variable})-[r:CONTRADICTS]-(new)
        WITH {variable} AS old, r, new
        WHERE new.audience IN $visible AND new.valid_from <= $at AND {_UNSETTLED}
            AND (new.valid_from > old.valid_from
                OR (new.valid_from = old.valid_from AND r.source = new.id))
        WITH DISTINCT new ORDER BY new.valid_from DESC, new.id LIMIT {_SHOWN}
        RETURN new {{.id, .ref, .status, title: new.label}}
    }}"""


def disputed_by(
    view: View, ids: Iterable[str], visible: list[str], at: int
) -> dict[str, list[MemoryRef]]:
    """Return, for those of the memories that are disputed, what disputes them, newest first."""
    query = f"""
        UNWIND $ids AS id
        MATCH (m:Memory {{id: id}}) WHERE m.space IN $readable
        RETURN id, {disputing("m")}
        """
    wanted = list(set(ids))
    rows = view.rows(query, ids=wanted, visible=visible, at=at) if wanted else []
    return {id_: [MemoryRef(**each) for each in found] for id_, found in rows if found}


def may_replace(view: View, memory_id: str) -> list[MemoryRef]:
    """Return the memories that this one is suggested to replace, the likeliest first."""
    found = view.column(
        f"""
        MATCH (new:Memory {{id: $id}})-[r:CONTRADICTS {{basis: 'comparison'}}]->(old)
        WHERE new.space IN $readable AND old.audience = new.audience AND {_UNSETTLED}
        RETURN old {{.id, .ref, .status, title: old.label}} ORDER BY r.confidence DESC, old.id
        """,
        id=memory_id,
    )
    return [MemoryRef(**each) for each in found]
