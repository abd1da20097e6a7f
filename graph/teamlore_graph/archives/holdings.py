"""Reads what spaces hold, as the records of an archive."""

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
from teamlore_graph.store import relations, sources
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
