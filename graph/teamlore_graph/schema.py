"""The store's schema version, and the migrations that lead up to it."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from neo4j.exceptions import ClientError

from teamlore_core import __version__
from teamlore_core.errors import Misconfigured, Unavailable
from teamlore_core.names import GLOBAL
from teamlore_core.times import now
from teamlore_graph.access import Access
from teamlore_graph.archives import snapshots
from teamlore_graph.database import Database, View
from teamlore_graph.records import OVERRIDABLE, record_from
from teamlore_graph.store import statuses

Migration = Callable[[View], None]

# The id of `global` is the same on every server, because its tombstones' hashes depend on it.
GLOBAL_ID = "0" * 16

_OLDEST_NEO4J = (2026, 7)
_BATCH = 500

_UNIQUE = {
    "Store": ("singleton",),
    "User": ("id", "key"),
    "Token": ("id", "hash"),
    "SignIn": ("hash",),
    "Namespace": ("id",),
    "NamespaceName": ("key",),
    "Space": ("key",),
    "Clock": ("space",),
    "Memory": ("id", "identity", "current_text_key"),
    "Tombstone": ("fingerprint",),
    "Handle": ("key",),
    "Source": ("key",),
    "Job": ("id",),
    "Task": ("key",),
    "Restore": ("id",),
}
_INDEXED = {
    "Memory": (
        "space",
        "audience recorded_at",
        "notable_in valid_from",
        "decided_in valid_from",
        "audience stale",
        "fleeting_in",
        "anchored_in",
        "disfavoured_in",
        "reviewed_in",
        "wording_key",
        "link_job",
        "thread_key sequence",
    ),
    "Task": ("space",),
    "Tombstone": ("space",),
    "Source": ("space",),
    "Job": ("space created_at", "due_at", "state finished_at"),
    "JobItem": ("job_id position", "fingerprint"),
    "Audit": ("space at id",),
}


def _create_indexes(view: View, label: str, indexes: Sequence[str]) -> None:
    """Each index is given as the names of its properties, with spaces between them."""
    for names in map(str.split, indexes):
        view.run(
            f"CREATE INDEX {label.lower()}_{'_'.join(names)} IF NOT EXISTS "
            f"FOR (n:{label}) ON ({', '.join(f'n.{name}' for name in names)})"
        )


def _create_first_schema(view: View) -> None:
    from teamlore_graph import graphiti  # Slow to import, and needed here only once.

    for label, properties in _UNIQUE.items():
        for name in properties:
            view.run(
                f"CREATE CONSTRAINT unique_{label.lower()}_{name} IF NOT EXISTS "
                f"FOR (n:{label}) REQUIRE n.{name} IS UNIQUE"
            )
    for label, indexes in _INDEXED.items():
        _create_indexes(view, label, indexes)
    view.run(
        "CREATE FULLTEXT INDEX chunk_terms IF NOT EXISTS FOR (c:Chunk) "
        "ON EACH [c.terms, c.audience] OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}"
    )
    graphiti.create_indexes(view)
    query = """
        MERGE (s:Store {singleton: true}) ON CREATE SET s.accounts_revision = 0, s.clock = 0
        MERGE (name:NamespaceName {key: $name}) ON CREATE SET name.name = $name
        MERGE (name)-[:NAMES]->(n:Namespace) ON CREATE SET n.id = $id, n.name = $name
        """
    view.run(query, name=GLOBAL, id=GLOBAL_ID)


def _store_only_what_was_stated(view: View) -> None:
    # Two current notes may now share a text key, as `-d` and `-D` do.
    view.run("DROP CONSTRAINT unique_memory_current_text_key IF EXISTS")
    _create_indexes(view, "Memory", ("text_key", "changes_at", "withheld", "unmerged_since"))
    view.run("CALL db.awaitIndexes(3600)")
    for space in view.column("MATCH (s:Space) RETURN s.key"):
        upgrade_from_format_1(view.with_access(Access.to(space)), space)


def upgrade_from_format_1(view: View, space: str) -> None:
    """Update what release 0.1 stored in a space. It is safe to interrupt and to repeat."""
    _turn_guesses_into_suggestions(view, space)
    _recompute_statuses(view, space)
    _recover_overrides(view, space)
    query = "MATCH (t:Tombstone {space: $space}) SET t.at = coalesce(t.at, $now)"
    view.run(query, space=space, now=now())


def _turn_guesses_into_suggestions(view: View, space: str) -> None:
    query = """
        MATCH (later:Memory {space: $space})-[guess:SUPERSEDES {basis: 'comparison'}]->(earlier)
        CREATE (later)-[suggestion:CONTRADICTS]->(earlier)
        SET suggestion = properties(guess), suggestion.type = 'CONTRADICTS'
        DELETE guess
        """
    view.run(query, space=space)


def _recompute_statuses(view: View, space: str) -> None:
    """Revive what a guess retired, or what a successor retired before its date had come."""
    query = "MATCH (m:Memory {space: $space}) WHERE m.successor_id IS NOT NULL RETURN m.id"
    retired = view.column(query, space=space)
    for start in range(0, len(retired), _BATCH):
        statuses.recompute(view, retired[start : start + _BATCH])


def _recover_overrides(view: View, space: str) -> None:
    """Mark as overridden the fields that a person edited.

    An edit that left a document's text as it was is a person's, unless a merge made it.
    """
    query = """
        MATCH (e:Edit)-[:EDIT_OF]->(m:Memory {space: $space, kind: 'documents'})
        WHERE e.at > m.recorded_at AND NOT EXISTS {
            MATCH (sent:Edit)-[:EDIT_OF]->(m)
            WHERE sent.at >= e.at AND ('text' IN sent.changed OR 'ref' IN sent.changed) }
        UNWIND e.changed AS field
        WITH m, collect(DISTINCT field) AS fields
        RETURN properties(m), fields
        """
    rows = view.rows(query, space=space)
    for stored, fields in rows:
        record = record_from(stored)
        record.overridden = sorted({*record.overridden, *fields} & OVERRIDABLE.keys())
        query = "MATCH (m:Memory {id: $id}) SET m.overridden = $overridden, m.withheld = $withheld"
        view.run(
            query,
            id=record.id,
            overridden=record.overridden,
            withheld=record.properties()["withheld"],
        )


def _index_for_digests(view: View) -> None:
    indexes = ("pinned_in", "notable_in kind valid_from", "notable_in repeats")
    _create_indexes(view, "Memory", indexes)


def _index_for_checks(view: View) -> None:
    _create_indexes(view, "Memory", ("audience kind valid_from", "ruled_in"))


def _index_for_usage(view: View) -> None:
    view.run(
        "CREATE CONSTRAINT unique_usage_key IF NOT EXISTS FOR (n:Usage) REQUIRE n.key IS UNIQUE"
    )
    _create_indexes(view, "Usage", ("memory_id", "namespace_id event at"))
    _create_indexes(view, "Edit", ("space at",))


# Append only. A migration may be interrupted or run by two processes, so it must be idempotent.
MIGRATIONS: tuple[Migration, ...] = (
    _create_first_schema,
    _store_only_what_was_stated,
    _index_for_digests,
    _index_for_checks,
    _index_for_usage,
)


def migrate(
    database: Database, backup_dir: str | None, migrations: Sequence[Migration] = MIGRATIONS
) -> None:
    """Bring the store up to this release's format, or refuse a store that is ahead of it."""
    folder = Path(backup_dir).expanduser() if backup_dir else None
    view = database.unscoped
    _require_recent_neo4j(view)
    if folder:
        snapshots.roll_back_if_asked(view, folder)
    version = view.value("MATCH (s:Store) RETURN s.schema_version") or 0
    if version > len(migrations):
        raise Misconfigured(
            f"The store has schema version {version}, and Teamlore {__version__} knows only "
            f"up to {len(migrations)}. Upgrade Teamlore; the store was not touched."
        )
    if 0 < version < len(migrations):
        snapshots.take_before_migrating(database, folder, version)
    else:  # Using the store makes the snapshot from a failed upgrade out of date.
        view.run("MATCH (s:Store) WHERE s.snapshot_at IS NOT NULL REMOVE s.snapshot_at")
    for reached, migration in enumerate(migrations[version:], start=version + 1):
        try:
            migration(view)
        except ClientError as error:
            if "AlreadyExists" not in (error.code or ""):
                raise
            raise Unavailable("Another process is migrating the store.") from error
        query = """
            MATCH (s:Store) WHERE coalesce(s.schema_version, 0) < $reached
            SET s.schema_version = $reached REMOVE s.snapshot_at
            """
        view.run(query, reached=reached)
    view.run("CALL db.awaitIndexes(3600)")


def _require_recent_neo4j(view: View) -> None:
    try:
        version = view.value(
            "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' "
            "RETURN versions[0]"
        )
    except ClientError as error:
        if not (error.code or "").startswith("Neo.ClientError.Statement"):
            raise
        version = "5.0"  # It does not know Cypher 25.
    # Aura keeps itself up to date, but calls every release `5.27-aura`.
    release = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if release < _OLDEST_NEO4J and not version.endswith("-aura"):
        raise Misconfigured("Teamlore filters inside the vector index: use Neo4j 2026.07 or later.")
