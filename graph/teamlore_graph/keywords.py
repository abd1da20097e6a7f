"""Turns text into the terms of the full-text index.

The index splits on spaces and does nothing else. Because every term is made here, from letters
and digits alone, no user text can reach Lucene as syntax.
"""

import re
import threading
import unicodedata
import zlib
from itertools import pairwise

import Stemmer

from teamlore_core.text import CJK
from teamlore_graph.technologies import technology_aliases

# Lucene refuses a query of more than 1,024 clauses.
MAX_QUERY_TERMS = 120

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can
    could d did didn do does doesn doing don each for from had has have having he her here hers him
    his how i if in into is isn it its just ll m me more most my no nor not of on once only or other
    our ours own re s same shall she should so some such t than that the their them then there
    these they this those through to too until us ve very was we were what when where which while
    who whom whose why will with would you your""".split()  # noqa: SIM905
)

_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")
_CJK_START = re.compile(f"[{CJK}]")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SPACED = re.compile(rf"[^\s`\"“”,;{CJK}，。、：（）]+")
_PROSE_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_LONGEST_TERM = 60

_per_thread = threading.local()  # A stemmer must not be shared between threads.


def index_terms(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text)
    return _word_terms(text, cjk_singles=True) + _literal_terms(text)


def query_terms(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text)
    terms = _literal_terms(text) + _word_terms(text, cjk_singles=False)
    return list(dict.fromkeys(terms))[:MAX_QUERY_TERMS]


def word_terms(text: str) -> list[str]:
    """Return a term for each word, in order, without those for punctuated tokens."""
    return _word_terms(unicodedata.normalize("NFKC", text), cjk_singles=False)


def stem(word: str) -> str:
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer.Stemmer("english")
    return str(_per_thread.stemmer.stemWord(word))


def _word_terms(text: str, *, cjk_singles: bool) -> list[str]:
    terms: list[str] = []
    for word in _WORD.findall(text):
        if _CJK_START.match(word):
            # These scripts have no spaces, so pairs of characters stand in for words.
            terms += [first + second for first, second in pairwise(word)]
            terms += word if cjk_singles or len(word) == 1 else ""
            continue
        is_camel_case = not (word[1:].islower() or word.isupper() or word.isdigit())
        parts = _CAMEL_PART.findall(word) if is_camel_case and word.isascii() else []
        for part in (word, *parts) if len(parts) > 1 else (word,):
            if (folded := _fold(part)) and folded not in STOP_WORDS:
                folded = technology_aliases().get(folded, folded)
                terms.append(stem(folded[:_LONGEST_TERM]))
    return terms


def _literal_terms(text: str) -> list[str]:
    """Hash the tokens whose punctuation matters, such as `C++` or `/v2/orders/{id}`."""
    tokens = (token for token in _SPACED.findall(text) if not token.isalnum())
    trimmed = (token.lstrip("([<'*").rstrip(".:!?)]>'*(") or token for token in tokens)
    literals = (token for token in trimmed if not _PROSE_WORD.fullmatch(token))
    return [f"0x{zlib.crc32(token.casefold().encode()):08x}x" for token in literals]


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(char for char in unicodedata.normalize("NFD", word.casefold()) if char.isalnum())
