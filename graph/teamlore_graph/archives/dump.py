"""Reads the store as the records of an archive."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict, get_args

import msgspec
import numpy as np
from msgspec.structs import asdict

from teamlore_core.models import archives
from teamlore_core.models.code import CodeFile
from teamlore_core.times import to_datetime
from teamlore_graph.database import View
from teamlore_graph.entities import EntityKind
from teamlore_graph.mapping import from_stored, memory_to_archive
from teamlore_graph.records import Chunk, record_from
from teamlore_graph.store import audit, jobs, relations, sources
from teamlore_graph.store.namespaces import FORMER_NAMES
from teamlore_graph.store.vector_index import VectorIndex

_PAGE = 500
# Documents may be megabytes each.
_PAGE_CHARS = 4_000_000
_EDITS_PER_PAGE = 100


class Place(TypedDict):
    """How an archive names a space."""

    namespace: str
    owner: str | None


Places = Mapping[str, Place]


def holds_anything(view: View, space: str) -> bool:
    labels = ("Memory", "Task", "Source", "Tombstone")
    found = " OR ".join(f"EXISTS {{ (:{label} {{space: $space}}) }}" for label in labels)
    return bool(view.value(f"RETURN $space IN $readable AND ({found})", space=space))


def memory_pages(view: View, places: Places) -> list[list[str]]:
    """Return the ids of the memories, oldest first, in groups that are small enough to read."""
    query = """
        UNWIND $spaces AS space
        MATCH (m:Memory {space: space}) WHERE space IN $readable
        OPTIONAL MATCH (body:Body)-[:BODY_OF]->(m)
        RETURN m.id, size(coalesce(body.text, m.content)) ORDER BY m.recorded_at, m.id
        """
    pages: list[list[str]] = []
    filled = _PAGE_CHARS
    for memory_id, chars in view.rows(query, spaces=list(places)):
        if filled >= _PAGE_CHARS or len(pages[-1]) == _PAGE:
            pages.append([])
            filled = 0
        pages[-1].append(memory_id)
        filled += chars
    return pages


def memories(view: View, places: Places, ids: Sequence[str]) -> list[archives.Memory]:
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $spaces AND m.space IN $readable
        OPTIONAL MATCH (m)-[:FROM]->(episode:Episodic)
        RETURN {
            memory: properties(m),
            body: head([(body:Body)-[:BODY_OF]->(m) | body.text]),
            dismissals: COLLECT {
                MATCH (d:Dismissal)-[:DISMISSAL_OF]->(m) RETURN properties(d) ORDER BY d.at
            },
            entities: COLLECT {
                MATCH (m)-[:ABOUT]->(e:Entity) RETURN [e.name, labels(e)] ORDER BY e.name
            },
            facts: COLLECT {
                UNWIND episode.entity_edges AS uuid
                MATCH (a)-[f:RELATES_TO {uuid: uuid}]->(b)
                RETURN [[a.name, labels(a)], [b.name, labels(b)], f {.name, .origin, text: f.fact}]
                ORDER BY f.fact, f.name, a.name, b.name
            }
        }
        """
    return [_memory(row, places) for row in view.column(query, ids=ids, spaces=list(places))]


def edits(view: View, places: Places, ids: Sequence[str]) -> Iterator[archives.Edit]:
    """Yield the memories' earlier versions, except those that belong to other spaces."""
    query = """
        UNWIND $ids AS id
        MATCH (e:Edit)-[:EDIT_OF]->(:Memory {id: id})
        WHERE e.space IN $spaces AND e.space IN $readable
        RETURN elementId(e) ORDER BY e.at, id
        """
    found = view.column(query, ids=ids, spaces=list(places))
    # Their texts are read a page at a time, as one memory may have any number of edits.
    query = """
        UNWIND $found AS element
        MATCH (e:Edit)-[:EDIT_OF]->(m) WHERE elementId(e) = element
            AND m.id IN $ids AND e.space IN $spaces
        RETURN e {.*, memory: m.id}
        """
    for start in range(0, len(found), _EDITS_PER_PAGE):
        page = found[start : start + _EDITS_PER_PAGE]
        for edit in view.column(query, found=page, ids=ids, spaces=list(places)):
            yield from_stored(archives.Edit, edit, **places[edit["space"]])


def add_passages(view: View, index: VectorIndex, page: Sequence[archives.Memory]) -> None:
    """Give the memories their vectors, except those that have been changed since they were read."""
    by_id = {memory.id: memory for memory in page}
    query = f"""
        UNWIND $ids AS id
        MATCH (c:Chunk)-[:PART_OF]->(m:Memory {{id: id}})
        WHERE m.space IN $readable AND c.{index.property} IS NOT NULL
        RETURN id, m.submitted_at, c.context, c.text,
            vector(c.{index.property}, {index.dimensions}, FLOAT32)
        ORDER BY c.position
        """
    for memory_id, submitted_at, context, text, vector in view.rows(query, ids=list(by_id)):
        memory = by_id[memory_id]
        if to_datetime(submitted_at) == memory.submitted_at:
            floats = np.frombuffer(vector.raw(), ">f4").astype("<f4")
            passage = Chunk(context, text).searched_text
            memory.passages.append(archives.Passage(text=passage, vector=floats.tobytes()))


def add_usage(view: View, page: Sequence[archives.Memory]) -> None:
    by_id = {memory.id: memory for memory in page}
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $readable
        MATCH (u:Usage {memory_id: id})
        RETURN id, properties(u) ORDER BY u.at, u.event, u.rule
        """
    for memory_id, use in view.rows(query, ids=list(by_id)):
        by_id[memory_id].usage.append(from_stored(archives.Use, use))


def links(view: View, ids: Sequence[str]) -> list[archives.Link]:
    """Return the relations that start at the memories, wherever they lead."""
    query = f"""
        UNWIND $ids AS id
        MATCH (a:Memory {{id: id}})-[r:{relations.ANY_TYPE}|DISMISSED]->(b:Memory)
        WHERE a.space IN $readable
        RETURN type(r) = 'DISMISSED', r {{.*, source: id, target: b.id}}
        ORDER BY id, b.id, r.type, r.basis, r.stated_in
        """
    return [
        from_stored(archives.DismissedRelation, edge)
        if is_dismissed
        else from_stored(archives.Relation, edge)
        for is_dismissed, edge in view.rows(query, ids=ids)
    ]


def unlinked(view: View, places: Places) -> list[archives.Unlinked]:
    """Return the memories that a job has yet to link."""
    query = """
        MATCH (m:Memory) USING INDEX m:Memory(link_job)
        WHERE m.link_job IS NOT NULL AND m.space IN $spaces AND m.space IN $readable
        RETURN m.id, m.link_job ORDER BY m.recorded_at
        """
    rows = view.rows(query, spaces=list(places))
    return [archives.Unlinked(memory=memory_id, job_id=job_id) for memory_id, job_id in rows]


def bookkeeping(view: View, places: Places) -> Iterator[archives.Record]:
    """Yield the tasks, sources and tombstones."""
    among = "WHERE n.space IN $spaces AND n.space IN $readable RETURN properties(n)"
    for task in view.column(f"MATCH (n:Task) {among} ORDER BY n.key", spaces=list(places)):
        yield _task(task, places[task["space"]])
    for source in sources.of_spaces(view, places):
        moves = msgspec.json.decode(source.moves)
        yield from_stored(archives.Source, asdict(source), moves=moves, **places[source.space])
    query = f"MATCH (n:Tombstone) {among} ORDER BY n.fingerprint"
    for tombstone in view.column(query, spaces=list(places)):
        yield from_stored(archives.Tombstone, tombstone, **places[tombstone["space"]])


# The functions below read what only a backup holds. They span all spaces.


def namespaces(view: View) -> list[archives.Namespace]:
    described = f"n {{.id, .name, .default_role, former_names: {FORMER_NAMES}}}"
    query = f"MATCH (n:Namespace) RETURN {described} ORDER BY n.name"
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
    stored = view.column("MATCH (u:User) RETURN properties(u) ORDER BY u.name")
    return [from_stored(archives.User, each) for each in stored]


def tokens(view: View) -> list[archives.Token]:
    query = "MATCH (t:Token)-[:OF]->(u:User) RETURN t {.*, user: u.name} ORDER BY t.created_at"
    return [from_stored(archives.Token, each) for each in view.column(query)]


def members(view: View, names: Mapping[str, str]) -> list[archives.Member]:
    """Return the grants in some namespaces. `names` maps the namespaces' ids to their names."""
    query = """
        MATCH (u:User)-[member:MEMBER]->(n:Namespace) WHERE n.id IN $ids
        RETURN n.id, u.name, member.role ORDER BY n.name, u.name
        """
    rows = view.rows(query, ids=list(names))
    return [archives.Member(namespace=names[id_], user=user, role=role) for id_, user, role in rows]


def logs(view: View, names: Mapping[str, str]) -> Iterator[archives.Audit]:
    for space in (audit.SERVER, *names):
        for entry in _in_order(view, "Audit", "at", space):
            reaches = names.get(entry.get("reaches", ""))
            # Nobody can see the entry of a relation that led into a deleted namespace.
            if reaches or "reaches" not in entry:
                yield from_stored(
                    archives.Audit, entry, namespace=names.get(space), reaches=reaches
                )


def jobs_in(view: View, places: Places) -> Iterator[archives.Job | archives.JobInput]:
    """Yield the jobs, each followed by the input that it still holds."""
    query = "MATCH (i:JobItem) WHERE i.space IN $spaces RETURN DISTINCT i.job_id"
    with_input = set(view.column(query, spaces=list(places)))
    for space, place in places.items():
        for job in _in_order(view, "Job", "created_at", space):
            job |= asdict(msgspec.json.decode(job["report"], type=jobs.Report))
            state = "pending" if job["state"] == "running" else job["state"]
            yield from_stored(archives.Job, job, user=job["user_name"], state=state, **place)
            if job["id"] in with_input:
                yield from _input_of(view, places, job["id"])


def _memory(row: dict[str, Any], places: Places) -> archives.Memory:
    record = record_from(row["memory"])
    is_code = record.kind == "code"
    return memory_to_archive(
        record,
        **places[record.space],
        text=None if is_code else row["body"],
        code=msgspec.json.decode(row["body"], type=CodeFile) if is_code else None,
        dismissals=[from_stored(archives.Dismissal, each) for each in row["dismissals"]],
        entities=[_entity(*entity) for entity in row["entities"]],
        facts=[
            archives.Fact(subject=_entity(*subject), target=_entity(*target), **fact)
            for subject, target, fact in row["facts"]
        ],
    )


def _entity(name: str, labels: list[str]) -> archives.Entity:
    kinds: tuple[EntityKind, ...] = get_args(EntityKind)
    return archives.Entity(name=name, kind=next((k for k in kinds if k in labels), "Name"))


def _task(stored: dict[str, Any], place: Place) -> archives.Task:
    fields = msgspec.json.decode(stored["state"]) | place
    fields |= {at: to_datetime(stored[at]) for at in ("planned_at", "closed_at") if at in stored}
    return msgspec.convert(fields | {"failure_keys": stored.get("failure_keys", [])}, archives.Task)


def _input_of(view: View, places: Places, job_id: str) -> Iterator[archives.JobInput]:
    """A job's input came in one request, so it is small enough to read at once."""
    query = """
        MATCH (i:JobItem {job_id: $job_id}) WHERE i.position >= 0 AND i.space IN $spaces
        RETURN properties(i) ORDER BY i.position
        """
    for item in view.column(query, job_id=job_id, spaces=list(places)):
        payload = msgspec.json.decode(item.get("payload", "null"))
        yield from_stored(archives.JobInput, item, payload=payload, **places[item["space"]])


def _in_order(view: View, label: str, time: str, space: str) -> Iterator[dict[str, Any]]:
    """Page through a space's nodes of one label, in the order of a time property."""
    query = f"""
        MATCH (n:{label} {{space: $space}}) WHERE n.{time} >= $after.{time} AND n.id IS NOT NULL
        WITH n ORDER BY n.space, n.{time}, n.id
        WITH n WHERE n.{time} > $after.{time} OR n.id > $after.id
        RETURN properties(n) LIMIT {_PAGE}
        """
    after = {time: 0, "id": ""}
    while page := view.column(query, space=space, after=after):
        yield from page
        after = {name: page[-1][name] for name in after}
