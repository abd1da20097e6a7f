"""Extractive summaries: the sentences of a text that say most, in their own order and words."""

import re
from collections.abc import Collection
from itertools import pairwise

from teamlore_core.text import count_tokens, split_sentences
from teamlore_graph.keywords import index_terms

# The sizes, in tokens, of a long text's summaries.
_SIZES = (40, 100, 250, 600, 1_500, 4_000)

_GAP = " … "
_LINE_START = re.compile(r"\n(?=\s*(?:[-*+]|\d+[.)])\s)")
_HEADING = re.compile(r"^(?:#{1,6}|={1,6}) .*$|^[=~^-]{3,}$", re.MULTILINE)
_KEY_WORDS = re.compile(
    r"\b(?:decid|decision|chose|we will|must|never|always|because|instead|so that|do not|don't"
    r"|fix|cause)",
    re.IGNORECASE,
)


def summaries_of(text: str, terms: Collection[str] = (), lead: str = "") -> list[str]:
    """Return ever longer summaries of a text, which favour the search terms and the `lead`."""
    sentences = _sentences(text)
    sizes = [count_tokens(each) + 1 for each in sentences]
    leading = set(_sentences(lead))

    def worth(place: int) -> float:
        sentence = sentences[place]
        shared = len(set(terms).intersection(index_terms(sentence))) if terms else 0
        is_key = bool(_KEY_WORDS.search(sentence))
        is_fragment = sizes[place] < 6
        return 2 * (sentence in leading) + shared + is_key + 1.5 / (1 + place) - 2 * is_fragment

    order = sorted(range(len(sentences)), key=worth, reverse=True)
    summaries = []
    for room in _SIZES:
        chosen = []
        for place in order:
            # Stop rather than skip, or the smallest summary would be of whatever is short.
            if (room := room - sizes[place]) < 0:
                break
            chosen.append(place)
        if chosen:
            summaries.append(_joined(sentences, sorted(chosen)))
    return list(dict.fromkeys(summaries))


def _sentences(text: str) -> list[str]:
    paragraphs = _LINE_START.sub("\n\n", _HEADING.sub("", text))
    return list(dict.fromkeys(" ".join(each.split()) for each in split_sentences(paragraphs)))


def _joined(sentences: list[str], places: list[int]) -> str:
    parts = [sentences[places[0]]]
    for before, place in pairwise(places):
        parts += [" " if place == before + 1 else _GAP, sentences[place]]
    return "".join(parts) + ("" if places[-1] == len(sentences) - 1 else _GAP.rstrip())
