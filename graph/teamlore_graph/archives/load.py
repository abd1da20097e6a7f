"""Stores an archive's records with their own ids and times, and tracks each restore's progress."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from teamlore_core.errors import Invalid
from teamlore_core.models import archives
from teamlore_core.models.tasks import Task
from teamlore_core.names import GLOBAL, name_key
from teamlore_core.times import SECOND, now
from teamlore_graph import keys
from teamlore_graph.database import View
from teamlore_graph.mapping import to_stored
from teamlore_graph.store import audit, history, namespaces, relations, sources, tasks
from teamlore_graph.store.relations import Edge

_IS_INTACT = "all(id IN r.namespace_ids WHERE EXISTS { (:Namespace {id: id}) })"
_ABANDONED_AFTER = 600 * SECOND


class Restore(Struct, kw_only=True):
    """The progress of a restore. It is committed with each batch, so no record is taken twice.

    `namespaces` and `users` map the file's names to ids. It may write only to those namespaces.
    """

    id: str
    kind: Literal["export", "backup"]
    keep_tokens: bool = False
    # True until records of an older format have been upgraded.
    is_outdated: bool = False
    taken: int = 0
    namespaces: dict[str, str] = {}
    users: dict[str, str] = {}
    # Users who have another id here than in the file, so the hashes of their texts differ too.
    renumbered: list[str] = []

    def namespace_id(self, name: str) -> str:
        if name not in self.namespaces:
            raise Invalid(f"The file uses the namespace {name!r} without listing it.")
        return self.namespaces[name]

    def user_id(self, name: str) -> str:
        if name not in self.users:
            raise Invalid(f"The file names the user {name!r} without listing them.")
        return self.users[name]

    def space(self, record: archives.Placed) -> str:
        shared = self.namespace_id(record.namespace)
        return keys.private_space(shared, self.user_id(record.owner)) if record.owner else shared

    def properties(self, record: archives.Placed) -> dict[str, Any]:
        return to_stored(record) | {"space": self.space(record)}


def find(view: View, restore_id: str) -> Restore | None:
    """Return the restore, unless a namespace that it made has since been deleted."""
    query = f"MATCH (r:Restore {{id: $id}}) WHERE {_IS_INTACT} RETURN r.state"
    stored = view.value(query, id=restore_id)
    return msgspec.json.decode(stored, type=Restore) if stored else None


def locked(view: View, restore_id: str) -> Restore | None:
    view.run("MATCH (r:Restore {id: $id}) SET r.id = $id", id=restore_id)
    return find(view, restore_id)


def put(view: View, restore: Restore, *, is_finished: bool = False) -> None:
    query = """
        MERGE (r:Restore {id: $id})
        SET r.state = $state, r.namespace_ids = $namespace_ids, r.busy_until = $busy_until
        """
    state, ids = msgspec.json.encode(restore).decode(), list(restore.namespaces.values())
    busy_until = None if is_finished else now() + _ABANDONED_AFTER
    view.run(query, id=restore.id, state=state, namespace_ids=ids, busy_until=busy_until)


def is_under_way(view: View) -> bool:
    query = f"RETURN EXISTS {{ MATCH (r:Restore) WHERE r.busy_until > $now AND {_IS_INTACT} }}"
    return bool(view.value(query, now=now()))


def holds_memories(view: View) -> bool:
    return bool(view.value("RETURN EXISTS { (:Memory|Task|Source) }"))


def is_new(view: View) -> bool:
    """Say whether the server has only its first user, and nothing in `global`."""
    query = "RETURN COUNT { (:User) } = 1 AND COUNT { (n:Namespace WHERE n.name <> $name) } = 0"
    return view.value(query, name=GLOBAL) and not holds_memories(view)


def has_namespace(view: View, namespace: archives.Namespace) -> bool:
    """Say whether the namespace exists under any of its names, or is still being purged."""
    query = """
        RETURN EXISTS { (name:NamespaceName WHERE name.key IN $keys) }
            OR EXISTS { (:Namespace {id: $id}) } OR EXISTS { (:Space {namespace_id: $id}) }
        """
    names = (namespace.name, *namespace.former_names)
    return bool(view.value(query, id=namespace.id, keys=[name_key(name) for name in names]))


def spaces_of(view: View, memory_ids: Iterable[str]) -> dict[str, str]:
    """Return the space of each of the memories that exists, anywhere on the server."""
    query = "UNWIND $ids AS id MATCH (m:Memory {id: id}) RETURN id, m.space"
    return dict(view.rows(query, ids=list(set(memory_ids))))


def start_jobs(view: View, restore: Restore) -> None:
    """Make the restored jobs due. Until now they were not, so none ran on half a namespace."""
    query = """
        MATCH (s:Space) WHERE s.namespace_id IN $ids
        MATCH (j:Job {space: s.key}) WHERE j.created_at IS NOT NULL
            AND j.state = 'pending' AND j.due_at IS NULL
        SET j.due_at = $now
        """
    view.run(query, ids=list(restore.namespaces.values()), now=now())


# The functions below each store one kind of record.


def tokens(view: View, restore: Restore, records: Sequence[archives.Token]) -> None:
    """Tokens come back only on request, since some may have been revoked after the backup."""
    if not restore.keep_tokens:
        return
    tokens = [to_stored(each) | {"user": restore.user_id(each.user)} for each in records]
    query = """
        UNWIND $tokens AS token
        MATCH (u:User {id: token.user})
        WHERE NOT EXISTS { (:Token {id: token.id}) } AND NOT EXISTS { (:Token {hash: token.hash}) }
        CREATE (t:Token)-[:OF]->(u) SET t = token REMOVE t.user
        """
    view.run(query, tokens=tokens)


def members(view: View, restore: Restore, records: Sequence[archives.Member]) -> None:
    for each in records:
        namespace_id = restore.namespace_id(each.namespace)
        namespaces.set_role(view, namespace_id, restore.user_id(each.user), each.role)


def log_entries(view: View, restore: Restore, records: Sequence[archives.Audit]) -> None:
    entries = []
    for record in records:
        space = restore.namespace_id(record.namespace) if record.namespace else audit.SERVER
        reaches = record.reaches and restore.namespace_id(record.reaches)
        entries.append(to_stored(record) | {"space": space, "reaches": reaches})
    view.run("UNWIND $entries AS entry CREATE (a:Audit) SET a = entry", entries=entries)


def edits(view: View, restore: Restore, records: Sequence[archives.Edit]) -> None:
    history.add_edits(view, [restore.properties(each) for each in records])


def edges(view: View, restore: Restore, records: Sequence[archives.Relation]) -> None:
    relations.add(view, [Edge(**asdict(each)) for each in records])


def dismissed(view: View, restore: Restore, records: Sequence[archives.DismissedRelation]) -> None:
    query = """
        UNWIND $dismissed AS edge
        MATCH (a:Memory {id: edge.source}), (b:Memory {id: edge.target})
        WHERE a.space IN $readable AND b.space IN $readable
        MERGE (a)-[d:DISMISSED {type: edge.type}]->(b) SET d.by = edge.by
        """
    view.run(query, dismissed=[asdict(each) for each in records])


def task_states(view: View, restore: Restore, records: Sequence[archives.Task]) -> None:
    for record in records:
        task, stored = msgspec.convert(record, Task, from_attributes=True), to_stored(record)
        more = {key: stored[key] for key in ("planned_at", "closed_at", "failure_keys")}
        tasks.put(view, restore.space(record), task, **more)


def source_states(view: View, restore: Restore, records: Sequence[archives.Source]) -> None:
    for record in records:
        source = restore.properties(record) | {"moves": msgspec.json.encode(record.moves).decode()}
        sources.put(view, msgspec.convert(source, sources.SourceRecord))


def tombstones(view: View, restore: Restore, records: Sequence[archives.Tombstone]) -> None:
    query = """
        UNWIND $tombstones AS tombstone
        MERGE (t:Tombstone {fingerprint: tombstone.fingerprint}) ON CREATE SET t += tombstone
        """
    usable = [each for each in records if each.owner not in restore.renumbered]
    view.run(query, tombstones=[restore.properties(each) for each in usable])


def job_input(view: View, restore: Restore, records: Sequence[archives.JobInput]) -> None:
    """Store waiting items. An item's offset is the size of its job's input up to its own end."""
    query = """
        MATCH (i:JobItem {job_id: $job_id}) WHERE i.position >= 0
        RETURN coalesce(max(i.offset), 0)
        """
    sizes = {id_: view.value(query, job_id=id_) for id_ in {each.job_id for each in records}}
    items = []
    for record in records:
        payload = None if record.payload is None else msgspec.json.encode(record.payload).decode()
        sizes[record.job_id] += len(payload or "")
        offset = sizes[record.job_id]
        items.append(restore.properties(record) | {"payload": payload, "offset": offset})
    view.run("UNWIND $items AS item CREATE (i:JobItem) SET i = item", items=items)
