"""Embeds queries in the same way for every peer."""

from sentence_transformers import SentenceTransformer


class QueryModel:
    def __init__(self, name: str) -> None:
        try:
            self._model = SentenceTransformer(name, device="cpu", local_files_only=True)
        except (OSError, ValueError):
            self._model = SentenceTransformer(name, device="cpu")

    def embed(self, query: str) -> list[float]:
        return self._model.encode(
            f"query: {query}", normalize_embeddings=True, show_progress_bar=False
        ).tolist()
