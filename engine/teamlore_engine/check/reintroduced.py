"""Finds `superseded` and `dead_end` matches: added lines bring back what was ruled out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from teamlore_core.diffs import FileDiff, Hunk
from teamlore_core.source_lines import code_lines, is_manifest, packages_in
from teamlore_engine.check.matches import CheckInput, Match
from teamlore_engine.check.ruled_out import RuledOut, favoured_by
from teamlore_engine.check.terms import Terms, term, terms_in, words_in
from teamlore_engine.codemap.anchors import anchors_of
from teamlore_graph.records import Record

_LINES_AROUND = 12
_LINES_PER_NAME = 200


def matches(
    given: CheckInput, ruled_out: Sequence[RuledOut], decisions: Sequence[tuple[Record, str]]
) -> list[Match]:
    """`decisions` are current ones with more of their text. They may use a name, or adopt it."""
    if not ruled_out:
        return []
    finder = _Finder(given, decisions)
    found = [
        Match(
            "dead_end" if ruled.record.is_dead_end else "superseded",
            ruled.record,
            line.path,
            f"Adds `{line.text}`",
            line.number,
            sentence=ruled.sentence,
            successor=ruled.successor,
        )
        for ruled in ruled_out
        for line in finder.new_uses(ruled)
    ]
    # A successor often names what it replaced, and the predecessor's finding cites them both.
    cited = {(each.successor.id, each.file) for each in found if each.successor}
    return [each for each in found if (each.record.id, each.file) not in cited]


@dataclass(frozen=True)
class _Line:
    """A line of the diff. `code` is its `text` without comments and prose."""

    path: str
    hunk: Hunk
    number: int
    text: str
    code: str
    terms: Terms

    @cached_property
    def packages(self) -> Terms:
        names = packages_in(self.code, self.path)
        return frozenset(term(each) for name in names for each in (name, name.partition("-")[0]))

    @cached_property
    def surroundings(self) -> Terms:
        """The words of its path, and of the lines around it."""
        near = (t for _, n, t in self.hunk.numbered() if abs(n - self.number) <= _LINES_AROUND)
        return frozenset(words_in(" ".join((self.path, self.hunk.heading, *near))))


class _LineIndex:
    """The code that a change adds or removes, by term. Lines that only moved are left out."""

    def __init__(self, files: Iterable[FileDiff], sign: str, moved: frozenset[str]) -> None:
        self._by_term: dict[str, list[_Line]] = defaultdict(list)
        for path, hunk in [(file.path, each) for file in files for each in file.hunks]:
            for number, text, code in code_lines(hunk, sign):
                if text.strip() not in moved:
                    line = _Line(path, hunk, number, text.strip(), code, terms_in(code))
                    for each in line.terms:
                        self._by_term[each].append(line)

    def having(self, terms: Terms) -> list[_Line]:
        fewest = min((self._by_term.get(each, []) for each in terms), key=len, default=[])
        return [line for line in fewest if terms <= line.terms][:_LINES_PER_NAME]


class _Finder:
    """Looks for ruled-out names in a change, whose lines it indexes once for them all."""

    def __init__(self, given: CheckInput, decisions: Sequence[tuple[Record, str]]) -> None:
        self._change, self._map, self._decisions = given.change, given.code_map, decisions
        self._added = _LineIndex(given.change.code, "+", moved=given.change.removed)

    def new_uses(self, ruled: RuledOut) -> list[_Line]:
        """Return the added lines that put the name to the use for which it was ruled out."""
        lines = self._uses(ruled, self._added)
        if not lines or self._is_adopted_again(ruled):
            return []
        # A file that loses a use as it gains one was using the name already.
        edited = {line.path for line in self._uses(ruled, self._removed)}
        # A new dependency has no purpose yet, unless the change shows one.
        is_only_declared = all(is_manifest(line.path) for line in lines)
        any_use_counts = not self._is_still_in_use(ruled) and (
            not ruled.is_scoped or (is_only_declared and not ruled.name.has_many_uses)
        )
        new = (line for line in lines if line.path not in edited)
        return [line for line in new if any_use_counts or self._is_on_topic(ruled, line)]

    def _uses(self, ruled: RuledOut, lines: _LineIndex) -> list[_Line]:
        return [line for line in lines.having(ruled.name.terms) if self._is_a_use(ruled, line)]

    def _is_a_use(self, ruled: RuledOut, line: _Line) -> bool:
        if ruled.unless and ruled.unless <= line.terms:
            return False
        if ruled.name.terms <= line.packages:
            return True
        if not ruled.name.is_common:
            return not self._is_everyday(ruled)
        # An ordinary word means something only in the very place where the attempt was made.
        return ruled.record.is_dead_end and self._is_anchored(ruled.record, line.path)

    def _is_everyday(self, ruled: RuledOut) -> bool:
        """A record that rejects "a GitHub Action" does not ban a name that other records use."""
        own = {ruled.record.id, ruled.successor and ruled.successor.id}
        others = (terms for id_, terms in self._mentioned.items() if id_ not in own)
        return ruled.record.kind == "documents" and any(ruled.name.terms <= e for e in others)

    def _is_on_topic(self, ruled: RuledOut, line: _Line) -> bool:
        records = filter(None, (ruled.record, ruled.successor))
        if any(self._is_anchored(record, line.path) for record in records):
            return True
        topic = ruled.topic - ruled.name.terms
        topic -= {word for word in topic if any(word in each for each in ruled.name.terms)}
        return not topic or not topic.isdisjoint(line.surroundings)

    def _is_anchored(self, record: Record, path: str) -> bool:
        return any(anchor.covers(path) for anchor in anchors_of(record, self._map))

    def _is_still_in_use(self, ruled: RuledOut) -> bool:
        """Say whether a decision keeps it for another purpose. Code alone may be a leftover."""
        is_favoured = any(ruled.name.terms <= favoured for _, favoured in self._favoured)
        return ruled.record.status != "current" and is_favoured

    def _is_adopted_again(self, ruled: RuledOut) -> bool:
        """Say whether a later decision speaks for it on the same topic."""
        topic = ruled.topic - ruled.name.terms
        since = (ruled.successor or ruled.record).valid_from
        return any(
            record.valid_from > since
            and ruled.name.terms <= favoured
            and 2 * len(topic & favoured) > len(topic)
            for record, favoured in self._favoured
        )

    @cached_property
    def _mentioned(self) -> dict[str, Terms]:
        return {r.id: terms_in(f"{r.content}\n{more}") for r, more in self._decisions}

    @cached_property
    def _removed(self) -> _LineIndex:
        return _LineIndex(self._change.code, "-", moved=self._change.added)

    @cached_property
    def _favoured(self) -> list[tuple[Record, Terms]]:
        return [(record, favoured_by(record)) for record, _ in self._decisions]
