"""Fills a store with the large corpus, once: later runs find it as it was left."""

import dataclasses
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
from msgspec.structs import replace

from bench.corpus import SMALLEST, Corpus
from teamlore.sdk.batches import batches
from teamlore_core.models.jobs import IngestRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.backend import Backend, open_backend
from teamlore_engine.embedding.embedder import Embedder
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.ingest.intake import submit
from teamlore_workers.jobs.runner import run_job
from tests.harness import Server


class _Remembering:
    """The real embedder, which is spared the sentences that it has embedded before."""

    def __init__(self, real: Embedder, known: dict[str, np.ndarray]) -> None:
        self._real, self._known = real, known
        self.embed_queries, self.fits = real.embed_queries, real.fits

    def embed_passages(self, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in texts if text not in self._known]:
            self._known.update(zip(new, self._real.embed_passages(new), strict=True))
        return np.array([self._known[text] for text in texts])


def contents(corpus: Corpus, size: int) -> dict[str, list[int]]:
    """Return each namespace's sentences in a store of about that size."""
    return {
        name: held if name == SMALLEST else held[: len(held) * size // corpus.size]
        for name, held in corpus.namespaces().items()
    }


def fill(server: Server, corpus: Corpus, wanted: dict[str, list[int]]) -> None:
    """Run the real jobs, linking included, in this process, where the saved vectors are."""
    marker = server.data / "filled"
    if marker.exists():
        return
    backend = _with_saved_vectors(open_backend(server.settings()), corpus)
    for name in wanted.keys() - {each.name for each in server.admin.namespaces().items}:
        server.admin.create_namespace(name)
    caller = authenticate(backend, server.admin.token)
    started = time.monotonic()

    def fill_namespace(name: str) -> None:
        notes = [{"ref": str(place), "content": corpus.pool[place]} for place in wanted[name]]
        for batch in batches(notes):
            request = IngestRequest(namespace=name, kind="notes", items=batch)
            job_id = submit(backend, caller, request).job_id
            run_job(backend, job_id, threading.Event())
            if (job := server.admin.wait(job_id)).state != "completed" or job.errors:
                raise SystemExit(f"An import failed: {job}")
        print(f"{name}: {len(notes)} notes at {time.monotonic() - started:.0f} s", file=sys.stderr)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(fill_namespace, wanted))
    backend.database.close()
    marker.touch()


def _with_saved_vectors(backend: Backend, corpus: Corpus) -> Backend:
    model = backend.models.current
    vectors = corpus.vectors(model.embedder, model.index.model)
    embedder = _Remembering(model.embedder, dict(zip(corpus.pool, vectors, strict=True)))
    backend.models.current = EmbeddingModel(model.index, lambda: embedder)
    return dataclasses.replace(
        backend,
        # The server's own workers are not told of these jobs, and do not find them overdue.
        queue=SimpleNamespace(notify=lambda *_: None),
        settings=replace(backend.settings, job_lease_seconds=120),
        conflict_model=None,
    )
