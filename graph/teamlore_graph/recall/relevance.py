"""The reported score: how relevant a result is in itself, whatever else was found."""

import math

from teamlore_graph.embedding.calibration import Calibration
from teamlore_graph.recall.question import Question
from teamlore_graph.store.search import Shown

_EXACT = 0.9


def relevance(question: Question, shown: Shown, calibration: Calibration, exact: bool) -> float:
    held = set(shown.terms.split())
    coverage = sum(term in held for term in question.terms) / max(len(question.terms), 1)
    if shown.cosine is None:
        score = _EXACT * coverage
    else:
        evidence = 5 * calibration.closeness(shown.cosine) + 3 * coverage - 4.5
        score = 1 / (1 + math.exp(-evidence))
    return max(score, _EXACT) if exact else score
