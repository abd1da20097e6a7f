"""Embedding models behind an API: OpenAI's protocol, and Gemini's."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import httpx
import numpy as np

from teamlore_core.cancellation import stop_if_cancelled
from teamlore_core.errors import Unavailable
from teamlore_core.settings import Settings
from teamlore_graph.outages import Outage, Throttled
from teamlore_graph.vectors import Matrix

_PASSAGE_TRIES = 5
_QUERY_TRIES = 2  # Someone is waiting, and keywords can answer meanwhile.
_LONGEST_PAUSE_SECONDS = 30
# What a tokenizer may add around a text.
_SPECIAL_TOKENS = 8
# The revision of a store whose texts were sent with their task in front.
_PREFIXED = "task-prefixes"


class _Refused(Unavailable):
    """The API will not take these texts, perhaps because there are too many."""


# A plain 500 may be about the texts that were sent, so a job does not wait for ever on one.
_FAILURES: dict[int, type[Unavailable]] = {
    **dict.fromkeys((400, 413, 422), _Refused),
    **dict.fromkeys((502, 503, 504), Outage),
    429: Throttled,
}


class RemoteEmbedder(ABC):
    """Limits are in bytes: no token is shorter than a byte, so they need no tokenizer."""

    default_url: str
    batch_texts: int
    batch_bytes: int
    text_bytes: int

    def __init__(self, model: str, settings: Settings, revision: str | None) -> None:
        self.model, self.revision = model, revision
        self.dimensions = settings.embedding_dimensions
        if settings.embedding_window:
            self.text_bytes = min(self.text_bytes, settings.embedding_window - _SPECIAL_TOKENS)
        url, key = httpx.URL(settings.embedding_url or self.default_url), settings.embedding_api_key
        self._http = httpx.Client(
            base_url=url.copy_with(path=url.path.removesuffix("/embeddings"), query=None),
            params=url.params,
            headers=self.key_header(key, url) if key else {},
            timeout=httpx.Timeout(60, connect=5),
        )

    @abstractmethod
    def key_header(self, key: str, url: httpx.URL) -> dict[str, str]: ...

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
        # An empty text is refused.
        waiting = [text.encode()[: self.text_bytes] or b" " for text in texts]
        most, parts = self.batch_texts, []
        while waiting:
            stop_if_cancelled()
            count = sum(size <= self.batch_bytes for size in accumulate(map(len, waiting[:most])))
            batch = [text.decode(errors="ignore") for text in waiting[:count]]
            try:
                parts.append(self._embed_batch(batch, is_query))
                del waiting[:count]
            except _Refused:  # Compatible servers take as few as ten, and none can be asked.
                if count == 1:
                    raise
                most = count // 2
        # Only now is it certain that the number was at fault, and not one of the texts.
        self.batch_texts = min(self.batch_texts, most)
        matrix = np.concatenate(parts)
        # Shortened vectors do not come back with unit length.
        unit: Matrix = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        return unit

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
                is_away = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                failure = Outage if is_away else Unavailable
            else:
                if response.is_success:
                    return response
                fault = f"answered {response.status_code} {response.reason_phrase}"
                failure = _FAILURES.get(response.status_code, Unavailable)
                if failure is Throttled and "insufficient_quota" in response.text:
                    raise Unavailable("The embedding API's account has run out of credit.")
                if response.status_code not in (408, 409, 429) and not response.is_server_error:
                    fault += "; check the model's name and TEAMLORE_EMBEDDING_API_KEY"
                    fault += ", or set TEAMLORE_EMBEDDING_WINDOW" if failure is _Refused else ""
                    break
                asked = response.headers.get("Retry-After", "")
                pause = min(int(asked), _LONGEST_PAUSE_SECONDS) if asked.isdecimal() else pause
            if attempt + 1 < tries:
                time.sleep(pause)
        raise failure(f"The embedding API {fault}.")


class _OpenAI(RemoteEmbedder):
    default_url = "https://api.openai.com/v1"
    batch_texts, batch_bytes, text_bytes = 2_048, 300_000, 8_000

    def key_header(self, key: str, url: httpx.URL) -> dict[str, str]:
        is_azure = "api-version" in url.params
        return {"api-key": key} if is_azure else {"Authorization": f"Bearer {key}"}

    def request(self, texts: list[str], is_query: bool) -> tuple[str, dict[str, Any]]:
        shortened = {"dimensions": self.dimensions} if self.dimensions else {}
        return "/embeddings", {"model": self.model, "input": texts, **shortened}

    def vectors(self, reply: Any) -> list[list[float]]:
        return [each["embedding"] for each in sorted(reply["data"], key=lambda each: each["index"])]


class _Gemini(RemoteEmbedder):
    default_url = "https://generativelanguage.googleapis.com/v1beta"
    batch_texts, batch_bytes, text_bytes = 100, 200_000, 2_000

    def key_header(self, key: str, url: httpx.URL) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def request(self, texts: list[str], is_query: bool) -> tuple[str, dict[str, Any]]:
        common: dict[str, Any] = {"model": f"models/{self.model}"}
        if self.dimensions:
            common["outputDimensionality"] = self.dimensions
        if self.revision == _PREFIXED:
            prefix = "task: search result | query: " if is_query else "title: none | text: "
            texts = [prefix + text for text in texts]
        else:
            common["taskType"] = "RETRIEVAL_QUERY" if is_query else "RETRIEVAL_DOCUMENT"
        # One request for each text: several parts of one content would merge into one vector.
        requests = [{**common, "content": {"parts": [{"text": text}]}} for text in texts]
        return f"/models/{self.model}:batchEmbedContents", {"requests": requests}

    def vectors(self, reply: Any) -> list[list[float]]:
        return [each["values"] for each in reply["embeddings"]]


def api_of(name: str) -> type[RemoteEmbedder] | None:
    provider, _, model = name.partition(":")
    apis: dict[str, type[RemoteEmbedder]] = {"openai": _OpenAI, "gemini": _Gemini}
    return apis.get(provider) if model else None


def api_revision(name: str) -> str | None:
    """Name the way in which texts are put to the model, if there is more than one."""
    # This model ignores `taskType`, and reads its task from the text.
    return _PREFIXED if name.startswith("gemini:gemini-embedding-2") else None
