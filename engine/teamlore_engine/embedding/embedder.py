"""Embedders: a model in this process, or one behind an API.

The names `openai:MODEL` (compatible servers too) and `gemini:MODEL` choose an API.
"""

from collections.abc import Sequence
from typing import Protocol

from teamlore_core.settings import Settings
from teamlore_engine.embedding.remote import api_of, api_revision
from teamlore_engine.inference.loader import load_model, revision_of
from teamlore_graph.vectors import Matrix


class Embedder(Protocol):
    """Gives unit vectors. Safe to call from several threads."""

    def embed_queries(self, texts: Sequence[str]) -> Matrix: ...

    def embed_passages(self, texts: Sequence[str]) -> Matrix: ...

    def fits(self, passage: str) -> bool:
        """Say whether the model reads the whole passage, rather than dropping its end."""
        ...


def load_embedder(name: str, settings: Settings, revision: str | None = None) -> Embedder:
    if api := api_of(name):
        return api(name.partition(":")[2], settings, revision)
    return LocalEmbedder(name, settings, revision)


def revision_for(name: str) -> str | None:
    """Return the revision to record for a store that starts using this model now."""
    return api_revision(name) if api_of(name) else revision_of(name)


class LocalEmbedder:
    """A sentence-transformers model, by its name on the hub or its folder."""

    def __init__(self, name: str, settings: Settings, revision: str | None = None) -> None:
        self._model = load_model("SentenceTransformer", name, settings, revision)
        self._description = self._model.description

    def embed_queries(self, texts: Sequence[str]) -> Matrix:
        return self._model.run([self._description.query_prefix + text for text in texts])

    def embed_passages(self, texts: Sequence[str]) -> Matrix:
        return self._model.run([self._description.passage_prefix + text for text in texts])

    def fits(self, passage: str) -> bool:
        return self._model.fits(self._description.passage_prefix + passage)
