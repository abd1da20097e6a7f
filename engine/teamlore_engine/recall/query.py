"""A query, read once for all the stages of recall."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from teamlore_core.tokens import CJK
from teamlore_graph.entities import entity_key
from teamlore_graph.keywords import STOP_WORDS, query_terms

_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PART_OF_WORD = rf"[^\W{CJK}]"
_CUES = (
    r"(?:(?<!\w)@|\b(?:by|according to|author:?) ){name}(?![\w-])"
    r"|\b{name} (?:say|said|save|wr[io]te|decide|cho+se|think|thought)[sd]?\b"
)
# Common names that are known to be words too, even where no matching memory shows it.
_ALSO_WORDS = STOP_WORDS | set(
    """admin administrator agent bill bot build ci deploy dev developer grant guest mark max may ops
    owner page release root security service support system team test user""".split()  # noqa: SIM905
)


class Query:
    def __init__(self, text: str) -> None:
        self.text = text
        self.terms = query_terms(text)
        self.phrase = " ".join(text.lower().split()).strip("\"'`“”") or text

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.text.casefold()))

    @cached_property
    def entity_keys(self) -> list[str]:
        """The keys of all the entities that it could be naming, in any letter case."""
        words = [word if word not in STOP_WORDS else "" for word in _WORD.findall(self.phrase)[:30]]
        pairs = (f"{first} {second}" for first, second in pairwise(words) if first and second)
        return list({entity_key(name) for name in (*words, *pairs) if name})

    def mentions(self, author_key: str) -> bool:
        """Say whether it holds the author's first name, which may be meant as a mere word."""
        return _first_name(author_key) in self.words

    def names(self, author_key: str, *, is_bot: bool, matched: Iterable[str]) -> bool:
        """Say whether it means an author whom it mentions. `matched` are the texts that it found.

        A bot's name, or one that is also an ordinary word, needs a cue such as "by admin".
        """
        name, text = _first_name(author_key), self.text.casefold()
        if re.search(_CUES.format(name=re.escape(name)), text):
            return True
        if is_bot:
            return False
        is_in_full = name != author_key and author_key in text
        return is_in_full or not (name in _ALSO_WORDS or self._is_a_word(name, matched))

    def _is_a_word(self, name: str, texts: Iterable[str]) -> bool:
        """Say whether a text spells it as no name is spelt, or shares a phrase: "Backup policy"."""
        asked = set(pairwise(_WORD.findall(self.text.casefold())))
        return any(
            not word.istitle() or ((name, after.casefold()) in asked and after not in STOP_WORDS)
            for text in texts
            for word, after in pairwise([*_WORD.findall(text), ""])
            if word.casefold() == name
        )

    def is_quoted_in(self, text: str) -> bool:
        """Say whether the text holds the query word for word; `ERR_4` is not in `ERR_42`."""
        return self._whole_phrase.search(text.lower()) is not None

    @cached_property
    def _whole_phrase(self) -> re.Pattern[str]:
        before = f"(?<!{_PART_OF_WORD})" if re.match(_PART_OF_WORD, self.phrase) else ""
        ends_in_word = re.match(_PART_OF_WORD, self.phrase[-1])
        after = rf"(?!{_PART_OF_WORD}|[./-]{_PART_OF_WORD})" if ends_in_word else ""
        return re.compile(before + re.escape(self.phrase) + after)


def _first_name(author_key: str) -> str:
    return author_key.partition(" ")[0]
