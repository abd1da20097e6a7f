"""The embedding model that the store is filled with, and the calibration of its cosines."""

import threading
from collections.abc import Callable
from functools import partial

import numpy as np

from teamlore_core.errors import Misconfigured, Unavailable
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.embedding.embedder import Embedder, load_embedder, revision_for
from teamlore_engine.embedding.remote import api_of
from teamlore_engine.inference.model import PROBES
from teamlore_graph.database import Database, View
from teamlore_graph.store import vector_index
from teamlore_graph.store.vector_index import VectorIndex
from teamlore_graph.vectors import Calibration, Vector


def measured_index(
    name: str, revision: str | None, embedder: Embedder, *, chosen: bool, generation: int = 1
) -> VectorIndex:
    """Describe the model's index. Its cosines on the probes put all models on one scale."""
    questions = embedder.embed_queries([question for question, _ in PROBES])
    statements = embedder.embed_passages([statement for _, statement in PROBES])
    cosines, others = questions @ statements.T, ~np.eye(len(PROBES), dtype=bool)
    calibration = Calibration(
        unrelated=float(cosines[others].mean()),
        answering=float(cosines.diagonal().mean()),
        between_passages=float((statements @ statements.T)[others].mean()),
    )
    return VectorIndex(
        model=name,
        revision=revision,
        dimensions=statements.shape[1],
        calibration=calibration,
        generation=generation,
        chosen=chosen,
    )


class EmbeddingModel:
    """An embedder, loaded on first use, and the index of its vectors."""

    def __init__(self, index: VectorIndex, load: Callable[[], Embedder]) -> None:
        self.index = index
        self._load = load
        self._embedder: Embedder | None = None
        self._loading = threading.Lock()

    @property
    def embedder(self) -> Embedder:
        with self._loading:
            self._embedder = self._embedder or self._load()
        return self._embedder

    def embed_query(self, text: str) -> Vector:
        if not self.index.complete:
            raise Unavailable(f"The store is being reindexed with {self.index.model}.")
        vector: Vector = self.embedder.embed_queries([text])[0]
        if len(vector) != self.index.dimensions:
            raise Unavailable(f"{self.index.model} has changed its width. Run `teamlore reindex`.")
        return vector


class EmbeddingModels:
    """The store's present model. A reindex can change it under a running process."""

    def __init__(self, database: Database, settings: Settings) -> None:
        """Load the store's model at the store's revision. A new store takes the configured one."""
        self._settings = settings
        named = settings.embedding_model
        view = database.unscoped
        if stored := vector_index.current(view):
            stored = _with_setting(view, stored, named)
        name = stored.model if stored else named or DEFAULT_MODEL
        revision = stored.revision if stored else None
        # An API's revision says how the stored texts were sent, which only a reindex may change.
        if not revision and not (stored and api_of(name)):
            revision = revision_for(name)
        embedder = load_embedder(name, settings, revision)
        first = stored or measured_index(name, revision, embedder, chosen=bool(named))
        index = stored or vector_index.adopt(view, first)
        if revision and not index.revision:
            index = vector_index.amend(view, index, revision=revision)
        _require_same(index, name)
        vector_index.create(view, index)
        # Another process may have been quicker, with another revision in its cache.
        loaded = EmbeddingModel(index, lambda: embedder)
        self.current = loaded if index.revision == revision else self._model_of(index)

    def follow(self, index: VectorIndex) -> EmbeddingModel:
        """Take up the store's latest record of its model, and return the model."""
        known = self.current.index
        if index.generation > known.generation:
            self.current = self._model_of(index)
        elif index.generation == known.generation and index.complete:
            self.current.index = index
        return self.current

    def refresh(self, view: View) -> EmbeddingModel:
        return self.follow(vector_index.current(view) or self.current.index)

    def _model_of(self, index: VectorIndex) -> EmbeddingModel:
        load = partial(load_embedder, index.model, self._settings, index.revision)
        return EmbeddingModel(index, load)


def _with_setting(view: View, stored: VectorIndex, named: str | None) -> VectorIndex:
    """Check the setting against the store, and remember that the operator chose its model."""
    upcoming = vector_index.upcoming(view)
    if not named or (upcoming and upcoming.model == named):
        return stored
    _require_same(stored, named)
    # Choosing it calls off a move to the default.
    return stored if stored.is_chosen else vector_index.amend(view, stored, chosen=True)


def _require_same(stored: VectorIndex, name: str) -> None:
    if stored.model != name:
        raise Misconfigured(
            f"The store was embedded with {stored.model}, but TEAMLORE_EMBEDDING_MODEL names "
            f"{name}, and their vectors cannot be mixed. Unset it and start the server; then, to "
            f"change the model, run `teamlore reindex {name}`."
        )


def name_in_archives(index: VectorIndex) -> str:
    """Name the vectors, so that a restore does not reuse those of texts sent in another way."""
    is_versioned = index.revision and api_of(index.model)
    return f"{index.model}@{index.revision}" if is_versioned else index.model
