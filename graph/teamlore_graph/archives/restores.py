"""How far each restore has come, and what on the server stands in the way of one."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from teamlore_core.errors import Invalid
from teamlore_core.models import archives
from teamlore_core.names import GLOBAL, name_key
from teamlore_core.times import SECOND, now
from teamlore_graph import keys
from teamlore_graph.database import View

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
