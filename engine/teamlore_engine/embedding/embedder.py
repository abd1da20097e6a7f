"""Embedders: a model in this process, or one behind an API.

The names `openai:MODEL` (compatible servers too) and `gemini:MODEL` choose an API.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import httpx
import numpy as np

from teamlore_core.errors import Unavailable
from teamlore_core.settings import Settings
from teamlore_engine.inference.loader import load_model, revision_of
from teamlore_graph.outages import Outage
from teamlore_graph.vectors import Matrix

_PASSAGE_TRIES = 5
_QUERY_TRIES = 2  # Someone is waiting, and keywords can answer meanwhile.
_LONGEST_PAUSE_SECONDS = 30
# A plain 500 may be about the texts that were sent, so a job does not wait for ever on one.
_OUTAGE_STATUSES = (429, 502, 503, 504)


class Embedder(Protocol):
    """Gives unit vectors. Safe to call from several threads."""

    def embed_queries(self, texts: Sequence[str]) -> Matrix: ...

    def embed_passages(self, texts: Sequence[str]) -> Matrix: ...

    def fits(self, passage: str) -> bool:
        """Say whether the model reads the whole passage, rather than dropping its end."""
        ...


def load_embedder(name: str, settings: Settings, revision: str | None = None) -> Embedder:
    if api := _api_of(name):
        return api(name.partition(":")[2], settings)
    return LocalEmbedder(name, settings, revision)


def revision_for(name: str) -> str | None:
    """Return the revision to record for a store that starts using this model now."""
    return None if _api_of(name) else revision_of(name)


class LocalEmbedder:
    """Any sentence-transformers model, by its name on the hub or its folder."""

    def __init__(self, name: str, settings: Settings, revision: str | None = None) -> None:
        self._model = load_model("SentenceTransformer", name, settings, revision)
        self._description = self._model.description

    def embed_queries(self, texts: Sequence[str]) -> Matrix:
        return self._model.run([self._description.query_prefix + text for text in texts])

    def embed_passages(self, texts: Sequence[str]) -> Matrix:
        return self._model.run([self._description.passage_prefix + text for text in texts])

    def fits(self, passage: str) -> bool:
        return self._model.fits(self._description.passage_prefix + passage)


class _Remote(ABC):
    """Limits are in bytes: no token is shorter than a byte, so they need no tokenizer."""

    default_url: str
    # The header that carries the API key, and what comes before the key in it.
    key_header: tuple[str, str]
    batch_texts: int
    batch_bytes: int
    text_bytes: int

    def __init__(self, model: str, settings: Settings) -> None:
        self.model = model
        self.dimensions = settings.embedding_dimensions
        (header, prefix), key = self.key_header, settings.embedding_api_key
        self._http = httpx.Client(
            base_url=settings.embedding_url or self.default_url,
            headers={header: prefix + key} if key else {},
            timeout=httpx.Timeout(60, connect=5),
        )

    @abstractmethod
    def request(self, texts: list[str], is_query: bool) -> tuple[str, dict[str, Any]]: ...

    @abstractmethod
    def vectors(self, reply: Any) -> list[list[float]]: ...

    def embed_queries(self, texts: Sequence[str]) -> Matrix:
        return self._embed(texts, is_query=True)

    def embed_passages(self, texts: Sequence[str]) -> Matrix:
        return self._embed(texts, is_query=False)

    def fits(self, passage: str) -> bool:
        return len(passage.encode()) <= self.text_bytes

    def _embed(self, texts: Sequence[str], is_query: bool) -> Matrix:
        matrix = np.concatenate([self._embed_batch(b, is_query) for b in self._batches(texts)])
        # Shortened vectors do not come back with unit length.
        unit: Matrix = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        return unit

    def _batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in texts:
            clipped = text.encode()[: self.text_bytes] or b" "  # An empty text is refused.
            if len(batch) == self.batch_texts or size + len(clipped) > self.batch_bytes:
                yield batch
                batch, size = [], 0
            batch.append(clipped.decode(errors="ignore"))
            size += len(clipped)
        yield batch

    def _embed_batch(self, texts: list[str], is_query: bool) -> Matrix:
        tries = _QUERY_TRIES if is_query else _PASSAGE_TRIES
        response = self._post(*self.request(texts, is_query), tries)
        try:
            matrix = np.array(self.vectors(response.json()), dtype=np.float32)
        except (ValueError, LookupError, TypeError):
            matrix = np.zeros(0, dtype=np.float32)
        is_sound = matrix.ndim == 2 and np.isfinite(matrix).all() and matrix.any(axis=1).all()
        if not is_sound or len(matrix) != len(texts):
            raise Unavailable(f"The embedding API did not return {len(texts)} usable vectors.")
        return matrix

    def _post(self, path: str, body: dict[str, Any], tries: int) -> httpx.Response:
        for attempt in range(tries):
            pause = 0.25 * 2**attempt
            try:
                response = self._http.post(path, json=body)
            except httpx.TransportError as error:
                fault = f"cannot be reached ({type(error).__name__})"
                is_outage = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            else:
                if response.is_success:
                    return response
                fault = f"answered {response.status_code} {response.reason_phrase}"
                is_outage = response.status_code in _OUTAGE_STATUSES
                if response.status_code not in (408, 409, 429) and not response.is_server_error:
                    fault += "; check the model's name and TEAMLORE_EMBEDDING_API_KEY"
                    break
                asked = response.headers.get("Retry-After", "")
                pause = min(int(asked), _LONGEST_PAUSE_SECONDS) if asked.isdecimal() else pause
            if attempt + 1 < tries:
                time.sleep(pause)
        raise (Outage if is_outage else Unavailable)(f"The embedding API {fault}.")


class _OpenAI(_Remote):
    default_url = "https://api.openai.com/v1"
    batch_texts, batch_bytes, text_bytes = 2_048, 300_000, 8_000
    key_header = "Authorization", "Bearer "

    def request(self, texts: list[str], is_query: bool) -> tuple[str, dict[str, Any]]:
        shortened = {"dimensions": self.dimensions} if self.dimensions else {}
        return "/embeddings", {"model": self.model, "input": texts, **shortened}

    def vectors(self, reply: Any) -> list[list[float]]:
        return [each["embedding"] for each in sorted(reply["data"], key=lambda each: each["index"])]


class _Gemini(_Remote):
    default_url = "https://generativelanguage.googleapis.com/v1beta"
    batch_texts, batch_bytes, text_bytes = 100, 200_000, 2_000
    key_header = "x-goog-api-key", ""

    def request(self, texts: list[str], is_query: bool) -> tuple[str, dict[str, Any]]:
        common = {
            "model": f"models/{self.model}",
            "taskType": "RETRIEVAL_QUERY" if is_query else "RETRIEVAL_DOCUMENT",
            **({"outputDimensionality": self.dimensions} if self.dimensions else {}),
        }
        # One request for each text: several parts of one content would merge into one vector.
        requests = [{**common, "content": {"parts": [{"text": text}]}} for text in texts]
        return f"/models/{self.model}:batchEmbedContents", {"requests": requests}

    def vectors(self, reply: Any) -> list[list[float]]:
        return [each["values"] for each in reply["embeddings"]]


def _api_of(name: str) -> type[_Remote] | None:
    provider, _, model = name.partition(":")
    apis: dict[str, type[_Remote]] = {"openai": _OpenAI, "gemini": _Gemini}
    return apis.get(provider) if model else None
