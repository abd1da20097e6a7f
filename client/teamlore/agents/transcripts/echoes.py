"""Whose words are these? An agent repeats what it was told, by Teamlore and by its user."""

import re
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from teamlore.agents.transcripts.events import Prompt
from teamlore_core.sentences import split_sentences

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


class Heard:
    """Sentences, kept so that one is known again when it is reworded."""

    def __init__(self) -> None:
        self._gists: deque[frozenset[str]] = deque(maxlen=_SENTENCES_KEPT)

    def add(self, text: str) -> None:
        for line in text.split("\n"):
            note = quoted[1] if (quoted := _QUOTED.search(line)) and line[:3] == "- “" else line
            self._gists.extend(filter(None, map(_gist, split_sentences(note))))

    def remove(self, sentence: str) -> None:
        with suppress(ValueError):
            self._gists.remove(_gist(sentence))

    def has(self, sentence: str) -> bool:
        gist = _gist(sentence)
        return any(_is_rewording(gist, heard) for heard in self._gists)


class Recalled:
    """What the team's memory and its instruction files have told the agent."""

    def __init__(self) -> None:
        self._notes, self._instructions = Heard(), Heard()
        self._texts: set[str] = set()

    def add_notes(self, text: str) -> None:
        if (words := _bare(text)) not in self._texts:
            self._texts.add(words)
            self._notes.add(text.replace("\\n", "\n"))

    def add_instructions(self, text: str) -> None:
        self._instructions.add(text)

    def has_said(self, sentence: str) -> bool:
        return self._notes.has(sentence) or self._instructions.has(sentence)

    def has_note(self, content: str) -> bool:
        """Its start is enough, since a note may have been cut to fit a budget."""
        start = _bare(content)[:_RECOGNISABLE_CHARS]
        return any(start in text for text in self._texts)


class UsersWords:
    def __init__(self) -> None:
        self.sentences = Heard()
        self._triples: set[int] = set()
        self._private: set[str] = set()

    def add(self, prompt: Prompt) -> None:
        self._private |= prompt.private_words
        if not prompt.in_subagent:
            self.sentences.add(prompt.text)
            self._triples.update(_triples(prompt.text))

    def are_quoted_in(self, text: str, *, words: int) -> bool:
        """Whether the text has so many words in a row, three at least, as a prompt had."""
        marks = "".join("x" if each in self._triples else " " for each in _triples(text))
        return "x" * (words - 2) in marks

    def are_betrayed_by(self, text: str) -> bool:
        return not self._private.isdisjoint(_WORD.findall(text.lower()))


def stems(text: str) -> list[str]:
    words = _WORD.findall(text.lower())
    return [word.removesuffix("s")[:_STEM] for word in words if not _FILLER.fullmatch(word)]


def _is_rewording(gist: frozenset[str], heard: frozenset[str]) -> bool:
    """Half of its words were heard, and in a short sentence more."""
    fewest = max(2, min(_FEWEST_SHARED, len(gist), len(heard)))
    return gist == heard or len(gist & heard) >= max(fewest, len(gist) / 2)


def _gist(sentence: str) -> frozenset[str]:
    return frozenset(stems(sentence))


def _bare(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def _triples(text: str) -> Iterable[int]:
    words = [word.strip(".,:;!?`'\"“”()") for word in text.lower().split()]
    return map(hash, zip(words, words[1:], words[2:], strict=False))
