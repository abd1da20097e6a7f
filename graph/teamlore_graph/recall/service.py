"""Answers a recall request."""

from teamlore_core.errors import Invalid
from teamlore_core.models.recall import EVERY_NAMESPACE, Recalled, RecallRequest, Result
from teamlore_core.names import GLOBAL
from teamlore_core.redaction import redact
from teamlore_core.times import parse_time
from teamlore_graph.access import Caller
from teamlore_graph.database import Database
from teamlore_graph.embedding.binding import Model
from teamlore_graph.recall import budget, ranking
from teamlore_graph.recall.question import Question
from teamlore_graph.recall.relevance import relevance
from teamlore_graph.selection import Selection, visible_audiences
from teamlore_graph.settings import Settings
from teamlore_graph.store import search

_CANDIDATES = 60
_SEEDS = 20


class Recaller:
    def __init__(self, database: Database, model: Model, settings: Settings) -> None:
        self._database = database
        self._model = model
        self._settings = settings

    def recall(self, caller: Caller, request: RecallRequest) -> Recalled:
        if not request.query.strip():
            raise Invalid("`query` is blank.")
        asked, outer = _spaces(caller, request)
        as_of = parse_time(request.as_of, "as_of", end_of_day=True) if request.as_of else None
        selection = Selection(caller.access, asked | outer, request, as_of)
        question = Question(redact(request.query, urls=self._settings.redact_urls))
        results = self._search(caller, request, question, selection, outer)
        results = [result for result in results if result.score >= request.min_score]
        if request.budget is not None:
            results = budget.fit(results, request.budget)
        return Recalled(results=results, tokens=sum(map(budget.tokens_of, results)), warnings=[])

    def _search(
        self,
        caller: Caller,
        request: RecallRequest,
        question: Question,
        selection: Selection,
        outer: set[str],
    ) -> list[Result]:
        index, wanted = self._model.index, max(_CANDIDATES, 4 * request.limit)
        vector = None
        if request.mode != "keyword":
            vector = self._model.embedder.embed_queries([question.text])[0]
        terms = [] if request.mode == "vector" else question.terms
        with self._database.view(caller.access) as view:
            near = [] if vector is None else search.nearest(view, index, selection, vector, wanted)
            matching = search.matching(view, selection, terms, question.phrase, wanted)
            fused = ranking.fuse(question, near, matching)
            if terms:
                ranking.add_facts(
                    fused, search.stating_facts(view, selection, question.entity_keys)
                )
            seeds = sorted(fused, key=lambda id_: -fused[id_].strength)[:_SEEDS]
            nodes = search.neighbourhood(view, selection, fused, seeds)
            as_it_stands = selection.as_of is None and "superseded" not in selection.statuses
            ranked = ranking.rank(question, fused, nodes, outer, replace_superseded=as_it_stands)
            ranked = ranked[: request.limit]
            chunks = [(each.memory_id, each.position) for each in ranked]
            chunks += [chunk for each in ranked for chunk in each.stands_for]
            visible = visible_audiences(caller.access.readable, selection.session)
            shown = search.show(view, index, chunks, vector, visible)

        results: list[Result] = []
        score = 0.0
        # From the bottom up: a result is at least as relevant as any that it outranks.
        for candidate in reversed([each for each in ranked if each.memory_id in shown]):
            own = shown[candidate.memory_id]
            for match in (own, *(shown[id_] for id_, _ in candidate.stands_for if id_ in shown)):
                score = max(score, relevance(question, match, index.calibration, candidate.exact))
            results.append(
                own.record.reply(
                    caller.access,
                    Result,
                    score=round(score, 4),
                    why=candidate.why,
                    passage=own.passage,
                    relations=own.relations,
                    rests_on_superseded=own.rests_on_superseded,
                )
            )
        return results[::-1]


def _spaces(caller: Caller, request: RecallRequest) -> tuple[set[str], set[str]]:
    """Return the spaces asked for, and those of `global` if it comes along unasked."""
    names = [*(request.namespaces or ()), *([request.namespace] if request.namespace else ())]
    if not names:
        raise Invalid("Give `namespace` or `namespaces`.")
    named = [caller.namespace(name) for name in names if name != EVERY_NAMESPACE]
    if EVERY_NAMESPACE in names:
        named += [namespace for namespace in caller.namespaces if namespace.name != GLOBAL]
    asked = {space for namespace in named for space in caller.spaces(namespace)}
    return asked, set(caller.spaces(caller.namespace(GLOBAL))) - asked
