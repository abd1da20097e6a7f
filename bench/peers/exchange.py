"""The files through which the benchmark and a peer's script talk. Every environment imports it."""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

_WARM_UP_SECONDS = 30
_SLOW_SECONDS = 0.3
_QUERIES_IF_SLOW = 30

Query = tuple[str, str]  # (namespace, text)


@dataclass
class Workload:
    model: str
    items: list[tuple[str, str, str]]  # (namespace, id, text); a namespace matches [a-z0-9-]+
    vectors: np.ndarray  # The model's float32 unit passage vectors, one row an item.
    queries: list[Query] = field(default_factory=list)  # With none, the items are only loaded.
    warm_ups: list[Query] = field(default_factory=list)  # Only for a workload that is timed.
    limit: int = 10

    def digest(self) -> str:
        """Tell apart workloads that need different stores."""
        return hashlib.sha256(json.dumps([self.model, self.items]).encode()).hexdigest()


@dataclass
class Answers:
    version: str
    ids: list[list[str]] = field(default_factory=list)  # Best first, for each query.
    seconds: list[float] = field(default_factory=list)  # With the query's embedding.
    figures: dict[str, float] = field(default_factory=dict)  # Whatever else was measured.


def ask(workload: Workload, search: Callable[[str, str], list[str]], version: str) -> Answers:
    """Warm up, then time each query. A peer that warmed up slowly is asked only the first few."""

    def timed(queries: list[Query], most_seconds: float = np.inf) -> Answers:
        answers = Answers(version)
        for query in queries:
            started = time.perf_counter()
            answers.ids.append(search(*query))
            answers.seconds.append(time.perf_counter() - started)
            if sum(answers.seconds[1:]) > most_seconds:
                break
        return answers

    warming = timed(workload.warm_ups, _WARM_UP_SECONDS).seconds
    is_slow = warming and np.median(warming) > _SLOW_SECONDS
    return timed(workload.queries[:_QUERIES_IF_SLOW] if is_slow else workload.queries)


class Exchange:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = folder / "store"
        self.marker = folder / "loaded.sha256"
        self.answers = folder / "answers.json"
        self._texts = folder / "workload.json"
        self._vectors = folder / "vectors.npy"

    def write_workload(self, workload: Workload) -> None:
        if len(workload.items) != len(workload.vectors):
            raise ValueError("A workload needs one vector for each item.")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.answers.unlink(missing_ok=True)
        self._texts.write_text(json.dumps(vars(workload) | {"vectors": None}))
        np.save(self._vectors, workload.vectors)

    def read_workload(self) -> Workload:
        vectors = np.load(self._vectors, mmap_mode="r")
        return Workload(**json.loads(self._texts.read_text()) | {"vectors": vectors})

    def holds(self, workload: Workload) -> bool:
        loaded = self.store.exists() and self.marker.exists()
        return loaded and self.marker.read_text() == workload.digest()

    def mark_loaded(self, workload: Workload) -> None:
        self.marker.write_text(workload.digest())

    def write_answers(self, answers: Answers) -> None:
        self.answers.write_text(json.dumps(asdict(answers)))
