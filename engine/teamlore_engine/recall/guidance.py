"""Finds the guidance that bears on a prompt, with the help of the evidence that cites it.

Most prompts need no note. So the candidates are ordered by their fitted relevance, which also says
whether any of them is worth giving.
"""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_engine.backend import Backend
from teamlore_engine.recall import ranking, relevance, results
from teamlore_engine.recall.ranking import Candidate
from teamlore_engine.recall.relevance import Features, Judge
from teamlore_engine.recall.search import Search
from teamlore_engine.recall.weights import Weights
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.store import citations, search
from teamlore_graph.store.search import ChunkMatch, MemoryNode
from teamlore_graph.vectors import Vector

# The relevance is fitted to these, so the server's own weights do not apply. A chore such as
# "run the tests" stands word for word in many texts that have nothing to say about it.
_WEIGHTS = Weights(exact=0)
# So many memories are judged because they matched, and so many because evidence cites them.
_MATCHED = 24
_CITED = 5
_EVIDENCE_CHUNKS = 100
_EVIDENCE_MEMORIES = 40


def recall_guidance(backend: Backend, caller: Caller, request: RecallRequest) -> Recalled:
    """Search only what may be told to an agent unasked."""

    def run() -> Recalled:
        return GuidanceSearch(backend, caller, request).run()

    return backend.recall_cache.answer(backend.database, caller, request, run, "prompt")


@dataclass(frozen=True)
class Shortlist:
    candidates: list[Candidate]
    nodes: Mapping[str, MemoryNode]
    features: dict[str, Features]
    # The others are here because something cites them, or because they replace what matched.
    matched: set[str]


class GuidanceSearch(Search):
    def __init__(self, backend: Backend, caller: Caller, request: RecallRequest) -> None:
        super().__init__(backend, caller, request)
        self._everything, self.selection = self.selection, self.selection.of_guidance()
        self._weights = _WEIGHTS

    def run(self) -> Recalled:
        found, request = self.shortlist(), self._request
        scores = {id_: relevance.score("prompt", each) for id_, each in found.features.items()}
        relevant = [c for c in found.candidates if scores[c.memory_id] >= request.min_score]
        relevant.sort(key=lambda each: -scores[each.memory_id])
        ranked = ranking.order_conflicts(relevant, found.nodes, self._at)[: request.limit]
        view = self._backend.database.view(self._access)
        hits = self._load(view, [each.chunk for each in ranked], None)
        hits |= {id_: replace(hits[id_], passage=None) for id_ in hits.keys() - found.matched}
        scored = results.scored(ranked, hits, scores, self._access)
        return results.reply(scored, request, self._warnings)

    def shortlist(self) -> Shortlist:
        by_words = self._in_background(self._match_words)
        evidence_by_words = self._in_background(self._match_all_words)
        vector = self._embed()
        cited = self._in_background(partial(self._support, vector, evidence_by_words))
        view = self._backend.database.view(self._access)
        by_vector = self._match_vector(view, vector)
        fused = self._fuse(by_vector, by_words.result(), self._wanted)
        support = cited.result()
        ranked, nodes = self._ranked(view, _with_cited(fused, support))
        features = self._features(view, ranked, by_vector, vector, support)
        candidates = [each for each in ranked if each.memory_id in features]
        return Shortlist(candidates, nodes, features, {each.memory_id for each in fused})

    def _match_all_words(self, view: View) -> list[ChunkMatch]:
        query = self._query
        return search.by_words(view, self._everything, query.terms, query.phrase, _EVIDENCE_CHUNKS)

    def _support(
        self, vector: Vector | None, by_words: Future[list[ChunkMatch]], view: View
    ) -> dict[str, float]:
        """An earlier commit that resembles the prompt, and cites a record, speaks for it."""
        index, everything, by_vector = self._model.index, self._everything, []
        if vector is not None:
            by_vector = search.nearest(view, index, everything, vector, _EVIDENCE_CHUNKS)
        best = self._fuse(by_vector, by_words.result(), _EVIDENCE_CHUNKS)[:_EVIDENCE_MEMORIES]
        shares = {each.memory_id: each.strength / (best[0].strength or 1) for each in best}
        support: dict[str, float] = defaultdict(float)
        for evidence, cited in citations.made_by(view, self.selection, list(shares)):
            for guidance in cited:
                support[guidance] += shares[evidence] ** 2
        return dict(support)

    def _ranked(
        self, view: View, candidates: list[Candidate]
    ) -> tuple[list[Candidate], dict[str, MemoryNode]]:
        ids = [each.memory_id for each in candidates]
        nodes = search.neighbourhood(view, self.selection, ids, len(ids)) if ids else {}
        context = ranking.RankingContext(now=self._at, global_spaces=self._global_spaces)
        ranked = ranking.rank(candidates, nodes, self._weights, context)
        # Their neighbours have lent them strength, and are not judged themselves.
        own = (each for each in ranked if each.memory_id in ids or each.replaces)
        return [each for each in own if nodes[each.memory_id].status != "superseded"], nodes

    def _features(
        self,
        view: View,
        ranked: list[Candidate],
        by_vector: list[ChunkMatch],
        vector: Vector | None,
        support: Mapping[str, float],
    ) -> dict[str, Features]:
        chunks, terms = [each.matched_chunk for each in ranked], self._query.terms
        profiles = search.profiles(
            view, self._model.index, chunks, terms, vector, by_vector, relevance.NEIGHBOURS
        )
        judge = Judge(terms, self._model, vector)
        strongest = max((each.strength for each in ranked), default=0) or 1
        return {
            each.memory_id: judge.of_guidance(
                profiles[matched],
                each.strength / strongest,
                sum(support.get(id_, 0) for id_ in {matched, each.memory_id}),
            )
            for each, (matched, _) in zip(ranked, chunks, strict=True)
            if matched in profiles
        }


def _with_cited(fused: list[Candidate], support: Mapping[str, float]) -> list[Candidate]:
    matched = {each.memory_id: each for each in fused}
    kept = {each.memory_id: each for each in fused[:_MATCHED]}
    for id_ in sorted(support, key=lambda id_: -support[id_])[:_CITED]:
        kept[id_] = matched.get(id_) or Candidate(id_, why=["cited by evidence that matched"])
    return list(kept.values())
