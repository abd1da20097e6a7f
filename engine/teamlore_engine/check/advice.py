"""Advisory findings: the guidance that most likely bears on a change, and why it was chosen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from teamlore_core.citations import citations_in
from teamlore_core.source_lines import is_generated, is_prose
from teamlore_engine.check import reintroduced, stale
from teamlore_engine.check.matches import CheckInput, Match
from teamlore_engine.check.ruled_out import ruled_out_by
from teamlore_engine.check.touched import touched_anchors
from teamlore_engine.check.words import ChangeWords
from teamlore_engine.code import links, ranker
from teamlore_engine.code.links import Link
from teamlore_engine.code.ranker import Ranked
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.memories.read import last_successors
from teamlore_engine.text.summaries import statements_in
from teamlore_graph.database import View
from teamlore_graph.selection import Selection

_LIKELY = 0.5
# Only so many files' histories and comments are read.
_LEARNT_FILES = 100
_REASONS = 2
_SHARED_WORDS = 3
# What a record decides is worth more than its background.
_DECIDED_FACTOR = 1.5


class Advice:
    """`ranked` has every candidate, best first. Iterating gives the matches of the likely ones."""

    def __init__(
        self, view: View, selection: Selection, model: EmbeddingModel, given: CheckInput
    ) -> None:
        self._given, self._words = given, ChangeWords(given.change.code)
        self._text = self._words.text(model)
        ranked = ranker.rank(view, selection, self._links(view, selection), self._text)
        self._objections: dict[str, list[Match]] = defaultdict(list)
        for match in self._objecting(view, ranked):
            self._objections[match.record.id].append(match)
        for each in ranked:
            each.features["objection"] = float(each.record.id in self._objections)
        self.ranked = ranker.best_first(filter(self._may_speak, ranked))

    def __iter__(self) -> Iterator[list[Match]]:
        told: set[str] = set()
        for each in filter(self._is_likely, self.ranked):
            matches = self._objections.get(each.record.id) or self._governed(each)
            # A finding on what was replaced cites its successor too.
            cited = {each.record.id, *(m.successor.id for m in matches if m.successor)}
            if matches[0].kind != "governed" or each.record.id not in told:
                yield [replace(m, score=each.score) for m in matches if m.kind == matches[0].kind]
            told |= cited

    def _links(self, view: View, selection: Selection) -> Iterator[Link]:
        given = self._given
        yield from links.from_anchors(list(touched_anchors(given)), given.code_map)
        code = (f for f in given.change.files if not (is_prose(f.path) or is_generated(f.path)))
        files = {file.old or file.path: file for file in list(code)[:_LEARNT_FILES]}
        yield from links.from_commits(view, selection, files)
        mapped = given.code_map.files
        anywhere = {path: mapped[path].citations for path in files if path in mapped}
        yield from links.from_comments(view, selection, anywhere)
        # A comment beside the change is about it. One that the author adds tells them nothing.
        read = (file for file in given.change.code if file.old in files)
        beside = {file.old or "": citations_in(file.shown("-")) for file in read}
        yield from links.from_comments(view, selection, beside, beside=True)

    def _objecting(self, view: View, ranked: Sequence[Ranked]) -> Iterator[Match]:
        """Read the candidates' wording for what the change brings back, or takes away."""
        matched = [each for each in ranked if each.passages]
        successors = last_successors(view, (each.record for each in matched))
        ruled_out = [
            name
            for each in matched
            for name in ruled_out_by(
                each.record, successors.get(each.record.id), "\n\n".join(each.passages)
            )
        ]
        current = (each for each in ranked if each.record.status == "current")
        decisions = [(e.record, "\n".join(e.passages)) for e in current if e.record.is_decision]
        yield from reintroduced.matches(self._given, ruled_out, decisions)
        yield from stale.matches(self._given)

    def _may_speak(self, candidate: Ranked) -> bool:
        is_live = candidate.record.status in ("current", "proposed")
        return is_live or candidate.record.id in self._objections

    def _is_likely(self, candidate: Ranked) -> bool:
        if self._text is None:
            is_likely = candidate.is_likely_linked and candidate.record.is_decision
            return is_likely or candidate.is_certain or candidate.record.id in self._objections
        return candidate.is_certain or candidate.score >= _LIKELY

    def _governed(self, candidate: Ranked) -> list[Match]:
        record, found = candidate.record, candidate.links
        sentence = self._sentence(candidate)
        by_basis = {link.basis: link.reason for link in reversed(found)}
        reasons = [by_basis[basis] for basis in dict.fromkeys(link.basis for link in found)]
        about = f"{record.label} {sentence}"
        if not candidate.is_likely_linked and (words := self._words.shared(about, _SHARED_WORDS)):
            reasons.insert(0, f"It shares the words {', '.join(words)} with the change")
        summary = ". ".join(reasons[:_REASONS]) or "It is close in meaning to the change"
        by_path = self._given.change.by_path
        places = [(by_path[link.path], link.line) for link in found]
        if self._text and not candidate.is_likely_linked:
            places = [(self._words.closest_file(about), None)]
        match = partial(Match, "governed", record, summary=summary, sentence=sentence)
        return [match(file.path, line=line or file.first_change) for file, line in places]

    def _sentence(self, candidate: Ranked) -> str:
        """Return the sentence that names the code, or else the one closest to the change."""
        decided = statements_in(candidate.record.content)
        others = [each for passage in candidate.passages for each in statements_in(passage)]
        keywords = {link.keyword for link in candidate.links[:1] if link.keyword}

        def worth(sentence: str) -> tuple[bool, float]:
            factor = _DECIDED_FACTOR if sentence in decided else 1
            names_the_code = any(each in sentence for each in keywords)
            return names_the_code, factor * self._words.overlap(sentence)

        return max([*decided, *others], key=worth, default=candidate.record.content)
