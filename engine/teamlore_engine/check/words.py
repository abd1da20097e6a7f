"""What a change is about: the words of its paths and lines, for ranking and for quoting."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from teamlore_core.diffs import FileDiff
from teamlore_core.errors import Unavailable
from teamlore_core.redaction import redact_credentials
from teamlore_engine.code.ranker import ChangeText
from teamlore_engine.embedding.embedder import LocalEmbedder
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.recall.relevance import rarity_of
from teamlore_graph.keywords import MAX_QUERY_TERMS, word_terms
from teamlore_graph.store.search import Meaning

_MOST_FILES = 60
_LINES_PER_FILE = 400
_MOST_LINES = 2_000
_LINE_CHARS = 300
# How much a word counts in a path, and in a line that did not change.
_IN_PATH, _IN_CONTEXT = 3, 0.3
_GIST_CHARS = 700
_GIST_PATHS = 6
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PROSE = re.compile(r"(?: [a-z]{2,}+(?= ).*?){4}")


class ChangeWords:
    def __init__(self, files: Sequence[FileDiff]) -> None:
        self._files = files[:_MOST_FILES]
        lines = min(_LINES_PER_FILE, _MOST_LINES // max(1, len(self._files)))
        self._counts = [_counted(file, lines) for file in self._files]
        total: Counter[str] = Counter()
        for counts in self._counts:
            total.update(counts)
        weights = {term: math.log1p(count) for term, count in total.items()}
        kept = sorted(weights, key=lambda term: -weights[term] * rarity_of(term))[:MAX_QUERY_TERMS]
        self._terms = {term: weights[term] for term in kept}

    def text(self, model: EmbeddingModel) -> ChangeText | None:
        if not self._terms:
            return None
        with suppress(Unavailable):
            # Source code never goes to an embedding API, which a third party may run.
            if isinstance(model.embedder, LocalEmbedder):
                return ChangeText(
                    self._terms, Meaning(model.index, model.embed_query(self._gist()))
                )
        return ChangeText(self._terms, None)

    def overlap(self, sentence: str) -> float:
        """Say how much a sentence shares with the change, without favouring a long one."""
        terms = set(word_terms(sentence))
        shared = sum(self._terms.get(term, 0) * rarity_of(term) for term in terms)
        return shared / math.sqrt(len(terms) + 1)

    def shared(self, text: str, count: int) -> list[str]:
        """Return the text's most telling words that the change has too."""
        words = {each.lower() for each in re.findall(r"[^\W\d_]{3,}", text)}
        worth = {word: self.overlap(word) for word in sorted(words)}
        best = sorted(filter(worth.__getitem__, worth), key=lambda word: -worth[word])
        return list({tuple(word_terms(word)): word for word in best}.values())[:count]

    def closest_file(self, text: str) -> FileDiff:
        terms = set(word_terms(text))
        shared = [sum(math.log1p(each[t]) * rarity_of(t) for t in terms) for each in self._counts]
        return self._files[shared.index(max(shared))]

    def _gist(self) -> str:
        """Return the paths in words, and the added comments or else the added code."""
        paths = " ".join(file.path for file in self._files[:_GIST_PATHS])
        names = dict.fromkeys(part.lower() for part in _NAME_PART.findall(paths))
        tests_last = sorted(self._files, key=lambda file: "test" in file.path)
        lines = (line[:_LINE_CHARS] for file in tests_last for line in file.signed("+"))
        added = [line.strip() for line in islice(lines, _MOST_LINES)]
        told = [line for line in added if _PROSE.search(line)] or added
        words = " ".join(re.sub(r"^\W+", "", line) for line in told)
        return redact_credentials(f"{' '.join(names)}\n{words}"[:_GIST_CHARS])


def _counted(file: FileDiff, most_lines: int) -> Counter[str]:
    lines = list(islice((line for hunk in file.hunks for line in hunk.lines), most_lines))
    counts: Counter[str] = Counter()
    for weight, texts in (
        (1, (line for line in lines if line[0] != " ")),
        (_IN_CONTEXT, (line for line in lines if line[0] == " ")),
        (_IN_PATH, [file.path]),
    ):
        counts.update({term: weight * count for term, count in _terms(texts).items()})
    return counts


def _terms(texts: Iterable[str]) -> Counter[str]:
    return Counter(word_terms("\n".join(text[:_LINE_CHARS] for text in texts)))
