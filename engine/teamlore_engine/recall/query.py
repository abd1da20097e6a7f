"""A query, read once for all the stages of recall."""

import re
from collections.abc import Iterable
from itertools import pairwise

from teamlore_core.text import CJK
from teamlore_graph.keywords import STOP_WORDS, query_terms

_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PART_OF_WORD = rf"[^\W{CJK}]"
# Compiling that class takes milliseconds, so no pattern that holds it is made for a query.
_WITHIN_WORD = re.compile(f"(?<={_PART_OF_WORD}){_PART_OF_WORD}")
_WORD_GOES_ON = re.compile(f"(?<={_PART_OF_WORD})[./-]?{_PART_OF_WORD}")
# Wordings which show that a word is meant as someone's name.
_AUTHOR_CUES = (
    r"(?:(?<!\w)@|\b(?:by|according to|author:?) ){name}(?![\w-])"
    r"|\b{name} (?:say|said|save|wr[io]te|decide|cho+se|think|thought)[sd]?\b"
)
# Common names that are known to be words too, even where no matching memory shows it.
_ALSO_WORDS = STOP_WORDS | set(
    """admin administrator agent bill bot build ci deploy dev developer grant guest mark max may ops
    owner page release root security service support system team test user""".split()  # noqa: SIM905
)


class Query:
    """`terms` are what the full-text index is asked for, and `phrase` is matched word for word."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.terms = query_terms(text)
        self._words = _WORD.findall(text.casefold())
        self.phrase = " ".join(text.lower().split()).strip("\"'`“”") or text

    def mentions(self, author_key: str) -> bool:
        """Say whether the query has the author's first name, which may be meant as a mere word."""
        return _first_name(author_key) in self._words

    def names(self, author_key: str, *, is_bot: bool, matched: Iterable[str]) -> bool:
        """Say whether a mention means the author. `matched` are the texts that the query found.

        A bot's name, or one that is also an ordinary word, needs a cue such as "by admin".
        """
        name, text = _first_name(author_key), self.text.casefold()
        if re.search(_AUTHOR_CUES.format(name=re.escape(name)), text):
            return True
        if is_bot:
            return False
        is_in_full = name != author_key and author_key in text
        return is_in_full or not (name in _ALSO_WORDS or self._is_a_word(name, matched))

    def _is_a_word(self, name: str, texts: Iterable[str]) -> bool:
        """Say whether a text has it uncapitalised, or in a phrase of the query: "Backup policy"."""
        asked = set(pairwise(self._words))
        return any(
            not word.istitle() or ((name, after.casefold()) in asked and after not in STOP_WORDS)
            for text in texts
            for word, after in pairwise([*_WORD.findall(text), ""])
            if word.casefold() == name
        )

    def is_quoted_in(self, text: str) -> bool:
        """Say whether the text holds the query word for word; `ERR_4` is not in `ERR_42`."""
        text, length = text.lower(), len(self.phrase)
        start = text.find(self.phrase)
        while start >= 0:
            if not (_WITHIN_WORD.match(text, start) or _WORD_GOES_ON.match(text, start + length)):
                return True
            start = text.find(self.phrase, start + 1)
        return False


def _first_name(author_key: str) -> str:
    return author_key.partition(" ")[0]
