"""Weighs whether a later note makes an earlier one untrue.

Two logistic models do it, which `bench/fit_conflicts.py` fits. The gate knows only the words and
how they line up, and spares the judge unlikely pairs. The judge reads the hidden states of an
inference model, whose own verdict would not do: it sees a clash in any two services that differ.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Self

import msgspec
import numpy as np
from msgspec import Struct

from teamlore_core.errors import Misconfigured
from teamlore_engine.inference.model import Model
from teamlore_engine.text import alignment

WEIGHTS_FILE = "conflicts.json"
# The model's states for this pair tell whether it is the one that the weights were fitted on.
SAMPLE = ("Carts are stored in Redis.", "We moved carts to Postgres.")

_ASKED_PER_NOTE = 2


class Logistic(Struct, frozen=True):
    bias: float
    features: dict[str, float]
    threshold: float
    # Weights of the words that only the later note has, and of the hidden states.
    words: dict[str, float] = {}
    states: list[float] = []


class Weights(Struct, frozen=True):
    model: str
    sample: list[float]
    gate: Logistic
    judge: Logistic


@dataclass(frozen=True)
class Pair:
    """The passages of two notes that are compared."""

    earlier: str
    later: str
    features: dict[str, float]
    new_words: frozenset[str]

    @classmethod
    def of(cls, earlier: str, later: str) -> Self:
        earlier = alignment.passage(earlier, later)
        later = alignment.passage(later, earlier)
        new_words = alignment.words(later) - alignment.words(earlier)
        return cls(earlier, later, alignment.features(earlier, later), new_words)


def shortlist(pairs: Iterable[Pair], gate: Logistic | None = None) -> list[int]:
    """Return the places of the first few of one note's pairs that are worth asking about."""
    gate = gate or _weights().gate
    passing = (
        at
        for at, pair in enumerate(pairs)
        # With no word in common, neither model has anything to go on.
        if alignment.share_a_word(pair.earlier, pair.later)
        and _log_odds(gate, pair) >= gate.threshold
    )
    return list(islice(passing, _ASKED_PER_NOTE))


def conflict_probabilities(network: Model, pairs: Sequence[Pair]) -> list[float | None]:
    """Return for each pair the chance of a clash, or None if that is too low to suggest it."""
    judge = _weights().judge
    _require_fitted(network)
    # One by one: quantised outputs vary with the batch, and a save must agree with its job.
    states = np.concatenate([network.run([(pair.earlier, pair.later)]) for pair in pairs])
    odds = states @ np.array(judge.states) + [_log_odds(judge, pair) for pair in pairs]
    return [float(1 / (1 + np.exp(-each))) if each >= judge.threshold else None for each in odds]


def _log_odds(model: Logistic, pair: Pair) -> float:
    of_features = sum(each * pair.features[name] for name, each in model.features.items())
    return model.bias + of_features + sum(model.words.get(word, 0) for word in pair.new_words)


@cache
def _weights() -> Weights:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes(), type=Weights)


@cache
def _require_fitted(network: Model) -> None:
    weights, (states,) = _weights(), network.run([SAMPLE])
    is_as_wide = len(states) == len(weights.judge.states)
    if not is_as_wide or np.corrcoef(states[: len(weights.sample)], weights.sample)[0, 1] < 0.9:
        raise Misconfigured(
            f"TEAMLORE_CONFLICT_MODEL must name {weights.model}, a copy of it, or `none`."
        )
