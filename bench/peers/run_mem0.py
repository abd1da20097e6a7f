"""Loads and searches mem0. Runs in the peers' environment."""

import hashlib
import sys
import time
import uuid
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from exchange import Answers, Exchange, Workload
from fastembed import SparseTextEmbedding
from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils import spacy_models
from mem0.utils.lemmatization import lemmatize_for_bm25
from query_model import QueryModel
from spacy.lang.en.stop_words import STOP_WORDS

_MOST_ADDED_SINGLY = 5000
_BATCH = 1000


class Embedder(EmbeddingBase):
    """mem0's own sentence-transformers embedder cannot prefix queries or take ready vectors."""

    def __init__(self, workload: Workload) -> None:
        super().__init__()
        self._model = QueryModel(workload.model)
        self._vectors = workload.vectors
        self._rows = {text: row for row, (_, _, text) in enumerate(workload.items)}

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        if memory_action == "add":
            return self._vectors[self._rows[text]].tolist()
        return self._model.embed(text)


def open_memory(store: Path, workload: Workload) -> Memory:
    unused = {"provider": "openai", "config": {"api_key": "never-called"}}
    qdrant = {
        "path": str(store / "qdrant"),
        "on_disk": True,
        "embedding_model_dims": workload.vectors.shape[1],
    }
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "history_db_path": str(store / "history.db"),
            "llm": unused,
            "embedder": unused,
        }
    )
    memory.embedding_model = Embedder(workload)
    # mem0's own encoder, without its download. That holds only stop words, so it is given
    # spaCy's, which mem0 has already dropped from the text by then.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", cache_dir=str(store), specific_model_path=str(store), stopwords=STOP_WORDS
    )
    # mem0 would carry on with a weaker search, and the comparison would be unfair.
    if not (spacy_models.get_nlp_lemma() and spacy_models.get_nlp_full()):
        raise SystemExit("mem0 could not load spaCy's English model.")
    return memory


def load(memory: Memory, workload: Workload) -> None:
    # Local Qdrant commits after every point; these make a commit cost no disk wait.
    database = memory.vector_store.client._client.collections[memory.collection_name].storage
    for connection in (database.storage, memory.db.connection):
        connection.executescript("PRAGMA synchronous=OFF; PRAGMA journal_mode=MEMORY")

    if len(workload.items) <= _MOST_ADDED_SINGLY:
        for namespace, item_id, text in workload.items:
            memory.add(text, user_id=namespace, metadata={"item": item_id}, infer=False)
        return
    for start in range(0, len(workload.items), _BATCH):
        items = workload.items[start : start + _BATCH]
        memory.vector_store.insert(
            vectors=workload.vectors[start : start + _BATCH].tolist(),
            payloads=payloads(items),
            ids=[str(uuid.uuid4()) for _ in items],
        )


def payloads(items: list[tuple[str, str, str]]) -> list[dict[str, str]]:
    """Return what `add(infer=False)` would store."""
    now = datetime.now(UTC).isoformat()
    # mem0's own lemmatizer, over texts that spaCy has parsed in one batch, which is much faster.
    lowered = [text.lower() for _, _, text in items]
    parsed = dict(zip(lowered, spacy_models.get_nlp_lemma().pipe(lowered), strict=True))
    with patch.object(spacy_models, "get_nlp_lemma", lambda: parsed.__getitem__):
        return [
            {
                "item": item_id,
                "user_id": namespace,
                "role": "user",
                "data": text,
                "hash": hashlib.md5(text.encode()).hexdigest(),
                "created_at": now,
                "updated_at": now,
                "text_lemmatized": lemmatize_for_bm25(text),
            }
            for namespace, item_id, text in items
        ]


def main(exchange: Exchange) -> None:
    workload, limit = exchange.read_workload()
    memory = open_memory(exchange.store, workload)
    if not exchange.holds(workload):
        load(memory, workload)
        exchange.mark_loaded(workload)

    def search(namespace: str, query: str) -> list[dict]:
        filters = {"user_id": namespace}
        return memory.search(query, filters=filters, top_k=limit, threshold=0.0)["results"]

    for namespace, query in workload.warm_ups():
        search(namespace, query)
    answers = Answers([], [], version("mem0ai"))
    for namespace, query in workload.queries:
        started = time.perf_counter()
        hits = search(namespace, query)
        answers.seconds.append(time.perf_counter() - started)
        answers.ids.append([hit["metadata"]["item"] for hit in hits])
    exchange.write_answers(answers)
    memory.vector_store.client.close()


if __name__ == "__main__":
    main(Exchange(Path(sys.argv[1])))
