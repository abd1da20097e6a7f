"""Loads and searches mem0 on pgvector. Runs in the peers' environment."""

import hashlib
import json
import os
import sys
import uuid
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psycopg
from exchange import Exchange, Workload, ask
from mem0 import Memory
from mem0.utils import spacy_models
from mem0.utils.lemmatization import lemmatize_for_bm25
from psycopg.conninfo import make_conninfo

_SETTINGS = (
    # Or the index would stop at `ef_search` rows, before those of other users are left out.
    "hnsw.iterative_scan=relaxed_order",
    "hnsw.ef_search=100",
    # mem0 sends the filter's key as a parameter, and a plan for any key can use no index on it.
    "plan_cache_mode=force_custom_plan",
)


def open_memory(store: Path, workload: Workload) -> Memory:
    options = " ".join(f"-c {each}" for each in _SETTINGS)
    pgvector = {
        "connection_string": make_conninfo(os.environ["POSTGRES_URL"], options=options),
        "embedding_model_dims": workload.vectors.shape[1],
        "hnsw": True,
    }
    local = {"api_key": "unused", "openai_base_url": os.environ["EMBEDDINGS_URL"]}
    # mem0 would carry on with a weaker search, and the comparison would be unfair.
    if not (spacy_models.get_nlp_lemma() and spacy_models.get_nlp_full()):
        raise SystemExit("mem0 could not load spaCy's English model.")
    return Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": pgvector},
            "history_db_path": str(store / "history.db"),
            "llm": {"provider": "openai", "config": local},  # Never called.
            "embedder": {"provider": "openai", "config": local},
        }
    )


def load(memory: Memory, workload: Workload) -> None:
    """Copy in the rows that `add(infer=False)` would store, and have mem0 index them afterwards.

    Its history of changes, which no search reads, is left empty.
    """
    lemmas = lemmatized({text for _, _, text in workload.items})
    now = datetime.now(UTC).isoformat()
    memory.vector_store.create_col()
    memory.entity_store.create_col()  # Or the threads of the first search race to make it.
    with psycopg.connect(os.environ["POSTGRES_URL"], autocommit=True) as database:
        database.execute("DROP INDEX mem0_hnsw_idx, mem0_text_lemmatized_idx")
        with database.cursor().copy("COPY mem0 (id, vector, payload) FROM STDIN") as copy:
            for (namespace, item, text), vector in zip(
                workload.items, workload.vectors, strict=True
            ):
                payload = {
                    "item": item,
                    "user_id": namespace,
                    "role": "user",
                    "data": text,
                    "hash": hashlib.md5(text.encode()).hexdigest(),
                    "created_at": now,
                    "updated_at": now,
                    "text_lemmatized": lemmas[text],
                }
                copy.write_row((uuid.uuid4(), str(vector.tolist()), json.dumps(payload)))
        memory.vector_store.create_col()
        # mem0 lacks this one. Without it the planner cannot tell a large user from a small one.
        database.execute("CREATE INDEX ON mem0 ((payload->>'user_id'))")
        database.execute("VACUUM ANALYZE")


def lemmatized(texts: set[str]) -> dict[str, str]:
    """Run mem0's own lemmatizer on texts that spaCy parses in batches, which is much faster."""
    parsed = spacy_models.get_nlp_lemma().pipe((text.lower() for text in texts), batch_size=64)
    with patch.object(spacy_models, "get_nlp_lemma", lambda: lambda _: next(parsed)):
        return {text: lemmatize_for_bm25(text) for text in texts}


def agreement(memory: Memory, workload: Workload) -> float:
    """Return the share of an exact search's top ten that is among the 60 rows that mem0 ranks."""
    namespaces, items = np.array([item[:2] for item in workload.items]).T
    shares = []
    for namespace, query in workload.queries:
        vector = memory.embedding_model.embed(query, "search")
        inside = np.flatnonzero(namespaces == namespace)
        exact = items[inside[np.argsort(-(workload.vectors @ np.float32(vector))[inside])[:10]]]
        hits = memory.vector_store.search(query, vector, 60, {"user_id": namespace})
        shares.append(np.isin(exact, [hit.payload["item"] for hit in hits]).mean())
    return float(np.mean(shares))


def main(exchange: Exchange) -> None:
    workload = exchange.read_workload()
    memory = open_memory(exchange.store, workload)
    if not exchange.holds(workload):
        load(memory, workload)
        exchange.mark_loaded(workload)

    def search(namespace: str, query: str) -> list[str]:
        filters = {"user_id": namespace}
        hits = memory.search(query, filters=filters, top_k=workload.limit, threshold=0.0)
        return [hit["metadata"]["item"] for hit in hits["results"]]

    answers = ask(workload, search, version("mem0ai"))
    if workload.warm_ups:
        answers.figures["exact"] = agreement(memory, workload)
    exchange.write_answers(answers)


if __name__ == "__main__":
    main(Exchange(Path(sys.argv[1])))
