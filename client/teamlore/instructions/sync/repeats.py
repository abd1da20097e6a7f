"""Finds the lines that a reader has had already, where leaving them out changes no meaning."""

import re
from collections import defaultdict

from teamlore.instructions.sync.markdown import Piece
from teamlore_core.models.memories import Memory

_OF_A_LIST = re.compile(r"^\s|^\d+[.)]\s|[:：][*_]*$")


class Said:
    """The keys of what has been said. Under a title, or of some files, it holds only there."""

    def __init__(self, known: set[str]) -> None:
        self.plainly = set(known)
        self._within: dict[tuple[str | None, ...], set[str]] = defaultdict(set)

    def without_repeats(self, memory: Memory, whole: list[Piece]) -> list[Piece]:
        """Fences, headings and a list stay if anything else does."""
        there = self._of_subject(memory)

        def is_said(key: str) -> bool:
            return key in self.plainly or key in there

        # The user's own text is known line by line.
        for keys in (_statements(whole), {piece.key for piece in whole} - {""}):
            if keys and all(map(is_said, keys)):
                return []
        start = _start_of_list(whole)
        fresh = [piece for piece in whole[:start] if piece.is_fence or not is_said(piece.key)]
        fresh += whole[start:]
        while fresh and not fresh[0].text:
            del fresh[0]
        return fresh

    def add(self, memory: Memory, written: list[Piece]) -> None:
        self._of_subject(memory).update(_statements(written))

    def _of_subject(self, memory: Memory) -> set[str]:
        files = [each for each in memory.files if each not in memory.content]
        return self._within[memory.title, *files] if memory.title or files else self.plainly


def _statements(whole: list[Piece]) -> set[str]:
    """Return the key of each line before a list, and one for all that follows."""
    start = _start_of_list(whole)
    listed = "\n".join(piece.key for piece in whole[start:] if piece.key)
    return {listed, *(piece.key for piece in whole[:start])} - {""}


def _start_of_list(whole: list[Piece]) -> int:
    """A step, a nested line or an item under "Never do these:" means something only in place."""
    for at, piece in enumerate(whole):
        if not piece.is_fence and _OF_A_LIST.search(piece.text):
            return max(at - 1, 0) if piece.text[0].isspace() else at
    return len(whole)
