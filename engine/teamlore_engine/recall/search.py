"""Answers a recall request."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from teamlore_core.errors import Invalid, Misconfigured, Unavailable
from teamlore_core.models.context import ContextRequest
from teamlore_core.models.recall import EVERY_NAMESPACE, Recalled, RecallRequest, Result
from teamlore_core.names import GLOBAL
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact
from teamlore_core.settings import Settings
from teamlore_core.times import now, parse_time
from teamlore_core.weights import Weights
from teamlore_engine.backend import Backend
from teamlore_engine.cache import RecallCache
from teamlore_engine.embedding.models import EmbeddingModel, EmbeddingModels
from teamlore_engine.inference.loader import LazyModel
from teamlore_engine.inference.model import Model
from teamlore_engine.recall import budget, ranking, reranking
from teamlore_engine.recall.query import Query
from teamlore_engine.recall.ranking import Candidate, Situation
from teamlore_engine.recall.relevance import relevance
from teamlore_graph.access import Caller
from teamlore_graph.database import Database, View
from teamlore_graph.selection import Selection, visible_audiences
from teamlore_graph.store import search
from teamlore_graph.store.search import Candidates, ChunkMatch, MemoryNode, RecallHit
from teamlore_graph.vectors import Vector

_CANDIDATES = 40
_SEEDS = 10
_HELPERS = ThreadPoolExecutor(16)

_T = TypeVar("_T")
_ByWords = tuple[list[ChunkMatch], list[tuple[str, str, int]]]


def recall(backend: Backend, caller: Caller, request: RecallRequest) -> Recalled:
    """Return the memories that best answer the query, best first."""
    compute = partial(_answer, backend, caller, request, lambda _: None)
    return backend.recall_cache.answer(caller, request, compute)


class Recaller:
    """Only tests/test_pitfalls.py still uses this."""

    def __init__(self, database: Database, models: EmbeddingModels, settings: Settings) -> None:
        queue: Any = None
        backend = Backend(settings, database, models, queue, None, None, RecallCache(database))
        self.recall = partial(recall, backend)


def recall_code(
    backend: Backend, caller: Caller, request: RecallRequest, among: Collection[str] | None
) -> Recalled:
    """Rank the files of the code map, or only those among the paths."""
    return _answer(backend, caller, request, lambda selection: selection.narrow_to_code(among))


def _answer(
    backend: Backend, caller: Caller, request: RecallRequest, narrow: Callable[[Selection], None]
) -> Recalled:
    query, settings = without_private(request.query), backend.settings
    if not query.strip():
        raise Invalid("`query` is blank, or all of it is private.")
    question = Query(redact(query, urls=settings.redact_urls, keep=settings.allow_list))
    weights = Weights.parse(settings.ranking)
    run = _Recall(caller, request, question, backend.models.current, weights)
    narrow(run.selection)
    # The word search needs no vector, so it runs while the query is embedded.
    words = _meanwhile(backend, caller, run.by_words)
    run.prepare(backend.reranker)
    with backend.database.view(caller.access) as view:
        fused = run.fused(view, words)
        # Ranking keeps most of the leaders, so they are loaded while it runs.
        leaders = [(each.memory_id, each.position) for each in fused[: request.limit]]
        shown = _meanwhile(backend, caller, partial(run.show, chunks=leaders))
        found = run.results(view, run.ranked(view, fused), shown.result())
    found = [result for result in found if result.score >= request.min_score]
    if request.budget is not None:
        found = budget.fit(found, request.budget)
    return Recalled(results=found, tokens=sum(map(budget.tokens_of, found)), warnings=run.warnings)


def _meanwhile(backend: Backend, caller: Caller, query: Callable[[View], _T]) -> Future[_T]:
    def run() -> _T:
        with backend.database.view(caller.access) as view:
            return query(view)

    return _HELPERS.submit(run)


class _Recall:
    """One request on its way through the stages."""

    def __init__(
        self,
        caller: Caller,
        request: RecallRequest,
        question: Query,
        model: EmbeddingModel,
        weights: Weights,
    ) -> None:
        self._caller, self._request, self._question = caller, request, question
        self._model, self._weights = model, weights
        asked, self._outer = spaces_asked(caller, names_asked(request))
        as_of = parse_time(request.as_of, "as_of", end_of_day=True) if request.as_of else None
        self.selection = Selection(caller.access, asked | self._outer, request, as_of)
        self._at = now() if as_of is None else as_of
        self._depth = max(request.limit, reranking.DEPTH // 2 if request.rerank else 0)
        self._wanted = max(_CANDIDATES, 4 * self._depth)
        self._vector: Vector | None = None
        self._reranker: Model | None = None
        self.warnings: list[str] = []

    def prepare(self, reranker: LazyModel | None) -> None:
        """Embed the query and load the reranker, doing without what is away."""
        try:
            if self._request.mode != "keyword":
                self._vector = self._model.embed_query(self._question.text)
        except Unavailable as error:
            if self._request.mode == "vector":
                raise
            self.warnings.append(f"Only keywords were searched. {error}")
        try:
            if self._request.rerank:
                if reranker is None:
                    raise Misconfigured("This server has reranking turned off.")
                self._reranker = reranker.get()
        except Misconfigured as error:
            self.warnings.append(f"The results are not reranked. {error}")

    def by_words(self, view: View) -> _ByWords:
        question = self._question
        terms = () if self._request.mode == "vector" else question.terms
        keys = question.entity_keys if self._weights.facts else ()
        return search.by_words(view, self.selection, terms, question.phrase, keys, self._wanted)

    def fused(self, view: View, words: Future[_ByWords]) -> list[Candidate]:
        index, near = self._model.index, []
        if self._vector is not None:
            near = search.nearest(view, index, self.selection, self._vector, self._wanted)
        found = Candidates(self._wanted, near, *words.result())
        fused = ranking.fuse(self._question, found, index.calibration, self._weights)
        return fused[: max(20, 2 * self._depth)]

    def ranked(self, view: View, fused: list[Candidate]) -> list[Candidate]:
        question, selection, weights = self._question, self.selection, self._weights
        if not fused:
            return []
        ids = [candidate.memory_id for candidate in fused]
        nodes = search.neighbourhood(view, selection, ids, max(_SEEDS, self._depth))
        wants_current = selection.as_of is None and "superseded" not in selection.statuses
        authors = self._authors_named(view, fused, nodes.values()) if weights.author else ()
        situation = Situation(self._at, self._outer, wants_current, authors)
        ranked = ranking.rank(fused, nodes, weights, situation)
        if self._reranker:
            ranked = reranking.rerank(
                self._reranker, question, ranked, self._passages(view, ranked)
            )
        return ranking.with_precedence(ranked, nodes, self._at)[: self._request.limit]

    def show(self, view: View, chunks: Sequence[tuple[str, int]]) -> dict[str, RecallHit]:
        if not chunks:
            return {}
        visible = visible_audiences(self._caller.access.readable, self.selection.session)
        visible += self.selection.audiences
        return search.load_hits(view, self._model.index, chunks, self._vector, visible, self._at)

    def results(
        self, view: View, ranked: list[Candidate], shown: dict[str, RecallHit]
    ) -> list[Result]:
        access = self._caller.access
        chunks = [(each.memory_id, each.position) for each in ranked]
        chunks += [chunk for each in ranked for chunk in each.stands_for]
        shown = shown | self.show(view, [chunk for chunk in chunks if chunk[0] not in shown])
        scale = None if self._vector is None else self._model.closeness_to(self._vector)

        replies: list[Result] = []
        score = 0.0
        # From the bottom up: a result is at least as relevant as any that it outranks.
        for candidate in reversed([each for each in ranked if each.memory_id in shown]):
            own = shown[candidate.memory_id]
            for match in (own, *(shown[id_] for id_, _ in candidate.stands_for if id_ in shown)):
                closeness = scale(match.cosine) if scale and match.cosine is not None else None
                score = max(score, relevance(self._question, match, closeness, candidate.exact))
            replies.append(
                own.record.reply(
                    access,
                    Result,
                    score=round(score, 4),
                    why=candidate.why,
                    passage=own.passage,
                    relations=own.relations,
                    rests_on_superseded=own.rests_on_superseded,
                    disputed_by=own.disputed_by,
                )
            )
        return replies[::-1]

    def _authors_named(
        self, view: View, fused: list[Candidate], nodes: Iterable[MemoryNode]
    ) -> set[str]:
        question = self._question
        mentioned = {node.author_key for node in nodes if question.mentions(node.author_key)}
        if not mentioned:
            return set()
        chunks = [(each.memory_id, each.position) for each in fused]
        bots, texts = search.bots_and_texts(view, mentioned, chunks)
        return {key for key in mentioned if question.names(key, is_bot=key in bots, matched=texts)}

    def _passages(self, view: View, ranked: list[Candidate]) -> dict[str, str]:
        """A successor is read by the passage of its predecessor, since that is what matched."""
        read = {
            each.memory_id: (each.stands_for or [(each.memory_id, each.position)])[-1]
            for each in ranked[: reranking.DEPTH]
        }
        texts = search.passages(view, list(read.values()))
        return {
            memory_id: texts[source] for memory_id, (source, _) in read.items() if source in texts
        }


def names_asked(request: RecallRequest | ContextRequest) -> list[str]:
    names = [*([request.namespace] if request.namespace else ()), *(request.namespaces or ())]
    if not names:
        raise Invalid("Give `namespace` or `namespaces`.")
    return names


def spaces_asked(caller: Caller, names: Sequence[str]) -> tuple[set[str], set[str]]:
    """Return the spaces asked for, and those of `global` if the caller may read it unasked."""
    named = [caller.namespace(name) for name in names if name != EVERY_NAMESPACE]
    if EVERY_NAMESPACE in names:
        named += [namespace for namespace in caller.namespaces if namespace.name != GLOBAL]
    asked = {space for namespace in named for space in caller.spaces(namespace)}
    everyones = caller.find_namespace(GLOBAL)
    return asked, set(caller.spaces(everyones) if everyones else ()) - asked
