"""Binds a process to the embedding model that the store was filled with."""

from dataclasses import dataclass

from teamlore_core.errors import Misconfigured
from teamlore_graph.access import Access
from teamlore_graph.database import Database
from teamlore_graph.embedding.base import Embedder
from teamlore_graph.embedding.calibration import calibrate
from teamlore_graph.embedding.local import LocalEmbedder
from teamlore_graph.settings import DEFAULT_MODEL, Settings
from teamlore_graph.store import vector_index
from teamlore_graph.store.vector_index import VectorIndex


@dataclass(frozen=True)
class Model:
    embedder: Embedder
    index: VectorIndex


def bind_model(database: Database, settings: Settings) -> Model:
    """Load the store's model. A new store takes the configured one."""
    with database.view(Access.nothing()) as view:
        stored = vector_index.current(view)
    name = settings.embedding_model or (stored.model if stored else DEFAULT_MODEL)
    _require_same(stored, name)
    embedder = LocalEmbedder(name, settings)
    calibration, dimensions = calibrate(embedder)
    measured = VectorIndex(model=name, dimensions=dimensions, calibration=calibration)
    with database.view(Access.nothing()) as view:
        vector_index.adopt(view, measured)
        index = vector_index.current(view) or measured
        _require_same(index, name)
        vector_index.create(view, index)
    return Model(embedder, index)


def _require_same(stored: VectorIndex | None, name: str) -> None:
    if stored and stored.model != name:
        raise Misconfigured(
            f"The store was embedded with {stored.model}, but TEAMLORE_EMBEDDING_MODEL names "
            f"{name}, and their vectors cannot be mixed. Unset it, or use a new data folder."
        )
