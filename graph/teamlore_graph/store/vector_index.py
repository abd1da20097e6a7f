"""The store's embedding model, the vector index that goes with it, and reindexing."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from teamlore_graph.database import View, packed
from teamlore_graph.records import Chunk
from teamlore_graph.vectors import Calibration, Vector

# The properties of a chunk that a search can filter on inside the index.
FILTER_FIELDS = (
    "audience",
    "scope",
    "lifetime",
    "status",
    "author_key",
    "task_key",
    "valid_from",
    "valid_to",
)


class VectorIndex(Struct, frozen=True, kw_only=True):
    """Each model gets a property and an index of its own, so that vectors can never mix."""

    model: str
    # The model's commit on the hub, or the way in which texts are sent to an API's model.
    revision: str | None = None
    dimensions: int
    calibration: Calibration
    generation: int = 1
    # Whether the operator named the model, or it came as the default. None if an earlier release
    # recorded it.
    chosen: bool | None = None
    # False while some memories lack their vectors, which closes the index to recall.
    complete: bool = True
    # True until the vectors of earlier models are deleted.
    has_leftovers: bool = False

    @property
    def is_chosen(self) -> bool:
        # In earlier releases, only an operator could start a reindex.
        return self.generation > 1 if self.chosen is None else self.chosen

    @property
    def name(self) -> str:
        return f"chunk_vectors_{self.generation}"

    @property
    def property(self) -> str:
        return f"embedding_{self.generation}"


@lru_cache(maxsize=4)
def decode(stored: str) -> VectorIndex:
    return msgspec.json.decode(stored, type=VectorIndex)


def current(view: View) -> VectorIndex | None:
    stored = view.value("MATCH (s:Store {singleton: true}) RETURN s.vector_index")
    return decode(stored) if stored else None


def adopt(view: View, index: VectorIndex) -> VectorIndex:
    """Record the first model. If another process was quicker, return its choice instead."""
    _record(view, index, "s.vector_index IS NULL")
    return current(view) or index


def amend(view: View, index: VectorIndex, **changes: object) -> VectorIndex:
    """Change the record of the index, unless it has been replaced. Return what the store says."""
    _record(view, replace(index, **changes), "s.generation = $generation")
    return current(view) or index


def upcoming(view: View) -> VectorIndex | None:
    """Return the index that a reindex is filling while the current one still serves."""
    present, planned = _current_and_planned(view)
    is_wanted = planned.is_chosen or not present.is_chosen
    return planned if is_wanted and planned.generation > present.generation else None


def next_generation(view: View) -> int:
    """Return an unused one. A reindex that was called off has left vectors under its number."""
    return max(index.generation for index in _current_and_planned(view)) + 1


def plan(view: View, index: VectorIndex) -> bool:
    """Make it the upcoming index, unless another process has taken its generation."""
    query = """
        MATCH (s:Store {singleton: true}) SET s.accounts_revision = s.accounts_revision + 1
        WITH s WHERE coalesce(s.planned_generation, s.generation) < $generation
        SET s.planned_index = $index, s.planned_generation = $generation
        RETURN true
        """
    return bool(view.value(query, index=_encode(index), generation=index.generation))


def switch(view: View, index: VectorIndex) -> None:
    """Make the upcoming index the one that writers fill."""
    condition = "s.generation < $generation AND s.planned_generation = $generation"
    _record(view, replace(index, complete=False), condition)


def drop_earlier_indexes(view: View, index: VectorIndex) -> None:
    for earlier in _earlier(index):
        view.run(f"DROP INDEX {earlier.name} IF EXISTS")


def drop_earlier_vectors(view: View, index: VectorIndex, ids: Sequence[str]) -> None:
    query = f"""
        UNWIND $ids AS id
        MATCH (c:Chunk)-[:PART_OF]->(m:Memory {{id: id}}) WHERE m.space IN $readable
        REMOVE {", ".join(f"c.{earlier.property}" for earlier in _earlier(index))}
        """
    view.run(query, ids=list(ids))


def create(view: View, index: VectorIndex) -> None:
    query = f"""
        CREATE VECTOR INDEX {index.name} IF NOT EXISTS FOR (c:Chunk) ON c.{index.property}
        WITH [{", ".join(f"c.{name}" for name in FILTER_FIELDS)}]
        OPTIONS {{indexConfig: {{
            `vector.dimensions`: {index.dimensions},
            `vector.similarity_function`: 'cosine',
            `vector.quantization.type`: 'none'
        }}}}
        """
    view.run(query)
    view.run("CALL db.awaitIndex($name, 3600)", name=index.name)


def all_spaces(view: View) -> list[str]:
    return view.column("MATCH (s:Space), (:Namespace {id: s.namespace_id}) RETURN s.key")


def memory_ids(view: View, space: str) -> list[str]:
    return view.column("MATCH (m:Memory {space: $space}) RETURN m.id", space=space)


def outdated_ids(view: View, space: str, index: VectorIndex) -> list[str]:
    """Return the memories that an earlier model embedded."""
    query = "MATCH (m:Memory {space: $space}) WHERE m.generation < $generation RETURN m.id"
    return view.column(query, space=space, generation=index.generation)


def linked_chunks(view: View, ids: Sequence[str]) -> dict[str, list[Chunk]]:
    """Return the chunks of those memories whose entities and relations are already stored."""
    query = """
        UNWIND $ids AS id
        MATCH (c:Chunk)-[:PART_OF]->(m:Memory {id: id})
        WHERE m.space IN $readable AND m.link_job IS NULL
        WITH id, c ORDER BY c.position
        RETURN id, collect([c.context, c.text])
        """
    rows = view.rows(query, ids=list(ids))
    return {memory_id: [Chunk(*each) for each in chunks] for memory_id, chunks in rows}


def add_vectors(view: View, index: VectorIndex, vectors: Mapping[str, Sequence[Vector]]) -> None:
    """Give each memory's chunks their vectors in this index, beside those that they have."""
    query = f"""
        UNWIND keys($vectors) AS id
        MATCH (m:Memory {{id: id}}) WHERE m.space IN $readable AND m.generation < $generation
        SET m.generation = $generation
        WITH id, m MATCH (c:Chunk)-[:PART_OF]->(m)
        CALL db.create.setNodeVectorProperty(c, '{index.property}', $vectors[id][c.position])
        """
    by_id = {memory_id: list(map(packed, own)) for memory_id, own in vectors.items()}
    view.run(query, vectors=by_id, generation=index.generation)


def reindex_progress(view: View, index: VectorIndex) -> tuple[int, int]:
    """Return how many memories are done, and how many there are."""
    query = "MATCH (m:Memory) RETURN count(CASE WHEN m.generation >= $new THEN 1 END), count(*)"
    ((done, total),) = view.rows(query, new=index.generation)
    return done, total


def _current_and_planned(view: View) -> tuple[VectorIndex, VectorIndex]:
    query = "MATCH (s:Store {singleton: true}) RETURN s.vector_index, s.planned_index"
    ((present, planned),) = view.rows(query)
    return decode(present), decode(planned or present)


def _earlier(index: VectorIndex) -> list[VectorIndex]:
    return [replace(index, generation=generation) for generation in range(1, index.generation)]


def _encode(index: VectorIndex) -> str:
    return msgspec.json.encode(index).decode()


def _record(view: View, index: VectorIndex, condition: str) -> None:
    # The first SET takes the lock for the condition, and invalidates every cached answer.
    query = f"""
        MATCH (s:Store {{singleton: true}}) SET s.accounts_revision = s.accounts_revision + 1
        WITH s WHERE {condition}
        SET s.vector_index = $index, s.generation = $generation
        """
    view.run(query, index=_encode(index), generation=index.generation)
