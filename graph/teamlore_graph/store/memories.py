"""Finds and stores memories with their chunks. Hold the space's lock to write."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from teamlore_core.errors import NotFound
from teamlore_core.models import Page
from teamlore_graph import cursors
from teamlore_graph.database import View, packed
from teamlore_graph.keywords import index_terms
from teamlore_graph.records import Chunk, Record, record_from
from teamlore_graph.selection import SUCCESSION, Selection
from teamlore_graph.store.vector_index import FILTER_FIELDS, VectorIndex
from teamlore_graph.vectors import Matrix, Vector

_UniqueKey = Literal["id", "identity"]
# Chunks carry a copy of the fields that the vector index filters on.
COPY_FILTER_FIELDS = ", ".join(f"c.{name} = m.{name}" for name in FILTER_FIELDS)
# What a duplicate may change in the memory that it repeats. None of it is copied to chunks.
_REPEAT_FIELDS = (
    *("repeats", "repeated_at", "updated_at", "submitted_at", "unmerged_since", "link_job"),
    *("tags", "own_tags", "decided_in", "confidence", "rules", "ruled_in"),
    *("files", "own_files", "touched", "anchored_in"),
)


@dataclass(frozen=True)
class Embedded:
    """A memory that is ready to store. `keywords` are searched by, but not shown or embedded."""

    record: Record
    body: str | None
    chunks: Sequence[Chunk]
    vectors: Matrix
    keywords: str
    generation: int


def having(view: View, key: _UniqueKey, values: Iterable[str | None]) -> list[Record]:
    """Return the memories whose `key` is one of the values."""
    query = f"""
        UNWIND $values AS value
        MATCH (m:Memory {{{key}: value}}) USING INDEX m:Memory({key})
        WHERE m.space IN $readable
        RETURN properties(m)
        """
    return view.many(Record, query, values=[value for value in set(values) if value])


def possible_duplicates(view: View, notes: list[Record]) -> list[Record]:
    """Return the current or unmerged memories that may say what one of the notes says."""
    query = """
        UNWIND $keys AS keys
        CALL (keys) {
            MATCH (m:Memory {text_key: keys[0]}) RETURN m
            UNION
            MATCH (m:Memory {wording_key: keys[1]}) RETURN m
        }
        WITH m WHERE m.space IN $readable AND (m.status = 'current' OR m.unmerged_since IS NOT NULL)
        RETURN properties(m)
        """
    return view.many(Record, query, keys=[[note.text_key, note.wording_key] for note in notes])


def by_id(view: View, ids: Iterable[str]) -> dict[str, Record]:
    return {record.id: record for record in having(view, "id", ids)}


def get(view: View, memory_id: str) -> Record:
    if record := by_id(view, [memory_id]).get(memory_id):
        return record
    raise NotFound("There is no memory with that id.")


def bodies(view: View, records: Iterable[Record]) -> dict[str, str]:
    """Return the whole text of those records that are documents, or entries of the code map."""
    ids = [record.id for record in records if record.kind in ("documents", "code")]
    query = """
        UNWIND $ids AS id
        MATCH (body:Body)-[:BODY_OF]->(m:Memory {id: id}) WHERE m.space IN $readable
        RETURN id, body.text
        """
    return dict(view.rows(query, ids=ids))


def newest(view: View, selection: Selection, cursor: str | None, limit: int) -> Page[Record]:
    return _latest(view, ("audience", "recorded_at", "m.id"), selection, cursor, limit)


def decisions(view: View, selection: Selection, cursor: str | None, limit: int) -> Page[Record]:
    """Page through decisions by date and then by ref, since refs are usually numbered."""
    # The index lacks those that are decisions only because they supersede one.
    query = f"""
        UNWIND $audiences AS audience
        MATCH (old:Memory) USING INDEX old:Memory(decided_in, valid_from)
        WHERE old.decided_in = audience AND old.valid_from IS NOT NULL
        MATCH (m){SUCCESSION}(old)
        WITH DISTINCT m WHERE m.decided_in IS NULL AND {selection.of_decisions().on_memory("m")}
        RETURN m.id
        """
    successors = view.column(query, **selection.parameters(view))
    order = ("decided_in", "valid_from", "coalesce(m.ref, '') + ' ' + m.id")
    return _latest(view, order, selection, cursor, limit, also=successors)


def flagged(
    view: View, selection: Selection, flag: str, order: str, condition: str = "true", **more: object
) -> list[Record]:
    """Return the selected memories that have a flag of `Record.properties`, such as `pinned_in`.

    `order` and `condition` are Cypher about the memory `m`, with `more` as parameters.
    """
    query = f"""
        UNWIND $spaces AS space
        MATCH (m:Memory {{{flag}: space}}) USING INDEX m:Memory({flag})
        WHERE {condition} AND {selection.on_memory("m")}
        RETURN properties(m) ORDER BY {order}
        """
    return view.many(Record, query, spaces=selection.spaces, **selection.parameters(view), **more)


def written_by(
    view: View, space: str, *, session: str | None, author: str | None, job: str | None
) -> list[str]:
    """Return the ids of the memories that match all that is given, oldest first."""
    query = """
        MATCH (m:Memory {space: $space}) WHERE m.space IN $readable
            AND ($session IS NULL OR m.session = $session)
            AND ($author IS NULL OR m.author_key = $author OR toLower(m.saved_by) = $author)
            AND ($job IS NULL OR coalesce(m.created_by_job, m.job_id) = $job)
        RETURN m.id ORDER BY m.recorded_at
        """
    return view.column(
        query, space=space, session=session, author=author and author.casefold(), job=job
    )


def against_manifest(
    view: View, space: str, kind: str, source: str | None, refs: list[str], since: int, sent: int
) -> tuple[list[Record], list[Record]]:
    """Return a source's memories that a manifest leaves out, and those added `since` the last.

    Single saves and agents' captures also have no source, but a manifest never removes them.
    """
    query = """
        MATCH (m:Memory {space: $space, kind: $kind})
        WHERE m.space IN $readable AND m.ref IS NOT NULL AND m.submitted_at <= $sent
            AND coalesce(m.source, '') = coalesce($source, '')
            AND (m.source IS NOT NULL
                OR (m.captured IS NULL AND NOT coalesce(m.saved_singly, false)))
        RETURN m.id, m.ref, m.recorded_at > $since
        """
    rows = view.rows(query, space=space, kind=kind, source=source, since=since, sent=sent)
    kept = set(refs)
    gone = having(view, "id", (memory_id for memory_id, ref, _ in rows if ref not in kept))
    new = (memory_id for memory_id, ref, is_new in rows if gone and is_new and ref in kept)
    return gone, having(view, "id", new)


def awaiting_links(view: View, job_id: str, skipping: Iterable[str], limit: int) -> list[Record]:
    query = """
        MATCH (m:Memory {link_job: $job_id}) USING INDEX m:Memory(link_job)
        WHERE m.space IN $readable AND NOT m.id IN $skipping
        WITH m ORDER BY m.recorded_at LIMIT $limit
        RETURN properties(m)
        """
    return view.many(Record, query, job_id=job_id, skipping=list(skipping), limit=limit)


def unlinked_among(view: View, ids: Sequence[str], limit: int) -> list[Record]:
    """Go by the end of the list, because the job that owns them starts at the other."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $readable AND m.link_job IS NOT NULL
        RETURN properties(m) LIMIT $limit
        """
    return view.many(Record, query, ids=ids[::-1], limit=limit)


def vectors_by_text(view: View, index: VectorIndex, ids: Sequence[str]) -> dict[str, Vector]:
    """Return the vectors of the memories' chunks, by the text that was embedded."""
    query = f"""
        UNWIND $ids AS id
        MATCH (c:Chunk)-[:PART_OF]->(m:Memory {{id: id, generation: $generation}})
        WHERE m.space IN $readable AND c.{index.property} IS NOT NULL
        RETURN c.context, c.text, c.{index.property}
        """
    rows = view.rows(query, ids=ids, generation=index.generation)
    return {
        Chunk(context, text).searched_text: np.array(vector, np.float32)
        for context, text, vector in rows
    }


def put(view: View, index: VectorIndex, memories: Sequence[Embedded]) -> None:
    """Create the memories, or replace them and their chunks while keeping their relations."""
    for memory in memories:
        view.access.require_write(memory.record.space)
    query = f"""
        UNWIND $memories AS memory
        MERGE (m:Memory {{id: memory.record.id}}) SET m = memory.record, m.generation = $generation
        WITH m, memory
        CALL (m) {{ MATCH (m)<-[:PART_OF|BODY_OF]-(old) DETACH DELETE old }}
        CALL (m, memory) {{
            WITH m WHERE memory.body IS NOT NULL
            CREATE (:Body {{space: m.space, text: memory.body}})-[:BODY_OF]->(m)
        }}
        CALL (m, memory) {{
            UNWIND memory.chunks AS chunk
            CREATE (c:Chunk)-[:PART_OF]->(m)
            SET c = chunk.properties, c.space = m.space, c.memory_id = m.id,
                {COPY_FILTER_FIELDS}
            WITH c, chunk
            CALL db.create.setNodeVectorProperty(c, '{index.property}', chunk.vector)
        }}
        """
    view.run(query, generation=index.generation, memories=list(map(_as_parameter, memories)))
    _chain_turns(view, [each.record.id for each in memories if each.record.sequence])


def store_repeat(view: View, record: Record) -> None:
    """Store the fields that change when a duplicate merges into the memory."""
    view.access.require_write(record.space)
    update(view, [record], _REPEAT_FIELDS)


def update(view: View, records: Iterable[Record], fields: Sequence[str]) -> None:
    """Store some of the memories' properties. Their chunks are left as they are."""
    query = """
        UNWIND $changes AS change
        MATCH (m:Memory {id: change.id}) WHERE m.space IN $readable SET m += change
        """
    stored = (record.properties() for record in records)
    view.run(query, changes=[{name: each[name] for name in ("id", *fields)} for each in stored])


def set_link_job(view: View, ids: Iterable[str], job_id: str | None) -> None:
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $readable
        SET m.link_job = $job_id
        """
    view.run(query, ids=list(ids), job_id=job_id)


def _latest(
    view: View,
    order: tuple[str, str, str],
    selection: Selection,
    cursor: str | None,
    limit: int,
    also: Sequence[str] = (),
) -> Page[Record]:
    """`also` are the ids of selected memories that the index of the `order` lacks."""
    audience, time, tie_break = order
    before, before_tie = cursors.position_of(cursor, cursors.NEWEST)
    # One ordered index scan for each audience; a scan over all of them would have to sort.
    query = f"""
        UNWIND $audiences AS audience
        CALL (audience) {{
            MATCH (m:Memory) USING INDEX m:Memory({audience}, {time})
            WHERE m.{audience} = audience AND m.{time} <= $before
            WITH m, {tie_break} AS tie ORDER BY m.{audience} DESC, m.{time} DESC, tie DESC
            WITH m, tie WHERE (m.{time} < $before OR tie < $before_tie)
                AND {selection.on_memory("m")}
            RETURN m, tie LIMIT $limit
            UNION ALL
            UNWIND $also AS id
            MATCH (m:Memory {{id: id}}) USING INDEX m:Memory(id)
            WITH m, {tie_break} AS tie WHERE m.audience = audience AND m.{time} <= $before
                AND (m.{time} < $before OR tie < $before_tie)
            RETURN m, tie
        }}
        RETURN properties(m), m.{time} AS at, tie ORDER BY at DESC, tie DESC LIMIT $limit
        """
    parameters = selection.parameters(view) | {"also": list(also)}
    rows = view.rows(query, before=before, before_tie=before_tie, limit=limit + 1, **parameters)
    page = cursors.page(rows, limit, lambda row: (row["at"], row["tie"]))
    return Page([record_from(row[0]) for row in page.items], page.next)


def _as_parameter(memory: Embedded) -> dict[str, object]:
    chunks = []
    for position, (chunk, vector) in enumerate(zip(memory.chunks, memory.vectors, strict=True)):
        terms = " ".join(index_terms(f"{chunk.searched_text}\n{memory.keywords}"))
        stored = {"position": position, "context": chunk.context, "text": chunk.text}
        chunks.append({"properties": stored | {"terms": terms}, "vector": packed(vector)})
    return {"record": memory.record.properties(), "body": memory.body, "chunks": chunks}


def _chain_turns(view: View, turn_ids: list[str]) -> None:
    """Insert each turn at its place in its thread's chain of NEXT edges."""
    query = """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id})
        CALL (m) {
            MATCH (n:Memory) USING INDEX n:Memory(thread_key, sequence)
            WHERE n.thread_key = m.thread_key AND n.sequence < m.sequence
            RETURN n AS earlier, m AS later ORDER BY n.thread_key DESC, n.sequence DESC LIMIT 1
            UNION
            MATCH (n:Memory) USING INDEX n:Memory(thread_key, sequence)
            WHERE n.thread_key = m.thread_key AND n.sequence > m.sequence
            RETURN m AS earlier, n AS later ORDER BY n.thread_key, n.sequence LIMIT 1
        }
        WITH DISTINCT earlier, later
        CALL (earlier, later) {
            MATCH (earlier)-[skipping:NEXT]->(other) WHERE other <> later DELETE skipping
        }
        MERGE (earlier)-[:NEXT]->(later)
        """
    view.run(query, ids=turn_ids)
