"""Counts of what happened to each memory.

A `Usage` node has no relationship, so writing one locks neither its memory nor a space. It belongs
to the namespace, as its memory may move between spaces. Every read checks access on the memory.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from teamlore_core.models.usage import Event, Mark, Usage
from teamlore_core.times import now, today
from teamlore_graph.database import View
from teamlore_graph.keys import derived_key

_WRITE = """
    UNWIND $uses AS given
    MATCH (m:Memory {id: given.memory_id})
    MATCH (n:Namespace {id: split(m.space, '_')[0]})
    MERGE (u:Usage {key: given.key})
    ON CREATE SET u.memory_id = given.memory_id, u.namespace_id = n.id, u.count = 0
    SET u.event = given.event, u.at = given.at, u.rule = given.rule
    """


class Use(NamedTuple):
    """`at` is the start of a day. Marks and confirmations keep their time, as their order counts.

    `rule` is the one that stopped a change.
    """

    memory_id: str
    event: Event
    at: int
    rule: str | None = None


def add(view: View, counts: Mapping[Use, int]) -> None:
    """Add to the counts of the memories that still exist, in any space."""
    # All writers lock in the order of the keys, so that none deadlocks.
    keyed = sorted((derived_key(*use), use) for use in counts)
    uses = [use._asdict() | {"key": key, "count": counts[use]} for key, use in keyed]
    view.run(f"{_WRITE} SET u.count = u.count + given.count", uses=uses)


def mark(view: View, memory_id: str, user_id: str, given: Mark) -> None:
    """Store a mark, in place of any that the user gave the memory today."""
    key = derived_key(memory_id, user_id, today())
    use = Use(memory_id, given, now())._asdict() | {"key": key}
    view.run(f"{_WRITE} SET u.count = 1", uses=[use])


def drop_orphans(view: View, ids: Iterable[str]) -> None:
    """Delete the counts of those of the memories that no longer exist."""
    query = """
        UNWIND $ids AS id
        WITH id WHERE NOT EXISTS { (:Memory {id: id}) }
        MATCH (u:Usage {memory_id: id})
        WITH u ORDER BY u.key DELETE u
        """
    view.run(query, ids=list(ids))


def of_memory(view: View, memory_id: str) -> Usage:
    query = """
        MATCH (m:Memory {id: $id}) WHERE m.space IN $readable
        MATCH (u:Usage {memory_id: $id})
        RETURN u.event, sum(u.count)
        """
    return Usage(**dict(view.rows(query, id=memory_id)))
