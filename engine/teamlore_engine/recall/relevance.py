"""The reported score: how relevant a result is in itself, whatever else was found."""

import math

from teamlore_engine.recall.query import Query
from teamlore_graph.store.search import RecallHit

_EXACT = 0.9
# Closeness plus coverage at which a memory is as likely to answer as not, and how sharp that is.
_EVEN_ODDS = 1.65
_STEEPNESS = 3.0
_TELLING_TERMS = 3


def relevance(question: Query, shown: RecallHit, closeness: float | None, exact: bool) -> float:
    """`closeness` is the calibrated cosine, or None when there is no vector to go by."""
    held = set(shown.terms.split())
    shared, asked = sum(term in held for term in question.terms), max(len(question.terms), 1)
    # A prompt says much besides its subject, and a short note cannot hold all its words.
    coverage = min(1.0, shared / min(asked, max(_TELLING_TERMS, len(held) / 4, asked / 5)))
    if closeness is None:
        score = _EXACT * (shared / asked) ** 1.5
    else:
        score = sigmoid(_STEEPNESS * (closeness + coverage - _EVEN_ODDS))
    return max(score, _EXACT) if exact else score


def sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2
