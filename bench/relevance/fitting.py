"""Fits one logistic model, sets where it starts to speak, and reports how it does."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from bench.relevance.cases import SMALL
from bench.relevance.features import Asked
from bench.stack import publish, table
from teamlore_engine.recall import relevance
from teamlore_engine.recall.relevance import Fit

_GIVEN = 3
# A label that was judged counts as much as so many that are presumed.
_JUDGED_WEIGHT = 15
_SCORES = (0, 0.2, 0.5, 0.7, 0.9, 1)


class Aim(NamedTuple):
    sets: tuple[str, ...]
    # Nothing answers a chore, but a note that nobody labelled may well bear on real work.
    chore_weight: int
    # The share of chores in the large namespaces for which nothing may score 0.5.
    silence: float


# Whoever recalls has asked, and minds a weak match less than whoever is told unasked.
_AIMS = {
    "prompt": Aim(("subjects", "reviews", "reworded", "questions", "chores"), 10, 0.93),
    "recall": Aim(("questions", "chores"), 1, 0.85),
    # Here a chore is a commit that cites nothing, and many of those do concern a record. A
    # plain link speaks whatever its score, so the check is silent a little less often than this.
    "change": Aim(("changes", "chores"), 1, 0.6),
}


def refit(asked: Mapping[str, Sequence[Asked]]) -> None:
    """Replace the named fits in the product's file, and report on them."""
    fitted = relevance.fitted()
    fitted.fits |= {name: fit(name, each) for name, each in asked.items()}
    file = Path(relevance.__file__).with_name(relevance.WEIGHTS_FILE)
    file.write_bytes(msgspec.json.encode(fitted) + b"\n")
    publish("relevance.md", *(report(name, each) for name, each in asked.items()))


def fit(name: str, asked: Sequence[Asked]) -> Fit:
    aim = _AIMS[name.split()[0]]
    asked = [each for each in asked if each.case.set in aim.sets]
    names = list(next(each.features[0] for each in asked if each.features))
    inputs = np.array([[one[name] for name in names] for each in asked for one in each.features])
    labels = [label for each in asked for label in each.labels]
    counts = [count for each in asked for count in _counts(each, aim)]
    scaler = StandardScaler().fit(inputs)
    model = LogisticRegression(max_iter=1000).fit(scaler.transform(inputs), labels, counts)
    weights = dict(zip(names, (model.coef_[0] / scaler.scale_).round(2).tolist(), strict=True))
    chores = (each for each in asked if _is_chore(each) and each.group != SMALL)
    loudest = [max(_logits(Fit(0, weights), each), default=-99) for each in chores]
    return Fit(-round(float(np.quantile(loudest, aim.silence)), 2), weights)


def report(name: str, asked: Sequence[Asked]) -> str:
    """Score each case as fitted on all namespaces, and as fitted on all but its own."""
    groups = {each.group for each in asked}
    whole = fit(name, asked)
    without = {
        group: fit(name, [each for each in asked if each.group != group]) for group in groups
    }
    by_set = defaultdict(list)
    for each in asked:
        kind = each.case.set if each.case.answers or _is_chore(each) else "without a note"
        outcome = (*_outcome(whole, each), *_outcome(without[each.group], each))
        by_set[kind + (", few notes" if each.group == SMALL else "")].append(outcome)
    rows = [[kind, len(all_), *np.mean(all_, axis=0)] for kind, all_ in sorted(by_set.items())]
    headings = ("Set", "Cases", "Right", "Others", "Right, left out", "Others, left out")
    return f"## {name}\n\n{whole}\n\n{table(headings, rows)}\n{_reliability(asked, without)}"


def _counts(asked: Asked, aim: Aim) -> list[int]:
    usual = aim.chore_weight if _is_chore(asked) else 1
    return [_JUDGED_WEIGHT if at in asked.judged else usual for at in range(len(asked.labels))]


def _outcome(model: Fit, asked: Asked) -> tuple[bool, int]:
    """It is right to give an answer, or silence if there is none. Return that, and the others."""
    best = sorted(zip(_logits(model, asked), asked.labels, strict=True), reverse=True)[:_GIVEN]
    given = [label for logit, label in best if logit >= 0]
    return any(given) if asked.case.answers else not given, given.count(False)


def _reliability(asked: Sequence[Asked], without: dict[str, Fit]) -> str:
    """Say how often a candidate with a given score is a labelled answer."""
    scores = expit([logit for each in asked for logit in _logits(without[each.group], each)])
    labels = np.array([label for each in asked for label in each.labels])
    bins = np.digitize(scores, _SCORES[1:-1])
    rows = [
        [f"{_SCORES[at]} to {_SCORES[at + 1]}", (bins == at).sum(), labels[bins == at].mean()]
        for at in np.unique(bins)
    ]
    return table(("Score, left out", "Candidates", "Right"), rows)


def _logits(model: Fit, asked: Asked) -> list[float]:
    return [model.logit(each) for each in asked.features]


def _is_chore(asked: Asked) -> bool:
    return asked.case.set == "chores"
