"""`superseded` and `dead_end`: the added lines bring back what was ruled out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from teamlore_core.diffs import FileDiff, Hunk
from teamlore_engine.check.change import Change
from teamlore_engine.check.hits import Hit
from teamlore_engine.check.ruled_out import RuledOut, favoured_by
from teamlore_engine.check.source import code_lines, is_manifest, packages_in
from teamlore_engine.check.terms import Terms, term, terms_in, words_in
from teamlore_engine.codemap.anchors import anchors_of
from teamlore_engine.codemap.map import CodeMap
from teamlore_graph.records import Record

_LINES_AROUND = 12
_LINES_PER_THING = 200


@dataclass(frozen=True)
class _Line:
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
    def setting(self) -> Terms:
        """The words of its path, and of the lines around it."""
        near = (t for _, n, t in self.hunk.numbered() if abs(n - self.number) <= _LINES_AROUND)
        return frozenset(words_in(" ".join((self.path, self.hunk.heading, *near))))


class _Lines:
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
        return [line for line in fewest if terms <= line.terms][:_LINES_PER_THING]


class Returns:
    def __init__(self, change: Change, code_map: CodeMap, decisions: Sequence[Record]) -> None:
        self._change, self._map, self._decisions = change, code_map, decisions
        self._added = _Lines(change.code, "+", moved=change.removed)

    def hits(self, ruled_out: Iterable[RuledOut]) -> list[Hit]:
        hits = [self._hit(each, line) for each in ruled_out for line in self._uses(each)]
        # A successor repeats what it replaced, and one finding says both.
        told = {(hit.successor.id, hit.file) for hit in hits if hit.successor}
        return [hit for hit in hits if (hit.record.id, hit.file) not in told]

    def _hit(self, ruled: RuledOut, line: _Line) -> Hit:
        return Hit(
            "dead_end" if ruled.record.is_dead_end else "superseded",
            ruled.record,
            line.path,
            f"Adds `{line.text}`",
            line.number,
            said=ruled.sentence,
            successor=ruled.successor,
        )

    def _uses(self, ruled: RuledOut) -> Iterator[_Line]:
        lines = [line for line in self._added.having(ruled.thing.terms) if self._shows(ruled, line)]
        if not lines or self._is_adopted_again(ruled):
            return
        # A file that loses a use as it gains one had the thing already.
        edited = {
            line.path
            for line in self._removed.having(ruled.thing.terms)
            if self._shows(ruled, line)
        }
        is_in_use = self._is_in_use(ruled)
        # A new dependency has no purpose yet, unless the change shows one.
        is_only_declared = all(is_manifest(line.path) for line in lines)
        is_enough = not is_in_use and (
            not ruled.is_scoped or (is_only_declared and not ruled.thing.has_many_uses)
        )
        for line in lines:
            if line.path not in edited and (is_enough or self._is_on_topic(ruled, line)):
                yield line

    def _shows(self, ruled: RuledOut, line: _Line) -> bool:
        if ruled.unless and ruled.unless <= line.terms:
            return False
        if not ruled.thing.is_common or ruled.thing.terms <= line.packages:
            return True
        # An ordinary word is telling only in the very place where the attempt was made.
        return ruled.record.is_dead_end and self._is_anchored(ruled.record, line.path)

    def _is_on_topic(self, ruled: RuledOut, line: _Line) -> bool:
        holders = filter(None, (ruled.record, ruled.successor))
        if any(self._is_anchored(record, line.path) for record in holders):
            return True
        topic = ruled.topic - ruled.thing.terms
        topic -= {word for word in topic if any(word in each for each in ruled.thing.terms)}
        return not topic or not topic.isdisjoint(line.setting)

    def _is_anchored(self, record: Record, path: str) -> bool:
        return any(anchor.covers(path) for anchor in anchors_of(record, self._map))

    def _is_in_use(self, ruled: RuledOut) -> bool:
        """Say whether a decision keeps the thing for something else. Code may be a leftover."""
        terms = ruled.thing.terms
        is_favoured = any(terms <= favoured for _, favoured in self._favoured)
        return ruled.record.status != "current" and is_favoured

    def _is_adopted_again(self, ruled: RuledOut) -> bool:
        topic = ruled.topic - ruled.thing.terms
        since = (ruled.successor or ruled.record).valid_from
        return any(
            record.valid_from > since
            and ruled.thing.terms <= favoured
            and 2 * len(topic & favoured) > len(topic)
            for record, favoured in self._favoured
        )

    @cached_property
    def _removed(self) -> _Lines:
        return _Lines(self._change.code, "-", moved=self._change.added)

    @cached_property
    def _favoured(self) -> list[tuple[Record, Terms]]:
        return [(record, favoured_by(record)) for record in self._decisions]
