"""Writes an archive's records where the store's usual writers would give them new ids or times."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict

from teamlore_core.models import archives
from teamlore_core.models.tasks import Task
from teamlore_core.names import name_key
from teamlore_graph.archives.mapping import micros
from teamlore_graph.archives.restores import Restore
from teamlore_graph.database import View
from teamlore_graph.store import audit, relations, sources, tasks
from teamlore_graph.store.relations import Edge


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
