"""The files through which the benchmark and a peer's script talk. Both environments import it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

_WARM_UPS = ("What was decided about the release?", 'Who looks after "Billing" in Berlin?')


@dataclass
class Workload:
    model: str
    items: list[tuple[str, str, str]]  # (namespace, id, text); a namespace matches [a-z0-9-]+
    vectors: np.ndarray  # The model's float32 unit passage vectors, one row an item.
    queries: list[tuple[str, str]]  # (namespace, query)

    def digest(self) -> str:
        """Tell apart workloads that need different stores."""
        return hashlib.sha256(json.dumps([self.model, self.items]).encode()).hexdigest()

    def warm_ups(self) -> list[tuple[str, str]]:
        """Texts of their own, so that no measured query finds its answer in a cache."""
        return [(namespace, text) for namespace, _ in self.queries[:1] for text in _WARM_UPS]


@dataclass
class Answers:
    ids: list[list[str]]  # Best first, for each query.
    seconds: list[float]  # The peer's own search call, with the query's embedding.
    version: str


class Exchange:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.store = folder / "store"
        self.marker = folder / "loaded.sha256"
        self.answers = folder / "answers.json"
        self._texts = folder / "workload.json"
        self._vectors = folder / "vectors.npy"

    def write_workload(self, workload: Workload, limit: int) -> None:
        if len(workload.items) != len(workload.vectors):
            raise ValueError("A workload needs one vector for each item.")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.answers.unlink(missing_ok=True)
        self._texts.write_text(
            json.dumps([workload.model, workload.items, workload.queries, limit])
        )
        np.save(self._vectors, workload.vectors)

    def read_workload(self) -> tuple[Workload, int]:
        model, items, queries, limit = json.loads(self._texts.read_text())
        return Workload(model, items, np.load(self._vectors, mmap_mode="r"), queries), limit

    def holds(self, workload: Workload) -> bool:
        loaded = self.store.exists() and self.marker.exists()
        return loaded and self.marker.read_text() == workload.digest()

    def mark_loaded(self, workload: Workload) -> None:
        self.marker.write_text(workload.digest())

    def write_answers(self, answers: Answers) -> None:
        self.answers.write_text(json.dumps(asdict(answers)))
