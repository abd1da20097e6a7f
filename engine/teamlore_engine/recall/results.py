"""Turns ranked memories into a reply: scores each, and fits them into a budget of tokens."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from teamlore_core.models.recall import Recalled, RecallRequest, Result
from teamlore_core.text import count_tokens, sentence_spans
from teamlore_engine.recall.query import Query
from teamlore_engine.recall.ranking import Candidate, sigmoid
from teamlore_graph.access import Access
from teamlore_graph.store.search import RecallHit

_EXACT_SCORE = 0.9
# The closeness plus coverage at which a memory is as likely to answer as not, and the slope there.
_EVEN_ODDS = 1.65
_STEEPNESS = 3.0
# Even the shortest note must share this many terms with a longer query to cover it.
_FEWEST_TERMS = 3

# Puts a cosine on the embedding model's calibrated scale.
_Closeness = Callable[[float], float]


def scored(
    query: Query,
    ranked: Sequence[Candidate],
    hits: Mapping[str, RecallHit],
    closeness: _Closeness | None,
    access: Access,
) -> list[Result]:
    """Return the results in their order, each with a score that says how relevant it is itself."""
    results, score = [], 0.0
    # Scores are given from the bottom up, so that they never rise down the list.
    for candidate in reversed([each for each in ranked if each.memory_id in hits]):
        hit = hits[candidate.memory_id]
        matched = [hit, *(hits[id_] for id_, _ in candidate.replaces if id_ in hits)]
        relevances = (_relevance(query, each, closeness) for each in matched)
        score = max(score, _EXACT_SCORE * candidate.is_exact, *relevances)
        result = hit.record.reply(
            access,
            Result,
            score=round(score, 4),
            why=candidate.why,
            passage=hit.passage,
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


def _relevance(query: Query, hit: RecallHit, closeness: _Closeness | None) -> float:
    held = set(hit.terms.split())
    shared, asked = sum(term in held for term in query.terms), max(len(query.terms), 1)
    if closeness is None or hit.cosine is None:
        return float(_EXACT_SCORE * (shared / asked) ** 1.5)
    # A prompt says much besides its subject, and a short note cannot hold all its words.
    coverage = min(1.0, shared / min(asked, max(_FEWEST_TERMS, len(held) / 4, asked / 5)))
    return sigmoid(_STEEPNESS * (closeness(hit.cosine) + coverage - _EVEN_ODDS))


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
