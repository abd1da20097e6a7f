"""Deleting memories with everything that was derived from them, and their tombstones."""

from collections.abc import Collection, Iterable

from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import episodes, relations, statuses, usage


def erase(view: View, ids: Collection[str]) -> list[Record]:
    """Delete the memories, and return those that are current again. Hold the space's lock."""
    statuses.bridge(view, ids)
    chained = unlink(view, ids)
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $readable
        CALL (m) { MATCH (m)<-[:PART_OF|BODY_OF|EDIT_OF|DISMISSAL_OF]-(part) DETACH DELETE part }
        CALL (m) {
            MATCH (s:Space {key: m.space}) WHERE m.kind = 'code' SET s.code_changed_at = $now
        }
        DETACH DELETE m
        """
    view.run(query, ids=list(ids), now=now())
    usage.drop_orphans(view, ids)
    return statuses.recompute(view, chained)


def unlink(view: View, ids: Collection[str]) -> list[str]:
    """Remove the memories' automatic links, and return the ids whose status may now change."""
    episodes.detach(view, ids)
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})-[:SUPERSEDES]-(other:Memory) WHERE m.space IN $readable
        RETURN other.id
        """
    chained = view.column(query, ids=list(ids))
    query = f"""
        UNWIND $ids AS id
        MATCH (m:Memory {{id: id}}) WHERE m.space IN $readable
        CALL (m) {{ MATCH (m)-[r:{relations.ANY_TYPE}]-() WHERE NOT r.basis IN $manual DELETE r }}
        CALL (m) {{
            MATCH (m)-[use:KNOWN_AS|CITES|ANCHORED_AT]->(h:Handle) DELETE use
            WITH DISTINCT h WHERE NOT EXISTS {{ (h)--() }} DELETE h
        }}
        CALL (m) {{
            MATCH (earlier)-[:NEXT]->(m)-[:NEXT]->(later) CREATE (earlier)-[:NEXT]->(later)
            UNION ALL
            MATCH (m)-[next:NEXT]-() DELETE next
        }}
        """
    view.run(query, ids=list(ids), manual=relations.MANUAL)
    return chained


def tombstone_keys(record: Record) -> set[str]:
    """Return the hashes to remember. The wording also covers duplicates that merged into it."""
    # A candidate's text changes with the code around it, but its ref does not.
    drawn = record.identity if record.is_drawn else None
    keys = (record.fingerprint, record.sent_fingerprint, record.wording_key, drawn)
    return set(filter(None, keys))


def add_tombstones(view: View, records: Iterable[Record]) -> None:
    """Leave tombstones, and blank the same text wherever it still waits in a job."""
    query = """
        UNWIND $keys AS key
        WITH key[0] AS space, key[1] AS fingerprint WHERE space IN $readable
        MERGE (t:Tombstone {fingerprint: fingerprint}) SET t.space = space, t.at = $now
        WITH fingerprint
        MATCH (item:JobItem {fingerprint: fingerprint}) REMOVE item.payload
        """
    keys = [(record.space, key) for record in records for key in tombstone_keys(record)]
    view.run(query, keys=keys, now=now())


def tombstoned(view: View, fingerprints: Iterable[str], since: int = 0) -> set[str]:
    """Return the hashes that were forgotten after `since`, or at an unknown time."""
    query = """
        UNWIND $fingerprints AS fingerprint
        MATCH (t:Tombstone {fingerprint: fingerprint})
        WHERE t.space IN $readable AND coalesce(t.at > $since, true)
        RETURN fingerprint
        """
    return set(view.column(query, fingerprints=list(fingerprints), since=since))


def withheld(view: View, identities: Iterable[str | None]) -> set[str]:
    """Return the identities of shared items that someone has made private, and still keeps."""
    query = "UNWIND $identities AS identity MATCH (:Memory {withheld: identity}) RETURN identity"
    return set(view.column(query, identities=[each for each in identities if each]))
