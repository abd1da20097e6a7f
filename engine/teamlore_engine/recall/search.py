"""Answers a recall request: searches both indexes, ranks the candidates and loads the best."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from teamlore_core.errors import Invalid, Misconfigured, Unavailable
from teamlore_core.models.context import ContextRequest
from teamlore_core.models.recall import EVERY_NAMESPACE, Recalled, RecallRequest
from teamlore_core.names import GLOBAL
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact
from teamlore_core.times import now, parse_time
from teamlore_engine.backend import Backend
from teamlore_engine.inference.model import Model
from teamlore_engine.recall import ranking, relevance, results
from teamlore_engine.recall.query import Query
from teamlore_engine.recall.ranking import Candidate, Chunk
from teamlore_engine.recall.relevance import Features, Judge
from teamlore_engine.recall.weights import Weights
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.selection import Selection, visible_audiences
from teamlore_graph.store import relations, search
from teamlore_graph.store.search import ChunkMatch, MemoryNode, RecallHit
from teamlore_graph.vectors import Vector

# At least this many chunks are taken from each index, and this many memories are then ranked.
_CHUNKS_PER_INDEX = 40
_MEMORIES_RANKED = 40
# The links and nearby turns of at least this many of the best memories are followed.
_SEEDS = 10
_RERANKED = 40
_RERANKED_QUERY_CHARS = 600
# The least score of a memory that holds the query word for word.
_EXACT_SCORE = 0.9

_BACKGROUND = ThreadPoolExecutor(16)
_T = TypeVar("_T")


def recall(backend: Backend, caller: Caller, request: RecallRequest) -> Recalled:
    """The memories that best answer a query, best first. `global` is included, ranked lower."""
    return backend.recall_cache.answer(
        backend.database, caller, request, lambda: Search(backend, caller, request).run()
    )


def recall_code(
    backend: Backend, caller: Caller, request: RecallRequest, paths: Collection[str] | None
) -> Recalled:
    """Rank the files of the code map in place of memories: all of them, or only those paths."""
    of_files = Search(backend, caller, request)
    of_files.selection.narrow_to_code(paths)
    return of_files.run()


def namespaces_in(request: RecallRequest | ContextRequest) -> list[str]:
    names = [*([request.namespace] if request.namespace else ()), *(request.namespaces or ())]
    if not names:
        raise Invalid("Give `namespace` or `namespaces`.")
    return names


def spaces_in(caller: Caller, request: RecallRequest | ContextRequest) -> tuple[set[str], set[str]]:
    """Return the spaces that the request names, and those of `global` that come along unasked."""
    names = namespaces_in(request)
    named = [caller.namespace(name) for name in names if name != EVERY_NAMESPACE]
    if EVERY_NAMESPACE in names:
        named += [namespace for namespace in caller.namespaces if namespace.name != GLOBAL]
    asked = {space for namespace in named for space in caller.spaces(namespace)}
    everyones = caller.find_namespace(GLOBAL)
    return asked, set(caller.spaces(everyones) if everyones else ()) - asked


class Search:
    """One request on its way through the stages. `found` calls the other methods in their order."""

    def __init__(self, backend: Backend, caller: Caller, request: RecallRequest) -> None:
        text, settings = without_private(request.query), backend.settings
        if not text.strip():
            raise Invalid("`query` is blank, or all of it is private.")
        self._backend, self._access, self._request = backend, caller.access, request
        self._query = Query(redact(text, urls=settings.redact_urls, keep=settings.allow_list))
        self._model, self._weights = backend.models.current, Weights.parse(settings.ranking)
        asked, self._global_spaces = spaces_in(caller, request)
        as_of = parse_time(request.as_of, "as_of", end_of_day=True) if request.as_of else None
        self.selection = Selection(caller.access, asked | self._global_spaces, request, as_of)
        self._at = now() if as_of is None else as_of
        self._depth = max(request.limit, _RERANKED // 2 if request.rerank else 0)
        self._wanted = max(_CHUNKS_PER_INDEX, 4 * self._depth)
        self._warnings: list[str] = []

    def run(self) -> Recalled:
        ranked, hits, features = self.found()
        own = {id_: relevance.score("recall", each) for id_, each in features.items()}
        relevances = {
            each.memory_id: max(
                _EXACT_SCORE * each.is_exact,
                *(own.get(id_, 0.0) for id_, _ in (each.chunk, *each.replaces)),
            )
            for each in ranked
        }
        scored = results.scored(ranked, hits, relevances, self._access)
        if self._request.browsing:
            view = self._backend.database.view(self._access)
            successors = relations.partial_successors(view, (each.id for each in scored))
            for each in scored:
                each.partly_superseded_by = successors.get(each.id, [])
        return results.reply(scored, self._request, self._warnings)

    def found(self) -> tuple[list[Candidate], dict[str, RecallHit], dict[str, Features]]:
        """Return the ranking, and by id its memories and the features of their relevance."""
        # The word search needs no vector, so it runs while the query is embedded.
        by_words = self._in_background(self._match_words)
        vector, reranker = self._embed(), self._load_reranker()
        view = self._backend.database.view(self._access)
        fused = self._fuse(self._match_vector(view, vector), by_words.result(), self._wanted)
        fused = fused[: max(_MEMORIES_RANKED, 2 * self._depth)]
        # Ranking keeps most of the leaders, so they are loaded while it runs.
        leaders = [each.chunk for each in fused[: self._request.limit]]
        preloaded = self._in_background(partial(self._load, chunks=leaders, vector=vector))
        ranked = self._rank(view, fused, reranker) if fused else []
        hits = preloaded.result()
        chunks = [each.chunk for each in ranked] + [c for each in ranked for c in each.replaces]
        hits |= self._load(view, [each for each in chunks if each[0] not in hits], vector)
        judge = Judge(self._query.terms, self._model, vector)
        return ranked, hits, {id_: judge.of_hit(hit) for id_, hit in hits.items()}

    def _match_words(self, view: View) -> list[ChunkMatch]:
        terms = () if self._request.mode == "vector" else self._query.terms
        return search.by_words(view, self.selection, terms, self._query.phrase, self._wanted)

    def _embed(self) -> Vector | None:
        try:
            if self._request.mode != "keyword":
                return self._model.embed_query(self._query.text)
        except Unavailable as error:
            if self._request.mode == "vector":
                raise
            self._warnings.append(f"Only keywords were searched. {error}")
        return None

    def _load_reranker(self) -> Model | None:
        try:
            if self._request.rerank:
                if self._backend.reranker is None:
                    raise Misconfigured("This server has reranking turned off.")
                return self._backend.reranker.get()
        except Misconfigured as error:
            self._warnings.append(f"The results are not reranked. {error}")
        return None

    def _match_vector(self, view: View, vector: Vector | None) -> list[ChunkMatch]:
        if vector is None:
            return []
        return search.nearest(view, self._model.index, self.selection, vector, self._wanted)

    def _fuse(
        self, by_vector: list[ChunkMatch], by_words: list[ChunkMatch], wanted: int
    ) -> list[Candidate]:
        matches = ranking.Matches(by_vector, by_words, wanted, self._model.index.calibration)
        return ranking.fuse(self._query, matches, self._weights)

    def _rank(self, view: View, fused: list[Candidate], reranker: Model | None) -> list[Candidate]:
        selection, ids = self.selection, [each.memory_id for each in fused]
        nodes = search.neighbourhood(view, selection, ids, max(_SEEDS, self._depth))
        context = ranking.RankingContext(
            now=self._at,
            wants_current=selection.as_of is None and "superseded" not in selection.statuses,
            keeps_superseded=self._request.browsing,
            global_spaces=self._global_spaces,
            named_authors=self._named_authors(view, fused, nodes.values()),
        )
        ranked = ranking.rank(fused, nodes, self._weights, context)
        if reranker:
            logits = self._reranker_logits(view, reranker, ranked[:_RERANKED])
            ranked = ranking.rerank(ranked[:_RERANKED], logits) + ranked[_RERANKED:]
        return ranking.order_conflicts(ranked, nodes, self._at)[: self._request.limit]

    def _named_authors(
        self, view: View, fused: list[Candidate], nodes: Iterable[MemoryNode]
    ) -> set[str]:
        query = self._query
        mentioned = {node.author_key for node in nodes if query.mentions(node.author_key)}
        if not (mentioned and self._weights.author):
            return set()
        bots, texts = search.bots_and_texts(view, mentioned, [each.chunk for each in fused])
        return {key for key in mentioned if query.names(key, is_bot=key in bots, matched=texts)}

    def _reranker_logits(
        self, view: View, reranker: Model, candidates: list[Candidate]
    ) -> dict[str, float]:
        chunks = {each.memory_id: each.matched_chunk for each in candidates}
        passages = search.passages(view, list(chunks.values()))
        asked = self._query.text[:_RERANKED_QUERY_CHARS]
        pairs = {id_: (asked, passages[of]) for id_, (of, _) in chunks.items() if of in passages}
        logits = reranker.run(list(pairs.values()))[:, -1].tolist() if pairs else []
        return dict(zip(pairs, logits, strict=True))

    def _load(
        self, view: View, chunks: Sequence[Chunk], vector: Vector | None
    ) -> dict[str, RecallHit]:
        if not chunks:
            return {}
        visible = visible_audiences(self._access.readable, self.selection.session)
        visible += self.selection.audiences
        return search.load_hits(view, self._model.index, chunks, vector, visible, self._at)

    def _in_background(self, query: Callable[[View], _T]) -> Future[_T]:
        def run() -> _T:
            return query(self._backend.database.view(self._access))

        return _BACKGROUND.submit(run)
