"""Plain BM25, plain vector search and the peers, on one list of texts."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from bench import peers
from bench.questions import Question
from teamlore_core.settings import DEFAULT_MODEL
from teamlore_engine.embedding.embedder import Embedder
from teamlore_graph.keywords import index_terms

Rank = Callable[[Sequence[Question]], list[list[str]]]


class Baselines:
    """`depth` is more than is scored, because several chunks can come from one record."""

    def __init__(
        self,
        rows: list[tuple[str, str, str]],
        embedder: Embedder,
        vectors: np.ndarray | None = None,
        depth: int = 20,
    ) -> None:
        self._rows, self._embedder, self._depth = rows, embedder, depth
        namespaces, refs, self._texts = zip(*rows, strict=True)
        self._namespaces, self._refs = np.array(namespaces), np.array(refs)
        self._vectors = embedder.embed_passages(self._texts) if vectors is None else vectors

    def systems(self, folder: Path) -> dict[str, Rank]:
        """The peers keep their stores in `folder`."""
        ranks = {name: partial(self._peer, name, folder) for name in peers.NAMES}
        return ranks | {"Plain vector search": self.vector, "Plain BM25": self.bm25}

    def vector(self, questions: Sequence[Question]) -> list[list[str]]:
        asked = (self._embedder.embed_queries([question.text])[0] for question in questions)
        return [
            self._best(q, self._vectors @ vector)
            for q, vector in zip(questions, asked, strict=True)
        ]

    def bm25(
        self, questions: Sequence[Question], k1: float = 1.2, b: float = 0.75
    ) -> list[list[str]]:
        """With the same stemming and stop words as Teamlore."""
        counter = CountVectorizer(analyzer=index_terms, dtype=np.float32)
        counts = counter.fit_transform(self._texts).tocsc()
        lengths, holders = np.asarray(counts.sum(axis=1)), counts.getnnz(axis=0)
        rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5))
        damping = k1 * (1 - b + b * lengths / lengths.mean())

        def scores(question: Question) -> np.ndarray:
            terms = counter.transform([question.text]).indices
            found = counts[:, terms].toarray()
            return found / (found + damping) @ rarity[terms]

        return [self._best(question, scores(question)) for question in questions]

    def _peer(self, name: str, folder: Path, questions: Sequence[Question]) -> list[list[str]]:
        items = [(namespace, str(row), text) for row, (namespace, _, text) in enumerate(self._rows)]
        queries = [(question.namespace, question.text) for question in questions]
        workload = peers.Workload(DEFAULT_MODEL, items, self._vectors, queries, limit=self._depth)
        answers = peers.run(name, workload, folder, self._embedder)
        return [[self._rows[int(row)][1] for row in found] for found in answers.ids]

    def _best(self, question: Question, scores: np.ndarray) -> list[str]:
        inside = np.where(self._namespaces == question.namespace, scores, -np.inf)
        return self._refs[np.argsort(-inside)[: self._depth]].tolist()
