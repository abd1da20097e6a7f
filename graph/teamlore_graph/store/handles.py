"""The names by which memories refer to each other: paths, numbers and titles.

A handle is stored as soon as either side uses it, so a reference finds its target whichever
arrives first. Only its hash is kept.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from teamlore_graph.database import View
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record, record_from

Use = Literal["KNOWN_AS", "CITES"]


def replace(view: View, space: str, use: Use, handles: Mapping[str, Collection[str]]) -> None:
    """Set the handles that each memory id is known as, or cites."""
    if not handles:
        return
    view.run(
        f"""
        UNWIND $memories AS memory
        MATCH (m:Memory {{id: memory.id, space: $space}}) WHERE m.space IN $readable
        CALL (m, memory) {{
            MATCH (m)-[old:{use}]->(h:Handle) WHERE NOT h.key IN memory.keys
            DELETE old
            WITH h WHERE NOT EXISTS {{ (h)--() }} DELETE h
        }}
        WITH m, memory
        UNWIND memory.keys AS key
        MERGE (h:Handle {{key: key}}) ON CREATE SET h.space = $space
        MERGE (m)-[:{use}]->(h)
        """,
        space=space,
        memories=[
            {"id": memory_id, "keys": sorted({derived_key(space, name) for name in names})}
            for memory_id, names in handles.items()
        ],
    )


def bearers(view: View, space: str, names: Iterable[str]) -> dict[str, list[Record]]:
    """Return the memories known by each of the names."""
    name_of = {derived_key(space, name): name for name in names}
    found: dict[str, list[Record]] = defaultdict(list)
    query = """
        UNWIND $keys AS key
        MATCH (m:Memory)-[:KNOWN_AS]->(:Handle {key: key}) WHERE m.space IN $readable
        RETURN key, properties(m)
        """
    for key, stored in view.rows(query, keys=list(name_of)) if name_of else ():
        found[name_of[key]].append(record_from(stored))
    return found


def hand_citers_to(view: View, job_id: str, ids: Collection[str]) -> None:
    """Have the job link again whatever cites one of these memories' names."""
    view.run(
        """
        UNWIND $ids AS id
        MATCH (:Memory {id: id})-[:KNOWN_AS]->(:Handle)<-[:CITES]-(citer:Memory)
        WHERE citer.space IN $readable AND NOT citer.id IN $ids
        SET citer.link_job = $job_id
        """,
        ids=list(ids),
        job_id=job_id,
    )
