"""How likely a memory is to matter to a query: small logistic models over a few features.

`bench/relevance` fits them. Each bias is shifted so that 0.5 is where a memory becomes worth
giving. Cosines are calibrated first, so the same weights serve any embedding model.
"""

import math
from collections.abc import Collection
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from teamlore_core.cancellation import cancel_when
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.recall.ranking import sigmoid
from teamlore_graph.store.search import Profile, RecallHit
from teamlore_graph.vectors import Matrix, Vector

WEIGHTS_FILE = "relevance.json"
NEIGHBOURS = 8
# Prompts that need no note in any project, one on each line.
_CHORES_FILE = "chores.txt"
_NEAREST_CHORES = 3
# Beyond these, a pasted log is no more specific, and a rule that is often repeated no more generic.
_MOST_SPECIFIC = 12
_MOST_GENERIC = 0.6
# Notes count as brief below the larger number of terms, and as no briefer below the smaller.
_BRIEF_TERMS = (8, 30)

Purpose = Literal["recall", "prompt", "change"]
Features = dict[str, float]


class Fit(Struct):
    bias: float
    weights: dict[str, float]

    def logit(self, features: Features) -> float:
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())


class Fitted(Struct):
    """`rarity` runs from 0 for the commonest term. Any that it lacks counts as 1."""

    fits: dict[str, Fit]
    rarity: dict[str, float]


def score(purpose: Purpose, features: Features) -> float:
    return sigmoid(fitted().fits[fit_name(purpose, "closeness" in features)].logit(features))


def fit_name(purpose: Purpose, has_vectors: bool) -> str:
    return purpose if has_vectors else f"{purpose} by words"


def rarity_of(term: str) -> float:
    return fitted().rarity.get(term, 1.0)


class Judge:
    """Gives the features of one query's candidates. Without a vector, only those of its words."""

    def __init__(self, terms: Collection[str], model: EmbeddingModel, vector: Vector | None):
        self._rarity = {term: rarity_of(term) for term in terms}
        self._model, self._vector = model, vector
        self._calibration = model.index.calibration

    def of_hit(self, hit: RecallHit) -> Features:
        """Return the features of a result of recall."""
        return self._of_match(set(hit.terms.split()), hit.cosine)

    def of_guidance(self, profile: Profile, strength: float, support: float) -> Features:
        """`strength` is its share of the best match's. `support` is from what cites it."""
        features = self._of_match(profile.shared, profile.cosine) | {
            "specificity": math.log1p(min(sum(self._rarity.values()), _MOST_SPECIFIC)),
            "support": math.log1p(support),
        }
        if self._vector is None:
            return features
        chores = np.sort(chore_vectors(self._model) @ self._vector)[-_NEAREST_CHORES:]
        likeness = sum(max(0, self._calibration.likeness(each)) for each in profile.neighbours)
        fewest, most = _BRIEF_TERMS
        length = most if profile.is_record else min(max(profile.length, fewest), most)
        return features | {
            "strength": strength,
            "routine": self._calibration.closeness(float(chores.mean())),
            # What many other memories say too is close to many prompts.
            "generic": min(likeness / NEIGHBOURS, _MOST_GENERIC),
            "record": float(profile.is_record),
            # A few words match less well than many, however apt they are.
            "brevity": math.log(most / length),
        }

    def _of_match(self, terms: Collection[str], cosine: float | None) -> Features:
        shared = sum(rarity for term, rarity in self._rarity.items() if term in terms)
        features = {"coverage": shared / (sum(self._rarity.values()) or 1)}
        if cosine is not None:
            features["closeness"] = self._calibration.closeness(cosine)
        return features


@cache
def fitted() -> Fitted:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes(), type=Fitted)


@lru_cache(maxsize=1)
def chore_vectors(model: EmbeddingModel) -> Matrix:
    lines = files(__package__).joinpath(_CHORES_FILE).read_text(encoding="utf-8").splitlines()
    with cancel_when(lambda: False):  # Or hooks that give up would leave it undone for ever.
        return model.embedder.embed_queries(lines)
