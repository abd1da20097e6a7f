"""What the rest of the server needs from an embedding model."""

from collections.abc import Sequence
from typing import Protocol

from teamlore_graph.vectors import Matrix


class Embedder(Protocol):
    """Gives unit vectors. Safe to call from several threads."""

    def embed_queries(self, texts: Sequence[str]) -> Matrix: ...

    def embed_passages(self, texts: Sequence[str]) -> Matrix: ...

    def fits(self, passage: str) -> bool:
        """Say whether the model reads the whole passage, rather than dropping its end."""
        ...
