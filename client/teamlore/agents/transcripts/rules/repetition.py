"""Recognises text that an agent only repeats: from a recalled note, or from the user's prompt."""

import re
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from teamlore.agents.transcripts.events import Prompt
from teamlore_core.text import split_sentences

_WORD = re.compile(r"\w+")
_FILLER = re.compile(
    r"an?|and|are|a[st]|be|because|but|by|chose|decided|decision|for|from|has|have|i[nst]?|instead"
    r"|ll|not|noted|o[fnr]|our|rather|s|since|so|than|that|the|this|to|use[ds]?|using|ve|was|we"
    r"|went|were|will|with"
)
_QUOTED = re.compile(r"“(.*)”")
_STEM = 5
_FEWEST_SHARED = 3
_RECOGNISABLE_CHARS = 120
_SENTENCES_KEPT = 5_000


class SentenceIndex:
    """Keeps sentences as sets of word stems, so that a reworded one is recognised."""

    def __init__(self) -> None:
        self._sentences: deque[frozenset[str]] = deque(maxlen=_SENTENCES_KEPT)

    def add(self, text: str) -> None:
        for line in text.split("\n"):
            note = quoted[1] if (quoted := _QUOTED.search(line)) and line[:3] == "- “" else line
            self._sentences.extend(filter(None, map(_stem_set, split_sentences(note))))

    def remove(self, sentence: str) -> None:
        with suppress(ValueError):
            self._sentences.remove(_stem_set(sentence))

    def has(self, sentence: str) -> bool:
        new = _stem_set(sentence)
        return any(_is_rewording(new, known) for known in self._sentences)


class RecalledText:
    """What the team's memory and its instruction files have told the agent."""

    def __init__(self) -> None:
        self._notes, self.instructions = SentenceIndex(), SentenceIndex()
        self._texts: set[str] = set()

    def add_notes(self, text: str) -> None:
        if (words := _words_only(text)) not in self._texts:
            self._texts.add(words)
            self._notes.add(text.replace("\\n", "\n"))

    def has_said(self, sentence: str) -> bool:
        return self._notes.has(sentence) or self.instructions.has(sentence)

    def has_note(self, content: str) -> bool:
        """A note's start is enough, since a note may have been cut to fit a budget."""
        start = _words_only(content)[:_RECOGNISABLE_CHARS]
        return any(start in text for text in self._texts)


class UserText:
    """What the user has typed."""

    def __init__(self) -> None:
        self.sentences = SentenceIndex()
        self._triples: set[int] = set()
        self._private: set[str] = set()

    def add(self, prompt: Prompt) -> None:
        self._private |= prompt.private_words
        if not prompt.in_subagent:
            self.sentences.add(prompt.text)
            self._triples.update(_triples(prompt.text))

    def is_quoted_in(self, text: str, *, words: int) -> bool:
        """Whether the text has so many words in a row, three at least, as a prompt had."""
        marks = "".join("x" if each in self._triples else " " for each in _triples(text))
        return "x" * (words - 2) in marks

    def has_private_word(self, text: str) -> bool:
        return not self._private.isdisjoint(_WORD.findall(text.lower()))


def stems(text: str) -> list[str]:
    words = _WORD.findall(text.lower())
    return [word.removesuffix("s")[:_STEM] for word in words if not _FILLER.fullmatch(word)]


def _is_rewording(new: frozenset[str], known: frozenset[str]) -> bool:
    """Say whether half of the stems are shared. A short sentence needs more."""
    fewest = max(2, min(_FEWEST_SHARED, len(new), len(known)))
    return new == known or len(new & known) >= max(fewest, len(new) / 2)


def _stem_set(sentence: str) -> frozenset[str]:
    return frozenset(stems(sentence))


def _words_only(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def _triples(text: str) -> Iterable[int]:
    words = [word.strip(".,:;!?`'\"“”()") for word in text.lower().split()]
    return map(hash, zip(words, words[1:], words[2:], strict=False))
