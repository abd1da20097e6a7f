"""Asks a small inference model whether two notes clash, where the rules could not tell.

The model finds most changes, but it also sees a clash between two services that merely differ.
So rules choose what it is asked, and its answer only ever raises a flag.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from teamlore_core.sentences import split_sentences
from teamlore_graph.keywords import STOP_WORDS, index_terms, stem
from teamlore_graph.networks.base import Network
from teamlore_workers.extract.statements import is_hedged

THRESHOLD = 0.5

_LONGEST = 400
_SHARED_WORDS = 0.2
_ENVIRONMENT = re.compile(
    r"\b(prod|stag|dev|qa|test|sandbox|local|preview)(?:uction|ing|elopment)?\b", re.I
)
_LEAVES_IT_BE = re.compile(
    r"\b(?:also|too|as well|still|unchanged|stays?|remains?|(?:not|n't) affected|unaffected"
    r"|the rest"
    r"|everything else|reminder|history)\b",
    re.IGNORECASE,
)


def worth_asking(earlier: str, later: str) -> bool:
    if max(len(earlier), len(later)) > _LONGEST or _LEAVES_IT_BE.search(later):
        return False
    if is_hedged(split_sentences(later)[0]) or earlier.rstrip().endswith("?"):
        return False
    places = [{name.lower() for name in _ENVIRONMENT.findall(text)} for text in (earlier, later)]
    if all(places) and not places[0] & places[1]:
        return False
    before, after = ({t for t in index_terms(text) if t.isalpha()} for text in (earlier, later))
    return len(before & after) >= max(1, _SHARED_WORDS * len(before)) and not _is_about_a_sibling(
        earlier, later
    )


def chances_of_clash(network: Network, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The model reads a pair in one direction, and often sees a clash in only one of the two."""
    logits = network.run([*pairs, *((later, earlier) for earlier, later in pairs)])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances = odds[:, network.description.labels.index("contradiction")] / odds.sum(axis=1)
    return [float(chance) for chance in chances.reshape(2, -1).max(axis=0)]


def _is_about_a_sibling(earlier: str, later: str) -> bool:
    """Say whether "the checkout service" has become "the invoicing service"."""
    subject = [word for word in _words(earlier) if word not in STOP_WORDS][:2]
    words = _words(later)
    if len(subject) < 2 or any(word.startswith(subject[0][:4]) for word in words):
        return False
    return any(
        stem(head) == stem(subject[1]) and _qualifies(word) for word, head in pairwise(words)
    ) and _qualifies(subject[0])


def _qualifies(word: str) -> bool:
    return word not in STOP_WORDS and word.isalpha() and not re.fullmatch(r"\w+ed|uses?", word)


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text.lower())
