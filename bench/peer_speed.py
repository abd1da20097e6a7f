"""Times the peers on the large corpus, and measures Hindsight's memory on a tenth of it."""

import numpy as np

from bench import large_store, peers
from bench.corpus import LARGEST, Corpus
from bench.stack import OUT
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.embedding.embedder import Embedder, LocalEmbedder
from teamlore_engine.inference.loader import PINNED, converted

_QUERIES = 200


def load(corpus: Corpus) -> dict[str, float]:
    """Load the stores that are missing, and return the seconds that each took."""
    embedder = LocalEmbedder(DEFAULT_MODEL, Settings())
    stores = [(name, corpus.size) for name in peers.NAMES] + [("Hindsight", corpus.size // 10)]
    return {
        f"{name}, {size}": peers.load(
            name, _workload(corpus, size, embedder), OUT / f"peers-{size}", embedder
        )
        for name, size in stores
    }


def measure(corpus: Corpus) -> dict[str, dict]:
    embedder = LocalEmbedder(DEFAULT_MODEL, Settings())
    workload, figures = _workload(corpus, corpus.size, embedder), {}
    for name in peers.NAMES:
        answers = peers.run(name, workload, OUT / f"peers-{corpus.size}", embedder)
        times = 1000 * np.array(answers.seconds)
        if answers.figures.get("hnsw_scans", np.inf) < len(times):
            raise SystemExit(f"{name} searched without its vector index, so its time is unfair.")
        figures[name] = {
            "version": answers.version,
            "queries": len(times),
            "recall": np.median(times),
            "recall_p95": np.percentile(times, 95),
            "results": np.mean(list(map(len, answers.ids))),
            **answers.figures,
        }
    return figures


def memory(corpus: Corpus) -> dict[str, dict]:
    """Return the gigabytes of Hindsight's API and of its PostgreSQL, after the timed queries."""
    settings, size = Settings(runtime="onnx"), corpus.size // 10
    embedder = LocalEmbedder(DEFAULT_MODEL, settings)
    models = settings.cache_folder / "models"
    model = converted("SentenceTransformer", DEFAULT_MODEL, PINNED[DEFAULT_MODEL], models)
    workload = _workload(corpus, size, embedder)
    return {
        name: peers.run("Hindsight", workload, OUT / f"peers-{size}", embedder, own).figures
        for name, own in (("with no model", None), ("running the embedder", model))
    }


def _workload(corpus: Corpus, size: int, embedder: Embedder) -> peers.Workload:
    contents = large_store.contents(corpus, size)
    held = [(name, place) for name, places in contents.items() for place in places]
    queries = [(LARGEST, query) for query in corpus.queries]
    return peers.Workload(
        DEFAULT_MODEL,
        [(name, f"{name}-{place}", corpus.pool[place]) for name, place in held],
        corpus.vectors(embedder, DEFAULT_MODEL)[[place for _, place in held]],
        queries=queries[:_QUERIES],
        warm_ups=queries[_QUERIES:],
    )
