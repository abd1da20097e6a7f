"""Removes what deleted namespaces held, a batch at a time, so that it can be resumed."""

from teamlore_graph.access import Access
from teamlore_graph.database import Database

_BATCH = 500

# Each finds the nodes of one space, and the nodes that hang on them.
_HOLDINGS = (
    (
        "(n:Job {space: $space}) WHERE n.created_at > 0",
        "(part:JobItem {job_id: n.id}) WHERE part.position >= 0",
    ),
    (
        "(n:Memory {space: $space})",
        "(n)-[:PART_OF|BODY_OF|EDIT_OF|DISMISSAL_OF|KNOWN_AS|CITES|ANCHORED_AT]-(part)",
    ),
    ("(n:Episodic {group_id: $space})", None),
    ("(n:Entity {group_id: $space})", None),
    ("(n:Clock {space: $space})", None),
    ("(n:Task {space: $space})", None),
    ("(n:Source {space: $space})", None),
    ("(n:Tombstone {space: $space})", None),
    ("(n:Audit {space: $space}) WHERE n.at > 0 AND n.id IS NOT NULL", None),
)


def purge_deleted(database: Database) -> None:
    with database.view(Access.nothing()) as view:
        orphaned = view.column(
            """
            MATCH (s:Space) WHERE NOT EXISTS { (:Namespace {id: s.namespace_id}) }
            RETURN s.key
            """
        )
        for space in orphaned:
            for nodes, parts in _HOLDINGS:
                delete_parts = f"CALL (n) {{ MATCH {parts} DETACH DELETE part }}" if parts else ""
                # Taking the lock waits out a writer that began before the namespace was deleted.
                query = f"""
                    MATCH (s:Space {{key: $space}}) SET s.writes = s.writes + 1
                    WITH s MATCH {nodes} WITH n LIMIT $batch {delete_parts}
                    DETACH DELETE n RETURN count(*)
                    """
                while view.value(query, space=space, batch=_BATCH):
                    pass
            view.run("MATCH (s:Space {key: $space}) DETACH DELETE s", space=space)
