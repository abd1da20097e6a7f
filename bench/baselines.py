"""Plain BM25, plain vector search and the peers, on one list of texts."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from bench import peers
from bench.questions import Question
from bench.stack import OUT
from teamlore_core.settings import DEFAULT_MODEL
from teamlore_engine.embedding.embedder import Embedder
from teamlore_graph.keywords import index_terms

# More than are scored, because several chunks can come from one record.
_DEPTH = 20


class Baselines:
    def __init__(self, rows: list[tuple[str, str, str]], embedder: Embedder) -> None:
        self._rows, self._embedder = rows, embedder
        self._namespaces, self._refs, texts = map(np.array, zip(*rows, strict=True))
        self._texts = texts.tolist()
        self._vectors = embedder.embed_passages(self._texts)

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
        counts = counter.fit_transform(self._texts).toarray()
        lengths, holders = counts.sum(axis=1, keepdims=True), (counts > 0).sum(axis=0)
        rarity = np.log1p((len(counts) - holders + 0.5) / (holders + 0.5))
        weights = rarity * counts / (counts + k1 * (1 - b + b * lengths / lengths.mean()))
        asked = (counter.transform([question.text]).indices for question in questions)
        return [
            self._best(q, weights[:, terms].sum(axis=1))
            for q, terms in zip(questions, asked, strict=True)
        ]

    def peer(self, name: str, questions: Sequence[Question]) -> list[list[str]]:
        items = [(namespace, str(row), text) for row, (namespace, _, text) in enumerate(self._rows)]
        queries = [(question.namespace, question.text) for question in questions]
        workload = peers.Workload(DEFAULT_MODEL, items, self._vectors, queries)
        answers = peers.run(name, workload, OUT / "peers-accuracy", _DEPTH)
        return [[self._rows[int(row)][1] for row in found] for found in answers.ids]

    def _best(self, question: Question, scores: np.ndarray) -> list[str]:
        inside = np.where(self._namespaces == question.namespace, scores, -np.inf)
        return self._refs[np.argsort(-inside)[:_DEPTH]].tolist()
