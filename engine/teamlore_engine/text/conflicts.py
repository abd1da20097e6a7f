"""Estimates whether a later note makes an earlier one untrue.

There are two logistic models, both fitted by `bench/fit_conflicts.py`. The cheap gate looks only at
how the words line up, and drops unlikely pairs. The judge also reads the hidden states of an NLI
model, whose own verdict would not do: it sees a contradiction in any two services that differ.
The weights must be fitted again whenever a feature changes.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice, pairwise
from typing import NamedTuple, Self

import msgspec
import numpy as np
from msgspec import Struct

from teamlore_core.errors import Misconfigured
from teamlore_core.text import clip, split_sentences
from teamlore_engine.inference.model import Model
from teamlore_graph.keywords import STOP_WORDS, stem
from teamlore_graph.technologies import technology_aliases

WEIGHTS_FILE = "conflicts.json"
# A model's hidden states for this pair show whether the weights were fitted on that model.
SAMPLE = ("Carts are stored in Redis.", "We moved carts to Postgres.")

_JUDGED_PER_NOTE = 2
_TOKEN = re.compile(r"\d+(?:[.:,]\d+)*|[^\W_]+")
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BULLET = re.compile(r"\n\s*(?:[-*+]|\d+[.)]) ")
# The subject is what comes before one of these, or else the first two terms.
_AUXILIARIES = frozenset({"is", "are", "was", "were", "has", "have", "must", "should", "can"})
_SUBJECT_WORDS = 9
_PASSAGE_CHARS = 240
# Words are compared by their starts, so that "prod" is "production".
_PREFIX_CHARS = 4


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


class _Note(NamedTuple):
    words: list[str]
    terms: list[str]  # The words without stop words.
    subject: set[str]


@dataclass(frozen=True)
class Pair:
    """The passages of two notes that are compared."""

    earlier: str
    later: str
    features: dict[str, float]
    new_words: frozenset[str]

    @classmethod
    def of(cls, earlier: str, later: str) -> Self:
        earlier = _passage(earlier, later)
        later = _passage(later, earlier)
        new_words = frozenset(_analysed(later).words) - set(_analysed(earlier).words)
        return cls(earlier, later, _features(earlier, later), new_words)


def shortlist(pairs: Iterable[Pair], gate: Logistic | None = None) -> list[int]:
    """Return the indexes of the first few pairs, all of one note, that pass the gate."""
    gate = gate or _weights().gate
    passing = (
        at
        for at, pair in enumerate(pairs)
        # With no word in common, neither model has anything to go on.
        if _share_a_word(pair.earlier, pair.later) and _log_odds(gate, pair) >= gate.threshold
    )
    return list(islice(passing, _JUDGED_PER_NOTE))


def conflict_probabilities(nli: Model, pairs: Sequence[Pair]) -> list[float | None]:
    """Return the judge's probability for each pair, or None if it is too low for a suggestion."""
    judge = _weights().judge
    _require_fitted(nli)
    states = nli.run([(pair.earlier, pair.later) for pair in pairs])
    odds = states @ np.array(judge.states) + [_log_odds(judge, pair) for pair in pairs]
    return [float(1 / (1 + np.exp(-each))) if each >= judge.threshold else None for each in odds]


def _log_odds(model: Logistic, pair: Pair) -> float:
    of_features = sum(each * pair.features[name] for name, each in model.features.items())
    return model.bias + of_features + sum(model.words.get(word, 0) for word in pair.new_words)


@cache
def _weights() -> Weights:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes(), type=Weights)


@cache
def _require_fitted(nli: Model) -> None:
    weights, (states,) = _weights(), nli.run([SAMPLE])
    is_as_wide = len(states) == len(weights.judge.states)
    if not is_as_wide or np.corrcoef(states[: len(weights.sample)], weights.sample)[0, 1] < 0.9:
        raise Misconfigured(
            f"TEAMLORE_CONFLICT_MODEL must name {weights.model}, a copy of it, or `none`."
        )


def _passage(text: str, other: str) -> str:
    """Return a short text whole, and of a long one the sentence closest to the other text."""
    if len(text) <= _PASSAGE_CHARS:
        return " ".join(text.split())
    wanted = set(_analysed(other).terms)
    sentences = split_sentences(_BULLET.sub("\n\n", _FENCED.sub("\n\n", text))) or [text]
    closest = max(sentences, key=lambda each: len(wanted.intersection(_analysed(each).terms)))
    return clip(closest, _PASSAGE_CHARS)


def _features(earlier: str, later: str) -> dict[str, float]:
    """Describe how the words line up: the same subject with another value, or another subject."""
    old, new = _analysed(earlier), _analysed(later)
    old_terms, new_terms = set(old.terms), set(new.terms)
    kept = old_terms & new_terms
    blocks = SequenceMatcher(None, old.words, new.words, autojunk=False).get_opcodes()
    aligned = sum(end - start for kind, start, end, *_ in blocks if kind == "equal")
    # Swaps say something only of two sentences that are built alike.
    swaps = sum(kind == "replace" for kind, *_ in blocks) if 2 * aligned >= len(old.words) else 0
    leaves = bool(_after("from", new) & old_terms)
    siblings = _distinguishing_words(old, new)
    return {
        "terms_kept": len(kept) / max(1, len(old_terms)),
        "terms_known": len(kept) / max(1, len(new_terms)),
        "none_kept": not kept,
        "subject_kept": len(old.subject & kept) / max(1, len(old.subject)),
        "first_kept": bool(kept.intersection(old.terms[:1])),
        "sibling_subject": bool(siblings & old.subject),
        "sibling_elsewhere": bool(siblings - old.subject) and swaps != 1,
        "swaps_subject": swaps > 0 and not old.subject <= kept,
        "swaps_value": swaps == 1 and old.subject <= kept,
        "swaps_more": swaps > 1,
        "other_number": all(any(map(_is_number, each - kept)) for each in (old_terms, new_terms)),
        "leaves_value": bool(old.subject & kept) and leaves,
        # "We moved carts from Redis to Postgres" adds only a verb and a value.
        "only_moves": leaves and len(new_terms - kept) <= 2 and "not" not in new.words,
        "reaches_value": bool(_after("to", new) & old_terms - old.subject),
        "earlier_length": math.log1p(len(old.words)),
        "later_length": math.log1p(len(new.words)),
    }


def _share_a_word(one: str, other: str) -> bool:
    shared = set(_analysed(one).terms).intersection(_analysed(other).terms)
    return any(term.isalpha() and len(term) > 1 for term in shared)


@lru_cache(maxsize=4096)
def _analysed(text: str) -> _Note:
    words = list(map(_word, _TOKEN.findall(text.lower())))
    terms = [word for word in words if word not in STOP_WORDS]
    verb = next((at for at, word in enumerate(words[:_SUBJECT_WORDS]) if word in _AUXILIARIES), 0)
    return _Note(words, terms, set(words[:verb]) - STOP_WORDS or set(terms[:2]))


def _word(token: str) -> str:
    if token in STOP_WORDS or _is_number(token):
        return token
    # In capitals, the start of a word cannot be taken for a stop word.
    return stem(technology_aliases().get(token, token))[:_PREFIX_CHARS].upper()


def _distinguishing_words(old: _Note, new: _Note) -> set[str]:
    """Return the words that tell siblings apart: "search timeout" from "export timeout"."""
    pairs = set(pairwise(new.words))
    heads = {head for word, head in pairs if _is_name(word) and word not in old.terms}
    numbered = {head for head, word in pairs if _is_number(word)}
    found = set()
    for first, second in pairwise(old.words):
        if _is_name(first) and _is_name(second) and first not in new.terms and second in heads:
            found.add(first)
        is_renumbered = first in numbered and (first, second) not in pairs
        if _is_name(first) and _is_number(second) and is_renumbered:  # "Shard 1", "shard 2".
            found.add(second)
    return found


def _after(preposition: str, note: _Note) -> set[str]:
    return {word for before, word in pairwise(note.words) if before == preposition}


def _is_number(word: str) -> bool:
    return word[0].isdigit()


def _is_name(word: str) -> bool:
    return word not in STOP_WORDS and not _is_number(word)
