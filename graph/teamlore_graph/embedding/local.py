"""Models that run in this process, through sentence-transformers."""

import re
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from teamlore_core.errors import Misconfigured
from teamlore_graph.embedding.base import Matrix

_E5 = re.compile(r"(?:^|[/_-])e5-(?:small|base|large)(?!.*instruct)", re.IGNORECASE)


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self._model = load_model("SentenceTransformer", name)
        self._query_prefix, self._passage_prefix = prefixes(name, self._model.prompts)
        # The tokenizer keeps truncation settings between calls, so threads must take turns.
        self._turn = threading.Lock()

    def embed_queries(self, texts: Sequence[str]) -> Matrix:
        return self._embed(self._query_prefix, texts)

    def embed_passages(self, texts: Sequence[str]) -> Matrix:
        return self._embed(self._passage_prefix, texts)

    def fits(self, passage: str) -> bool:
        with self._turn:
            tokens = self._model.tokenizer(self._passage_prefix + passage, verbose=False)
        return bool(len(tokens["input_ids"]) <= self._model.max_seq_length)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Matrix:
        with self._turn:
            vectors = self._model.encode(
                list(texts), prompt=prefix, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)


def prefixes(name: str, prompts: dict[str, str]) -> tuple[str, str]:
    """Return what the model expects before a query and before a passage."""
    if _E5.search(name) and not prompts.get("query"):  # E5 needs them but does not declare them.
        return "query: ", "passage: "
    return prompts.get("query") or "", prompts.get("document") or prompts.get("passage") or ""


def load_model(kind: str, name: str) -> Any:
    """Load a sentence-transformers class, asking the hub only if the model is not yet here."""
    import sentence_transformers  # Takes seconds.

    load = getattr(sentence_transformers, kind)
    try:
        return load(name, local_files_only=True)
    except (OSError, ValueError):
        pass
    try:
        return load(name)
    except Exception as error:
        reason = str(error).strip().splitlines()[0]
        raise Misconfigured(f"The model {name} could not be loaded: {reason}") from error
