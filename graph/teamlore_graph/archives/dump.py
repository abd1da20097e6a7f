"""Reads what only a backup holds: accounts, logs and jobs. It spans all spaces."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict, get_args

import msgspec
import numpy as np

from teamlore_core.models import archives
from teamlore_core.models.code import CodeFile
from teamlore_graph.archives.mapping import archived, dates
from teamlore_graph.database import View
from teamlore_graph.entities import EntityKind
from teamlore_graph.records import Chunk, record_from
from teamlore_graph.store import audit, jobs, relations, sources, users
from teamlore_graph.store.vector_index import VectorIndex

_PAGE = 500
# Documents may be megabytes each.
_PAGE_CHARS = 4_000_000
_EDITS_PER_PAGE = 100


class Place(TypedDict):
    """What an archive calls a space."""

    namespace: str
    owner: str | None


Places = Mapping[str, Place]


def holds_anything(view: View, space: str) -> bool:
    labels = ("Memory", "Task", "Source", "Tombstone")
    found = " OR ".join(f"EXISTS {{ (:{label} {{space: $space}}) }}" for label in labels)
    return bool(view.value(f"RETURN $space IN $readable AND ({found})", space=space))


def memory_pages(view: View, places: Places) -> list[list[str]]:
    """Return the ids of the memories, oldest first, in groups that are small enough to read."""
    rows = view.rows(
        """
        UNWIND $spaces AS space
        MATCH (m:Memory {space: space}) WHERE space IN $readable
        OPTIONAL MATCH (body:Body)-[:BODY_OF]->(m)
        RETURN m.id, size(coalesce(body.text, m.content)) ORDER BY m.recorded_at, m.id
        """,
        spaces=list(places),
    )
    pages: list[list[str]] = []
    filled = _PAGE_CHARS
    for memory_id, chars in rows:
        if filled >= _PAGE_CHARS or len(pages[-1]) == _PAGE:
            pages.append([])
            filled = 0
        pages[-1].append(memory_id)
        filled += chars
    return pages


def memories(view: View, places: Places, ids: Sequence[str]) -> list[archives.Memory]:
    rows = view.column(
        """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $spaces AND m.space IN $readable
        OPTIONAL MATCH (m)-[:FROM]->(episode:Episodic)
        RETURN {
            memory: properties(m),
            body: head([(body:Body)-[:BODY_OF]->(m) | body.text]),
            dismissals: COLLECT {
                MATCH (d:Dismissal)-[:DISMISSAL_OF]->(m)
                RETURN d {.kind, .file, .by, .at} ORDER BY d.at
            },
            entities: COLLECT {
                MATCH (m)-[:ABOUT]->(e:Entity) RETURN [e.name, labels(e)] ORDER BY e.name
            },
            facts: COLLECT {
                UNWIND episode.entity_edges AS uuid
                MATCH (a)-[f:RELATES_TO {uuid: uuid}]->(b)
                RETURN [[a.name, labels(a)], f.name, [b.name, labels(b)], f.fact, f.origin]
                ORDER BY f.fact, f.name, a.name, b.name
            }
        }
        """,
        ids=ids,
        spaces=list(places),
    )
    return [_memory(row, places) for row in rows]


def edits(view: View, places: Places, ids: Sequence[str]) -> Iterator[archives.Edit]:
    """Yield the memories' earlier versions, but for those that lie in other spaces."""
    found = view.column(
        """
        UNWIND $ids AS id
        MATCH (e:Edit)-[:EDIT_OF]->(:Memory {id: id})
        WHERE e.space IN $spaces AND e.space IN $readable
        RETURN elementId(e) ORDER BY e.at, id
        """,
        ids=ids,
        spaces=list(places),
    )
    for start in range(0, len(found), _EDITS_PER_PAGE):
        rows = view.rows(
            """
            UNWIND $found AS element
            MATCH (e:Edit)-[:EDIT_OF]->(m) WHERE elementId(e) = element
                AND m.id IN $ids AND e.space IN $spaces
            RETURN e.space, e {.at, .by, .changed, .content, .title, .ref, .status, memory: m.id}
            """,
            found=found[start : start + _EDITS_PER_PAGE],
            ids=ids,
            spaces=list(places),
        )
        for space, edit in rows:
            yield archives.Edit(**places[space], **edit | dates(edit, ["at"]))


def add_passages(view: View, index: VectorIndex, page: Sequence[archives.Memory]) -> None:
    """Give the memories their vectors, except those that have been changed since they were read."""
    by_id = {memory.id: memory for memory in page}
    rows = view.rows(
        f"""
        UNWIND $ids AS id
        MATCH (c:Chunk)-[:PART_OF]->(m:Memory {{id: id}})
        WHERE m.space IN $readable AND c.{index.property} IS NOT NULL
        RETURN id, m {{.submitted_at}}, c.context, c.text,
            vector(c.{index.property}, {index.dimensions}, FLOAT32)
        ORDER BY c.position
        """,
        ids=list(by_id),
    )
    for memory_id, version, context, text, vector in rows:
        memory = by_id[memory_id]
        if dates(version, version)["submitted_at"] == memory.submitted_at:
            floats = np.frombuffer(vector.raw(), ">f4").astype("<f4")
            passage = Chunk(context, text).searched_text
            memory.passages.append(archives.Passage(text=passage, vector=floats.tobytes()))


def links(view: View, ids: Sequence[str]) -> list[archives.Link]:
    """Return the relations that start at the memories, wherever they lead."""
    rows = view.rows(
        f"""
        UNWIND $ids AS id
        MATCH (a:Memory {{id: id}})-[r:{relations.ANY_TYPE}|DISMISSED]->(b:Memory)
        WHERE a.space IN $readable
        RETURN type(r) = 'DISMISSED', r.type, id, b.id, r.by,
            r {{.evidence, .confidence, .origin, .basis, .stated_in, .partial, .confirmed_by}}
        ORDER BY id, b.id, r.type, r.basis, r.stated_in
        """,
        ids=ids,
    )
    return [
        archives.DismissedRelation(type=type_, source=source, target=target, by=by)
        if is_dismissed
        else archives.Relation(type=type_, source=source, target=target, **grounds)
        for is_dismissed, type_, source, target, by, grounds in rows
    ]


def unlinked(view: View, places: Places) -> list[archives.Unlinked]:
    rows = view.rows(
        """
        MATCH (m:Memory) USING INDEX m:Memory(link_job)
        WHERE m.link_job IS NOT NULL AND m.space IN $spaces AND m.space IN $readable
        RETURN m.id, m.link_job ORDER BY m.recorded_at
        """,
        spaces=list(places),
    )
    return [archives.Unlinked(memory=memory_id, job_id=job_id) for memory_id, job_id in rows]


def bookkeeping(view: View, places: Places) -> Iterator[archives.Record]:
    """Yield the tasks, sources and tombstones."""
    among = "WHERE n.space IN $spaces AND n.space IN $readable"
    query = f"MATCH (n:Task) {among} RETURN properties(n) ORDER BY n.key"
    for task in view.column(query, spaces=list(places)):
        yield _task(task, places[task["space"]])
    for source in sources.of_spaces(view, places):
        yield archives.Source(
            **places[source.space],
            kind=source.kind,
            name=source.name,
            commit=source.commit,
            **dates(msgspec.structs.asdict(source), ("committed_at", "manifest_at")),
            moves=msgspec.json.decode(source.moves),
        )
    query = f"MATCH (n:Tombstone) {among} RETURN properties(n) ORDER BY n.fingerprint"
    for grave in view.column(query, spaces=list(places)):
        yield archives.Tombstone(
            **places[grave["space"]], **dates(grave, ["at"]), fingerprint=grave["fingerprint"]
        )


def _memory(row: dict[str, Any], places: Places) -> archives.Memory:
    record = record_from(row["memory"])
    is_code = record.kind == "code"
    return archived(
        record,
        **places[record.space],
        text=None if is_code else row["body"],
        code=msgspec.json.decode(row["body"], type=CodeFile) if is_code else None,
        dismissals=[archives.Dismissal(**d | dates(d, ["at"])) for d in row["dismissals"]],
        entities=[_entity(*entity) for entity in row["entities"]],
        facts=[
            archives.Fact(
                subject=_entity(*subject),
                name=name,
                target=_entity(*target),
                text=text,
                origin=origin,
            )
            for subject, name, target, text, origin in row["facts"]
        ],
    )


def _entity(name: str, labels: list[str]) -> archives.Entity:
    kinds: tuple[EntityKind, ...] = get_args(EntityKind)
    return archives.Entity(name=name, kind=next((k for k in kinds if k in labels), "Name"))


def _task(stored: dict[str, Any], place: Place) -> archives.Task:
    fields = msgspec.json.decode(stored["state"]) | dates(stored, ("planned_at", "closed_at"))
    fields |= {**place, "failure_keys": stored.get("failure_keys", [])}
    return msgspec.convert(fields, archives.Task)


_PAGE = 500


def namespaces(view: View) -> list[archives.Namespace]:
    query = """
        MATCH (n:Namespace)
        RETURN n {.id, .name, .default_role, former_names: COLLECT {
            MATCH (old:NamespaceName)-[:NAMES]->(n) WHERE old.name <> n.name
            RETURN old.name ORDER BY old.name
        }} ORDER BY n.name
        """
    return [archives.Namespace(**each) for each in view.column(query)]


def owners(view: View, namespace_id: str) -> dict[str, str | None]:
    """Return a namespace's spaces, each with the name of the user whose private one it is."""
    query = """
        MATCH (s:Space {namespace_id: $id})
        OPTIONAL MATCH (u:User {id: split(s.key, '_')[1]})
        WITH s, u WHERE u IS NOT NULL OR s.key = $id
        RETURN s.key, u.name ORDER BY s.key
        """
    return {namespace_id: None} | dict(view.rows(query, id=namespace_id))


def writes(view: View, namespace_id: str) -> dict[str, int]:
    """Return how often each of a namespace's spaces has been locked."""
    query = "MATCH (s:Space {namespace_id: $id}) RETURN s.key, s.writes"
    return dict(view.rows(query, id=namespace_id))


def all_users(view: View) -> list[archives.User]:
    return [
        archives.User(id=u.id, name=u.name, bot=u.bot, admin=u.admin, disabled=u.disabled)
        for u in sorted(users.everyone(view), key=lambda user: user.name)
    ]


def tokens(view: View) -> list[archives.Token]:
    stored = view.column(
        """
        MATCH (t:Token)-[:OF]->(u:User)
        RETURN t {
            .id, .hash, .label, .issued_by, .created_by, .created_at, .expires_at, user: u.name
        }
        ORDER BY t.created_at
        """
    )
    return [archives.Token(**each | dates(each, ("created_at", "expires_at"))) for each in stored]


def members(view: View, names: Mapping[str, str]) -> list[archives.Member]:
    """`names` are those of the namespaces, by their ids."""
    rows = view.rows(
        """
        MATCH (u:User)-[member:MEMBER]->(n:Namespace) WHERE n.id IN $ids
        RETURN n.id, u.name, member.role ORDER BY n.name, u.name
        """,
        ids=list(names),
    )
    return [archives.Member(namespace=names[id_], user=user, role=role) for id_, user, role in rows]


def logs(view: View, names: Mapping[str, str]) -> Iterator[archives.Audit]:
    for space in (audit.SERVER, *names):
        for entry in _in_order(view, "Audit", "at", space):
            # Nobody can see the entry of a relation that led into a deleted namespace.
            if "reaches" not in entry or entry["reaches"] in names:
                yield archives.Audit(
                    namespace=names.get(space),
                    reaches=names.get(entry.get("reaches", "")),
                    **{name: entry[name] for name in ("id", "actor", "action", "subject")},
                    **dates(entry, ["at"]),
                )


def jobs_in(view: View, places: Places) -> Iterator[archives.Job | archives.JobInput]:
    """Yield the jobs, each followed by the input that it still holds."""
    query = "MATCH (i:JobItem) WHERE i.space IN $spaces RETURN DISTINCT i.job_id"
    with_input = set(view.column(query, spaces=list(places)))
    for space, place in places.items():
        for stored in _in_order(view, "Job", "created_at", space):
            report = msgspec.json.decode(stored["report"], type=jobs.Report)
            alike = ("id", "kind", "source", "side_branch", "error", "request_digest", "saved_id")
            fields: dict[str, Any] = {name: stored.get(name) for name in alike}
            yield archives.Job(
                **place,
                **fields,
                **dates(stored, ("created_at", "finished_at")),
                user=stored["user_name"],
                state="pending" if stored["state"] == "running" else stored["state"],
                progress=report.progress,
                errors=report.errors,
                warnings=report.warnings,
            )
            if stored["id"] in with_input:
                yield from _input_of(view, places, stored["id"])


def _input_of(view: View, places: Places, job_id: str) -> Iterator[archives.JobInput]:
    """One request brought it all, so it is small enough to read at once."""
    stored = view.column(
        """
        MATCH (i:JobItem {job_id: $job_id}) WHERE i.position >= 0 AND i.space IN $spaces
        RETURN i {.space, .payload, .position, .failed, .fingerprint, .session, .author_key}
        ORDER BY i.position
        """,
        job_id=job_id,
        spaces=list(places),
    )
    for item in stored:
        place, payload = places[item.pop("space")], item.pop("payload")
        yield archives.JobInput(
            **place, **item, job_id=job_id, payload=msgspec.json.decode(payload or "null")
        )


def _in_order(view: View, label: str, time: str, space: str) -> Iterator[dict[str, Any]]:
    after = {time: 0, "id": ""}
    while page := view.column(
        f"""
        MATCH (n:{label} {{space: $space}}) WHERE n.{time} >= $after.{time} AND n.id IS NOT NULL
        WITH n ORDER BY n.space, n.{time}, n.id
        WITH n WHERE n.{time} > $after.{time} OR n.id > $after.id
        RETURN properties(n) LIMIT {_PAGE}
        """,
        space=space,
        after=after,
    ):
        yield from page
        after = {name: page[-1][name] for name in after}
