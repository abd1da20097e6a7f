"""Fits results into a number of tokens."""

from collections.abc import Iterable

from msgspec.structs import replace

from teamlore_core.models.recall import Result
from teamlore_core.sentences import sentence_spans
from teamlore_core.tokens import count_tokens


def tokens_of(result: Result) -> int:
    return sum(count_tokens(text or "") for text in (result.title, result.content, result.passage))


def fit(results: Iterable[Result], budget: int) -> list[Result]:
    """Keep the best results that fit. A long one shrinks to whole sentences of its passage."""
    kept = []
    for result in results:
        fitting = result if tokens_of(result) <= budget else _shortened(result, budget)
        if fitting:
            kept.append(fitting)
            budget -= tokens_of(fitting)
    return kept


def _shortened(result: Result, budget: int) -> Result | None:
    # A short memory is one statement: half of it could say the opposite of the whole.
    if result.passage is None:
        return None
    room, end = budget - count_tokens(result.title or ""), 0
    for start, stop in sentence_spans(result.passage):
        room -= count_tokens(result.passage[start:stop])
        if room < 0:
            break
        end = stop
    if not end:
        return None
    why = [*result.why, "shortened to fit the budget"]
    return replace(result, content=result.passage[:end], passage=None, why=why)
