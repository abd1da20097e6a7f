"""Writes an archive's records where the store's usual writers would give them new ids or times."""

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
from teamlore_graph.archives.mapping import micros
from teamlore_graph.database import View
from teamlore_graph.store import audit, relations, sources, tasks
from teamlore_graph.store.relations import Edge

_IS_WHOLE = "all(id IN r.namespace_ids WHERE EXISTS { (:Namespace {id: id}) })"
_ABANDONED_AFTER = 600 * SECOND


class Restore(Struct, kw_only=True):
    """Committed with each batch, so that no record is taken twice.

    It may write only to the `namespaces` that it has made. They and the `users` are ids, by name.
    """

    id: str
    kind: Literal["export", "backup"]
    keep_tokens: bool = False
    # Until the records of an older format have been brought up to date.
    is_outdated: bool = False
    taken: int = 0
    namespaces: dict[str, str] = {}
    users: dict[str, str] = {}
    # Users who have another id here than in the file, which voids the hashes of their texts.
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


def find(view: View, restore_id: str) -> Restore | None:
    """Return the restore, unless a namespace that it made has since been deleted."""
    stored = view.value(
        f"MATCH (r:Restore {{id: $id}}) WHERE {_IS_WHOLE} RETURN r.state", id=restore_id
    )
    return msgspec.json.decode(stored, type=Restore) if stored else None


def locked(view: View, restore_id: str) -> Restore | None:
    view.run("MATCH (r:Restore {id: $id}) SET r.id = $id", id=restore_id)
    return find(view, restore_id)


def put(view: View, restore: Restore, *, is_finished: bool = False) -> None:
    view.run(
        """
        MERGE (r:Restore {id: $id})
        SET r.state = $state, r.namespace_ids = $namespace_ids, r.busy_until = $busy_until
        """,
        id=restore.id,
        busy_until=None if is_finished else now() + _ABANDONED_AFTER,
        state=msgspec.json.encode(restore).decode(),
        namespace_ids=list(restore.namespaces.values()),
    )


def is_under_way(view: View) -> bool:
    query = f"RETURN EXISTS {{ MATCH (r:Restore) WHERE r.busy_until > $now AND {_IS_WHOLE} }}"
    return bool(view.value(query, now=now()))


def holds_memories(view: View) -> bool:
    return bool(view.value("RETURN EXISTS { (:Memory|Task|Source) }"))


def is_new(view: View) -> bool:
    """Say whether the server has only its first user, and nothing in `global`."""
    query = "RETURN COUNT { (:User) } = 1 AND COUNT { (n:Namespace WHERE n.name <> $name) } = 0"
    return view.value(query, name=GLOBAL) and not holds_memories(view)


def has_namespace(view: View, namespace: archives.Namespace) -> bool:
    """Count one under any of its names, and one that is still being purged."""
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
    """Restored jobs have no due time, so that none runs on half of its namespace."""
    view.run(
        """
        MATCH (s:Space) WHERE s.namespace_id IN $ids
        MATCH (j:Job {space: s.key}) WHERE j.created_at IS NOT NULL
            AND j.state = 'pending' AND j.due_at IS NULL
        SET j.due_at = $now
        """,
        ids=list(restore.namespaces.values()),
        now=now(),
    )


def put_user(view: View, user: archives.User, instead_of: str | None = None) -> None:
    """Create the user or, keeping their tokens, give these properties to the one with that id."""
    view.run(
        "MERGE (u:User {id: $id}) SET u = $user, u.key = $key",
        id=instead_of or user.id,
        user=asdict(user),
        key=name_key(user.name),
    )


def create_namespace(view: View, namespace_id: str) -> None:
    view.run(
        """
        MERGE (:Namespace {id: $id})
        MERGE (s:Space {key: $id}) ON CREATE SET s.namespace_id = $id, s.writes = 0
        """,
        id=namespace_id,
    )


def tokens(view: View, restore: Restore, records: Sequence[archives.Token]) -> None:
    view.run(
        """
        UNWIND $tokens AS token
        MATCH (u:User {id: token.user})
        WHERE NOT EXISTS { (:Token {id: token.id}) } AND NOT EXISTS { (:Token {hash: token.hash}) }
        CREATE (t:Token)-[:OF]->(u) SET t = token REMOVE t.user
        """,
        tokens=[
            _stored(each, "created_at", "expires_at") | {"user": restore.user_id(each.user)}
            for each in records
        ],
    )


def members(view: View, restore: Restore, records: Sequence[archives.Member]) -> None:
    view.run(
        """
        UNWIND $members AS member
        MATCH (u:User {id: member[0]}), (n:Namespace {id: member[1]})
        MERGE (u)-[granted:MEMBER]->(n) SET granted.role = member[2]
        """,
        members=[
            [restore.user_id(each.user), restore.namespace_id(each.namespace), each.role]
            for each in records
        ],
    )


def log_entries(view: View, restore: Restore, records: Sequence[archives.Audit]) -> None:
    entries = [
        _stored(each, "at")
        | {
            "space": restore.namespace_id(each.namespace) if each.namespace else audit.SERVER,
            "reaches": each.reaches and restore.namespace_id(each.reaches),
        }
        for each in records
    ]
    view.run("UNWIND $entries AS entry CREATE (a:Audit) SET a = entry", entries=entries)


def dismissals(view: View, memories: Sequence[archives.Memory]) -> None:
    view.run(
        """
        UNWIND $dismissals AS dismissal
        MATCH (m:Memory {id: dismissal[0]}) WHERE m.space IN $readable
        CREATE (d:Dismissal)-[:DISMISSAL_OF]->(m) SET d = dismissal[1], d.space = m.space
        """,
        dismissals=[[m.id, _stored(each, "at")] for m in memories for each in m.dismissals],
    )


def edits(view: View, restore: Restore, records: Sequence[archives.Edit]) -> None:
    view.run(
        """
        UNWIND $edits AS edit
        MATCH (m:Memory {id: edit.memory}) WHERE m.space IN $readable
        CREATE (e:Edit)-[:EDIT_OF]->(m) SET e = edit REMOVE e.memory
        """,
        edits=[_stored(each, "at") | {"space": restore.space(each)} for each in records],
    )


def edges(view: View, restore: Restore, records: Sequence[archives.Relation]) -> None:
    relations.add(view, [Edge(**asdict(each)) for each in records])


def dismissed(view: View, restore: Restore, records: Sequence[archives.DismissedRelation]) -> None:
    view.run(
        """
        UNWIND $dismissed AS edge
        MATCH (a:Memory {id: edge.source}), (b:Memory {id: edge.target})
        WHERE a.space IN $readable AND b.space IN $readable
        MERGE (a)-[d:DISMISSED {type: edge.type}]->(b) SET d.by = edge.by
        """,
        dismissed=[asdict(each) for each in records],
    )


def task_states(view: View, restore: Restore, records: Sequence[archives.Task]) -> None:
    for record in records:
        space, task = restore.space(record), msgspec.convert(record, Task, from_attributes=True)
        tasks.put(view, space, task)
        view.run(
            "MATCH (t:Task {space: $space, state: $state}) SET t += $more",
            space=space,
            state=msgspec.json.encode(task).decode(),
            more=micros(record, ("planned_at", "closed_at"))
            | {"failure_keys": record.failure_keys},
        )


def source_states(view: View, restore: Restore, records: Sequence[archives.Source]) -> None:
    for record in records:
        source = sources.SourceRecord(
            space=restore.space(record),
            kind=record.kind,
            name=record.name,
            commit=record.commit,
            **micros(record, ("committed_at", "manifest_at")),
            moves=msgspec.json.encode(record.moves).decode(),
        )
        sources.put(view, source)


def tombstones(view: View, restore: Restore, records: Sequence[archives.Tombstone]) -> None:
    view.run(
        """
        UNWIND $graves AS grave
        MERGE (t:Tombstone {fingerprint: grave[0]})
        ON CREATE SET t.space = grave[1], t.at = grave[2]
        """,
        graves=[
            [each.fingerprint, restore.space(each), micros(each, ["at"])["at"]]
            for each in records
            if each.owner not in restore.renumbered
        ],
    )


def job_input(view: View, restore: Restore, records: Sequence[archives.JobInput]) -> None:
    """An item's offset is the size of its job's input up to and with it."""
    query = """
        MATCH (i:JobItem {job_id: $job_id}) WHERE i.position >= 0
        RETURN coalesce(max(i.offset), 0)
        """
    sizes = {id_: view.value(query, job_id=id_) for id_ in {each.job_id for each in records}}
    items = []
    for record in records:
        payload = None if record.payload is None else msgspec.json.encode(record.payload).decode()
        sizes[record.job_id] += len(payload or "")
        placed = {"space": restore.space(record), "offset": sizes[record.job_id]}
        items.append(_stored(record) | placed | {"payload": payload})
    view.run("UNWIND $items AS item CREATE (i:JobItem) SET i = item", items=items)


def _stored(part: archives.Part, *times: str) -> dict[str, Any]:
    fields = asdict(part) | micros(part, times)
    return {name: value for name, value in fields.items() if name not in ("namespace", "owner")}
