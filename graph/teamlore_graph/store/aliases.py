"""Aliases: the paths, numbers and titles by which memories refer to each other and to code.

An alias is stored as soon as either side uses it, so a reference finds its target whichever
arrives first. Only its hash is kept, in a node with the label `Handle`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from teamlore_graph.database import View
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record, record_from

_Use = Literal["KNOWN_AS", "CITES", "ANCHORED_AT"]


def set_names(
    view: View, space: str, names: Mapping[str, Collection[str]], job_id: str | None
) -> None:
    """Set each memory's aliases, and have the job relink the memories that cite a changed one."""
    query = """
        UNWIND $memories AS memory
        MATCH (m:Memory {id: memory.id}) WHERE m.space IN $readable
        WITH m, memory, [(m)-[:KNOWN_AS]->(h) | h.key] AS held
        UNWIND [key IN held + memory.keys WHERE NOT (key IN held AND key IN memory.keys)] AS key
        MATCH (citer:Memory)-[:CITES]->(:Handle {key: key})
        WHERE NOT EXISTS { (j:Job {id: citer.link_job}) WHERE j.due_at IS NOT NULL }
        SET citer.link_job = $job_id
        """
    view.run(query, memories=_hashed(space, names), job_id=job_id)
    _replace(view, space, "KNOWN_AS", names)


def set_citations(view: View, space: str, cited: Mapping[str, Collection[str]]) -> None:
    """Set the aliases that each memory cites."""
    _replace(view, space, "CITES", cited)


def set_anchors(view: View, space: str, places: Mapping[str, Collection[str]]) -> None:
    """Set the paths and symbols under which each memory is found."""
    _replace(view, space, "ANCHORED_AT", places)


def resolve(view: View, space: str, names: Iterable[str]) -> dict[str, list[Record]]:
    """Return the memories known by each of the names."""
    name_of = {derived_key(space, name): name for name in names}
    found: dict[str, list[Record]] = defaultdict(list)
    query = """
        UNWIND $keys AS key
        MATCH (m:Memory)-[:KNOWN_AS]->(:Handle {key: key}) WHERE m.space IN $readable
        RETURN key, properties(m)
        """
    for key, stored in view.rows(query, keys=list(name_of)):
        found[name_of[key]].append(record_from(stored))
    return found


def _hashed(space: str, names: Mapping[str, Collection[str]]) -> list[dict[str, object]]:
    return [
        {"id": memory_id, "keys": sorted({derived_key(space, name) for name in each})}
        for memory_id, each in names.items()
    ]


def _replace(view: View, space: str, use: _Use, names: Mapping[str, Collection[str]]) -> None:
    query = f"""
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
        """
    view.run(query, space=space, memories=_hashed(space, names))
