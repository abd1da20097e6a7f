"""Shortens a long text to the sentences that say most, in their own order and words."""

import re
from collections.abc import Collection
from itertools import pairwise

from teamlore_core.text import count_tokens, is_lead_in, split_sentences
from teamlore_graph.keywords import index_terms

GAP = " … "
# The sizes of a long text's summaries.
_SUMMARY_TOKENS = (40, 100, 180, 280, 600, 1_500, 4_000)
# A lead-in takes further items of its list until it is this long.
_LIST_TOKENS = 120

_ITEM = r"\s*(?:[-*+]|\d+[.)])\s"
_PARAGRAPH_BREAK = re.compile(rf"\n[ \t]*\n|\n(?={_ITEM})")
# A comment in code looks the same, but has no blank line after it.
_HEADING = re.compile(r"^(?:#{1,6}|={1,6}) .*\n$|^[=~^-]{3,}$", re.MULTILINE)
_KEY_WORDS = re.compile(
    r"\b(?:decid|decision|chose|we will|must|never|always|because|instead|so that|do not|don't"
    r"|fix|cause)",
    re.IGNORECASE,
)


def summaries_of(text: str, terms: Collection[str] = (), lead: str = "") -> list[str]:
    """Return ever longer summaries. They favour the search terms and the `lead`."""
    statements = statements_in(text)
    sizes = [count_tokens(each) + 1 for each in statements]
    leading = set(statements_in(lead))

    def worth(place: int) -> float:
        statement = statements[place]
        shared = len(set(terms).intersection(index_terms(statement))) if terms else 0
        is_key = bool(_KEY_WORDS.search(statement))
        is_fragment = sizes[place] < 6
        return 2 * (statement in leading) + shared + is_key + 1.5 / (1 + place) - 2 * is_fragment

    order = sorted(range(len(statements)), key=worth, reverse=True)
    summaries = []
    for room in _SUMMARY_TOKENS:
        chosen = []
        for place in order:
            # Stop rather than skip, or the smallest summary would be of whatever is short.
            if (room := room - sizes[place]) < 0:
                break
            chosen.append(place)
        if chosen:
            summaries.append(_joined(statements, sorted(chosen)))
    return list(dict.fromkeys(summaries))


def statements_in(text: str) -> list[str]:
    """Return the sentences, each on one line. A lead-in is one with what it introduces."""
    statements: list[str] = []
    is_in_list = False
    for paragraph in filter(str.strip, _PARAGRAPH_BREAK.split(_HEADING.sub("", text))):
        last, is_item = "".join(statements[-1:]), bool(re.match(_ITEM, paragraph))
        continues = is_lead_in(last) or (is_in_list and is_item)
        if continues and count_tokens(last) + count_tokens(paragraph) <= _LIST_TOKENS:
            statements[-1] += " " + _on_one_line(paragraph)
            is_in_list = is_item
            continue
        sentences = list(map(_on_one_line, split_sentences(paragraph)))
        if is_lead_in(last):
            statements[-1] += " " + sentences.pop(0)
        statements += sentences
        is_in_list = False
    if len(statements) > 1 and is_lead_in(statements[-1]):
        statements.pop()  # What it introduces is not in this text.
    return list(dict.fromkeys(statements))


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _joined(statements: list[str], places: list[int]) -> str:
    parts = [statements[places[0]]]
    for before, place in pairwise(places):
        parts += [" " if place == before + 1 else GAP, statements[place]]
    return "".join(parts) + ("" if places[-1] == len(statements) - 1 else GAP.rstrip())
