"""The store's embedding model, the vector index that goes with it, and reindexing."""

from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from teamlore_graph.database import View
from teamlore_graph.vectors import Calibration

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
    # The model's commit on the hub. A folder and a remote model have none.
    revision: str | None = None
    dimensions: int
    calibration: Calibration
    generation: int = 1
    # False while a reindex is filling it.
    complete: bool = True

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


def pin(view: View, index: VectorIndex, revision: str) -> VectorIndex:
    """Record the revision of a model that has none yet, and return what the store then says."""
    _record(view, replace(index, revision=revision), "s.generation = $generation")
    return current(view) or index


def switch(view: View, index: VectorIndex) -> None:
    """Record a new model, whose index a reindex has yet to fill."""
    _record(view, replace(index, complete=False), "s.generation < $generation")


def finish(view: View, index: VectorIndex) -> None:
    """Open the index to recall, and drop those of earlier models."""
    for generation in range(1, index.generation):
        view.run(f"DROP INDEX {replace(index, generation=generation).name} IF EXISTS")
    _record(view, replace(index, complete=True), "s.generation = $generation")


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


def outdated_ids(view: View, index: VectorIndex, space: str) -> list[str]:
    """Return the memories that an earlier model embedded."""
    query = "MATCH (m:Memory {space: $space}) WHERE m.generation < $generation RETURN m.id"
    return view.column(query, space=space, generation=index.generation)


def reindex_progress(view: View, index: VectorIndex) -> tuple[int, int]:
    """Return how many memories are done, and how many there are."""
    query = "MATCH (m:Memory) RETURN count(CASE WHEN m.generation >= $new THEN 1 END), count(*)"
    ((done, total),) = view.rows(query, new=index.generation)
    return done, total


def _record(view: View, index: VectorIndex, condition: str) -> None:
    # The first SET takes the lock for the condition, and invalidates every cached answer.
    query = f"""
        MATCH (s:Store {{singleton: true}}) SET s.accounts_revision = s.accounts_revision + 1
        WITH s WHERE {condition}
        SET s.vector_index = $index, s.generation = $generation
        """
    view.run(query, index=msgspec.json.encode(index).decode(), generation=index.generation)
