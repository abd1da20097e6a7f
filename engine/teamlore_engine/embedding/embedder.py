"""Any sentence-transformers model, by its name on the hub or its folder."""

from collections.abc import Sequence
from typing import Protocol

from teamlore_core.settings import Settings
from teamlore_engine.inference.loader import load_model
from teamlore_graph.vectors import Matrix


class Embedder(Protocol):
    """Gives unit vectors. Safe to call from several threads."""

    def embed_queries(self, texts: Sequence[str]) -> Matrix: ...

    def embed_passages(self, texts: Sequence[str]) -> Matrix: ...

    def fits(self, passage: str) -> bool:
        """Say whether the model reads the whole passage, rather than dropping its end."""
        ...


class LocalEmbedder:
    def __init__(self, name: str, settings: Settings, revision: str | None = None) -> None:
        self._network = load_model("SentenceTransformer", name, settings, revision)
        self._query_prefix = self._network.description.query_prefix
        self._passage_prefix = self._network.description.passage_prefix

    def embed_queries(self, texts: Sequence[str]) -> Matrix:
        return self._network.run([self._query_prefix + text for text in texts])

    def embed_passages(self, texts: Sequence[str]) -> Matrix:
        return self._network.run([self._passage_prefix + text for text in texts])

    def fits(self, passage: str) -> bool:
        return self._network.fits(self._passage_prefix + passage)
