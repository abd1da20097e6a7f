"""Lines up the words of two notes: the same subject with another value, or another subject."""

import math
import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from teamlore_core.sentences import clip, split_sentences
from teamlore_graph.keywords import STOP_WORDS, stem
from teamlore_graph.technologies import technology_aliases

_TOKEN = re.compile(r"\d+(?:[.:,]\d+)*|[^\W_]+")
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BULLET = re.compile(r"\n\s*(?:[-*+]|\d+[.)]) ")
# The subject is what comes before one of these, or else the first two terms.
_AUXILIARIES = frozenset({"is", "are", "was", "were", "has", "have", "must", "should", "can"})
_SUBJECT_WORDS = 9
_PASSAGE_CHARS = 240
# Words are compared by their starts, so that "prod" is "production".
_START = 4


class _Note(NamedTuple):
    words: list[str]
    # The words that carry meaning.
    terms: list[str]
    subject: set[str]


def passage(text: str, other: str) -> str:
    """Return a short text whole, and of a long one the sentence closest to the other text."""
    if len(text) <= _PASSAGE_CHARS:
        return " ".join(text.split())
    wanted = set(_read(other).terms)
    sentences = split_sentences(_BULLET.sub("\n\n", _FENCED.sub("\n\n", text))) or [text]
    closest = max(sentences, key=lambda each: len(wanted.intersection(_read(each).terms)))
    return clip(closest, _PASSAGE_CHARS)


def features(earlier: str, later: str) -> dict[str, float]:
    old, new = _read(earlier), _read(later)
    old_terms, new_terms = set(old.terms), set(new.terms)
    kept = old_terms & new_terms
    blocks = SequenceMatcher(None, old.words, new.words, autojunk=False).get_opcodes()
    aligned = sum(end - start for kind, start, end, *_ in blocks if kind == "equal")
    # Swaps say something only of two sentences that are built alike.
    swaps = sum(kind == "replace" for kind, *_ in blocks) if 2 * aligned >= len(old.words) else 0
    leaves = bool(_after("from", new) & old_terms)
    siblings = _telling_apart(old, new)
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


def share_a_word(one: str, other: str) -> bool:
    shared = set(_read(one).terms).intersection(_read(other).terms)
    return any(term.isalpha() and len(term) > 1 for term in shared)


def words(text: str) -> frozenset[str]:
    return frozenset(_read(text).words)


@lru_cache(maxsize=4096)
def _read(text: str) -> _Note:
    words = list(map(_word, _TOKEN.findall(text.lower())))
    terms = [word for word in words if word not in STOP_WORDS]
    verb = next((at for at, word in enumerate(words[:_SUBJECT_WORDS]) if word in _AUXILIARIES), 0)
    return _Note(words, terms, set(words[:verb]) - STOP_WORDS or set(terms[:2]))


def _word(token: str) -> str:
    if token in STOP_WORDS or _is_number(token):
        return token
    # In capitals, the start of a word cannot be taken for a stop word.
    return stem(technology_aliases().get(token, token))[:_START].upper()


def _telling_apart(old: _Note, new: _Note) -> set[str]:
    """Return what marks one of a kind, where the later note has another: "search timeout"."""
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
