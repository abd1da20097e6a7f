"""Storing memories with their chunks. Call these while holding the space's lock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from teamlore_graph.database import View, packed
from teamlore_graph.keywords import index_terms
from teamlore_graph.records import Chunk, Record
from teamlore_graph.store.vector_index import FILTER_FIELDS, VectorIndex
from teamlore_graph.vectors import Matrix

COPY_FILTER_FIELDS = ", ".join(f"c.{name} = m.{name}" for name in FILTER_FIELDS)


@dataclass(frozen=True)
class Embedded:
    """A memory that is ready to store. `keywords` are searched by, but not shown or embedded."""

    record: Record
    body: str | None
    chunks: Sequence[Chunk]
    vectors: Matrix
    keywords: str
    generation: int


def put(view: View, index: VectorIndex, memories: Sequence[Embedded]) -> None:
    """Create the memories, or replace them and their chunks while keeping their relations."""
    for memory in memories:
        view.access.require_write(memory.record.space)
    view.run(
        f"""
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
        """,
        generation=index.generation,
        memories=[
            {"record": each.record.properties(), "body": each.body, "chunks": _chunks(each)}
            for each in memories
        ],
    )
    _thread(view, [each.record.id for each in memories if each.record.sequence])


def refresh(view: View, record: Record) -> None:
    """Store the fields that a repeat may change; none of them is copied to chunks."""
    view.access.require_write(record.space)
    properties = record.properties()
    fields = (
        "anchored_in",
        "decided_in",
        "updated_at",
        "submitted_at",
        "unmerged_since",
        "repeats",
        "repeated_at",
        "tags",
        "own_tags",
        "confidence",
        "files",
        "own_files",
        "touched",
        "link_job",
    )
    view.run(
        "MATCH (m:Memory {id: $id}) SET m += $fields",
        id=record.id,
        fields={name: properties[name] for name in fields},
    )


def set_link_job(view: View, ids: Iterable[str], job_id: str | None) -> None:
    view.run(
        """
        UNWIND $ids AS id
        MATCH (m:Memory {id: id}) WHERE m.space IN $readable
        SET m.link_job = $job_id
        """,
        ids=list(ids),
        job_id=job_id,
    )


def _chunks(memory: Embedded) -> list[dict[str, object]]:
    return [
        {
            "properties": {
                "position": position,
                "context": chunk.context,
                "text": chunk.text,
                "terms": " ".join(index_terms(f"{chunk.searched_text}\n{memory.keywords}")),
            },
            "vector": packed(vector),
        }
        for position, (chunk, vector) in enumerate(zip(memory.chunks, memory.vectors, strict=True))
    ]


def _thread(view: View, turn_ids: list[str]) -> None:
    """Splice turns into their threads, wherever in them they belong."""
    if not turn_ids:
        return
    view.run(
        """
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
        """,
        ids=turn_ids,
    )
