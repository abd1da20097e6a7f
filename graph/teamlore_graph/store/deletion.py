"""Deleting memories, and everything that was derived from them."""

from collections.abc import Collection, Iterable

from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import episodes, relations, statuses


def erase(view: View, ids: Collection[str]) -> list[Record]:
    """Delete the memories, and return those that are current again. Hold the space's lock."""
    statuses.bridge(view, ids)
    chained = unlink(view, ids)
    view.run(
        """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $readable
        CALL (m) { MATCH (m)<-[:PART_OF|BODY_OF|EDIT_OF|DISMISSAL_OF]-(part) DETACH DELETE part }
        CALL (m) {
            MATCH (s:Space {key: m.space}) WHERE m.kind = 'code' SET s.code_changed_at = $now
        }
        DETACH DELETE m
        """,
        ids=list(ids),
        now=now(),
    )
    return statuses.recompute(view, chained)


def unlink(view: View, ids: Collection[str]) -> list[str]:
    """Cut the memories out of their space's automatic structure; return who needs settling."""
    episodes.detach(view, ids)
    chained = view.column(
        """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})-[:SUPERSEDES]-(other:Memory) WHERE m.space IN $readable
        RETURN other.id
        """,
        ids=list(ids),
    )
    view.run(
        f"""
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
        """,
        ids=list(ids),
        manual=relations.MANUAL,
    )
    return chained


def tombstone_keys(record: Record) -> set[str]:
    """Return what its tombstones hold. The wording covers the rewordings that merged into it."""
    return set(filter(None, (record.fingerprint, record.sent_fingerprint, record.wording_key)))


def add_tombstones(view: View, records: Iterable[Record]) -> None:
    """Leave tombstones, and blank the same text wherever it still waits in a job."""
    view.run(
        """
        UNWIND $graves AS grave
        WITH grave WHERE grave.space IN $readable
        MERGE (t:Tombstone {fingerprint: grave.fingerprint}) SET t.space = grave.space, t.at = $now
        WITH grave
        MATCH (item:JobItem {fingerprint: grave.fingerprint}) REMOVE item.payload
        """,
        graves=[
            {"space": record.space, "fingerprint": fingerprint}
            for record in records
            for fingerprint in tombstone_keys(record)
        ],
        now=now(),
    )


def tombstoned(view: View, fingerprints: Iterable[str], since: int = 0) -> set[str]:
    """Return those that were forgotten after that time, or at one that was not recorded."""
    return set(
        view.column(
            """
            UNWIND $fingerprints AS fingerprint
            MATCH (t:Tombstone {fingerprint: fingerprint})
            WHERE t.space IN $readable AND coalesce(t.at > $since, true)
            RETURN fingerprint
            """,
            fingerprints=list(fingerprints),
            since=since,
        )
    )


def withheld(view: View, identities: Iterable[str | None]) -> set[str]:
    """Return the identities of items that someone has taken from the team, and still keeps."""
    query = "UNWIND $identities AS identity MATCH (:Memory {withheld: identity}) RETURN identity"
    asked = [each for each in identities if each]
    return set(view.column(query, identities=asked)) if asked else set()
