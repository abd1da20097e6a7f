"""Turns ranked memories into a reply: gives them scores, and fits them into a budget."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from teamlore_core.models.recall import Recalled, RecallRequest, Result
from teamlore_core.text import count_tokens, sentence_spans
from teamlore_engine.recall.ranking import Candidate
from teamlore_graph.access import Access
from teamlore_graph.store.search import RecallHit


def scored(
    ranked: Sequence[Candidate],
    hits: Mapping[str, RecallHit],
    relevances: Mapping[str, float],
    access: Access,
) -> list[Result]:
    """Return the results in their order, each with a score that says how relevant it is itself."""
    results, score = [], 0.0
    # Scores are given from the bottom up, so that they never rise down the list.
    for candidate in reversed([each for each in ranked if each.memory_id in hits]):
        hit = hits[candidate.memory_id]
        score = max(score, relevances.get(candidate.memory_id, 0.0))
        result = hit.record.reply(
            access,
            Result,
            score=round(score, 4),
            why=candidate.why,
            passage=hit.passage,
            section=hit.passage and hit.section,
            relations=hit.relations,
            rests_on_superseded=hit.rests_on_superseded,
            disputed_by=hit.disputed_by,
        )
        results.append(result)
    return results[::-1]


def reply(results: Iterable[Result], request: RecallRequest, warnings: list[str]) -> Recalled:
    """Keep the best results that reach the request's `min_score` and fit its `budget`."""
    kept, tokens = [], 0
    for result in (each for each in results if each.score >= request.min_score):
        fitting = result if request.budget is None else _fitted(result, request.budget - tokens)
        if fitting:
            kept.append(fitting)
            tokens += _tokens_of(fitting)
    return Recalled(results=kept, tokens=tokens, warnings=warnings)


def _fitted(result: Result, budget: int) -> Result | None:
    """Return the result, or as many whole sentences of its passage as fit."""
    if _tokens_of(result) <= budget:
        return result
    # A short memory has no passage. It is one statement, and half of it could say the opposite.
    passage = result.passage or ""
    room, end = budget - count_tokens(result.title or ""), 0
    for start, stop in sentence_spans(passage):
        if (room := room - count_tokens(passage[start:stop])) < 0:
            break
        end = stop
    why = [*result.why, "shortened to fit the budget"]
    return replace(result, content=passage[:end], passage=None, why=why) if end else None


def _tokens_of(result: Result) -> int:
    return sum(count_tokens(text or "") for text in (result.title, result.content, result.passage))
