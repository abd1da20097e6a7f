"""A query, read once for all the stages of recall."""

import re
from functools import cached_property

from teamlore_core.tokens import CJK
from teamlore_graph.keywords import query_terms

_PART_OF_WORD = rf"[^\W{CJK}]"


class Question:
    def __init__(self, text: str) -> None:
        self.text = text
        self.terms = query_terms(text)
        self.phrase = " ".join(text.lower().split()).strip("\"'`“”") or text

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+(?:[.-]\w+)*", self.text.casefold()))

    def is_quoted_in(self, text: str) -> bool:
        """Say whether the text holds the query word for word; `ERR_4` is not in `ERR_42`."""
        return self._whole_phrase.search(text.lower()) is not None

    @cached_property
    def _whole_phrase(self) -> re.Pattern[str]:
        before = f"(?<!{_PART_OF_WORD})" if re.match(_PART_OF_WORD, self.phrase) else ""
        ends_in_word = re.match(_PART_OF_WORD, self.phrase[-1])
        after = rf"(?!{_PART_OF_WORD}|[./-]{_PART_OF_WORD})" if ends_in_word else ""
        return re.compile(before + re.escape(self.phrase) + after)
