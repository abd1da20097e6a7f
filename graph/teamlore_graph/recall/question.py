"""A query, read once for all the stages of recall."""

import re
from functools import cached_property
from itertools import pairwise

from teamlore_core.tokens import CJK
from teamlore_graph.entities import entity_key
from teamlore_graph.keywords import STOP_WORDS, query_terms

_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PART_OF_WORD = rf"[^\W{CJK}]"


class Question:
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

    def names(self, author_key: str) -> bool:
        """Say whether it names the author, in full or by a first name."""
        first_name = author_key.partition(" ")[0]
        return first_name in self.words and first_name not in STOP_WORDS

    def is_quoted_in(self, text: str) -> bool:
        """Say whether the text holds the query word for word; `ERR_4` is not in `ERR_42`."""
        return self._whole_phrase.search(text.lower()) is not None

    @cached_property
    def _whole_phrase(self) -> re.Pattern[str]:
        before = f"(?<!{_PART_OF_WORD})" if re.match(_PART_OF_WORD, self.phrase) else ""
        ends_in_word = re.match(_PART_OF_WORD, self.phrase[-1])
        after = rf"(?!{_PART_OF_WORD}|[./-]{_PART_OF_WORD})" if ends_in_word else ""
        return re.compile(before + re.escape(self.phrase) + after)
