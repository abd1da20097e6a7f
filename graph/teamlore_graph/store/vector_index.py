"""The store's record of its embedding model, and the vector index that goes with it."""

import msgspec
from msgspec import Struct

from teamlore_graph.database import View
from teamlore_graph.embedding.calibration import Calibration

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
    dimensions: int
    calibration: Calibration
    generation: int = 1

    @property
    def name(self) -> str:
        return f"chunk_vectors_{self.generation}"

    @property
    def property(self) -> str:
        return f"embedding_{self.generation}"


def current(view: View) -> VectorIndex | None:
    stored = view.value("MATCH (s:Store {singleton: true}) RETURN s.vector_index")
    return msgspec.json.decode(stored, type=VectorIndex) if stored else None


def adopt(view: View, index: VectorIndex) -> None:
    """Record the first model. If another process was quicker, its choice stands."""
    view.run(
        """
        MATCH (s:Store {singleton: true}) SET s.accounts_revision = s.accounts_revision
        SET s.vector_index = coalesce(s.vector_index, $index)
        """,
        index=msgspec.json.encode(index).decode(),
    )


def create(view: View, index: VectorIndex) -> None:
    view.run(
        f"""
        CREATE VECTOR INDEX {index.name} IF NOT EXISTS FOR (c:Chunk) ON c.{index.property}
        WITH [{", ".join(f"c.{name}" for name in FILTER_FIELDS)}]
        OPTIONS {{indexConfig: {{
            `vector.dimensions`: {index.dimensions},
            `vector.similarity_function`: 'cosine',
            `vector.quantization.type`: 'none'
        }}}}
        """
    )
    view.run("CALL db.awaitIndex($name, 3600)", name=index.name)
