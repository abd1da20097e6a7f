"""Scores the check on replayed changes, beside BM25 over the records."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from bench.replay.history import Change, Stretch
from bench.stack import table
from teamlore.cli.check.diffs import check_diff
from teamlore_core.models.check import Finding
from teamlore_graph.keywords import index_terms
from tests.harness import Member

_TOP = 3
_JUDGED = 50
_JUDGED_CHARS = 6_000


@dataclass(frozen=True)
class Outcome:
    """`advice` is on the change's code alone, and `blocks` on the whole commit."""

    change: Change
    advice: list[Finding]
    blocks: list[Finding]
    by_words: list[str]
    # What an agent is given for the commit's subject as a prompt.
    for_prompt: list[str]


class Bm25:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._counts = {ref: Counter(index_terms(text)) for ref, text in texts.items()}
        self._holders = Counter(term for counts in self._counts.values() for term in counts)
        self._mean = fmean(counts.total() for counts in self._counts.values())

    def best(self, query: str) -> list[str]:
        asked = Counter(index_terms(query))
        return sorted(self._counts, key=lambda ref: -self._score(asked, self._counts[ref]))[:_TOP]

    def _score(self, asked: Counter[str], held: Counter[str]) -> float:
        damping, total = 1.2 * (0.25 + 0.75 * held.total() / self._mean), len(self._counts)
        return sum(
            math.log1p(asked[term])
            * math.log1p((total - self._holders[term] + 0.5) / (self._holders[term] + 0.5))
            * held[term]
            / (held[term] + damping)
            for term in asked.keys() & held.keys()
        )


def outcomes(member: Member, stretches: Iterable[Stretch]) -> Iterator[Outcome]:
    for stretch in stretches:
        baseline = Bm25(stretch.records)
        for change in stretch.changes:
            found = check_diff(member, member.namespace, change.code).findings
            blocks = check_diff(member, member.namespace, change.diff, blocking_only=True).findings
            advice = [each for each in found if not each.blocking]
            by_words = baseline.best(change.code) if change.answers else []
            given = _for_prompt(member, change.subject) if change.answers else []
            yield Outcome(change, advice, [b for b in blocks if b.blocking], by_words, given)


def _for_prompt(member: Member, prompt: str) -> list[str]:
    ids = member.context(member.namespace, query=prompt, budget=700).memory_ids
    return [member.memory(each).ref for each in ids]


def report(by_repository: Mapping[str, Sequence[Outcome]]) -> str:
    whole = [each for found in by_repository.values() for each in found]
    rows = [_row(name, found) for name, found in (*by_repository.items(), ("all", whole))]
    headings = ("Repository", "Citing", "Cited record found", "By BM25", "Citing nothing", "Silent")
    blocks = (
        f"- {each.change.commit[:10]} {each.change.subject}: {block.file}: {block.evidence}\n"
        for each in whole
        for block in each.blocks
    )
    more = ("Findings, mean", "Most", "Commits", "Blocked", "By its subject")
    return f"{table((*headings, *more), rows)}\n{''.join(blocks)}"


def to_judge(found: Sequence[Outcome]) -> str:
    """Return a sample of the findings on commits that cite nothing, for someone to label."""
    pairs = [(o.change, each) for o in found if o.change.answers == () for each in o.advice]
    return "\n".join(
        f"## {number}. {change.subject}\n\nMemory: {finding.memory.title}\n\n"
        f"{finding.memory.content}\n\n"
        f"Finding: {finding.kind} {finding.file}: {finding.evidence}\n\n"
        f"Commit {change.commit}:\n\n````diff\n{change.code[:_JUDGED_CHARS]}\n````\n"
        for number, (change, finding) in enumerate(
            random.Random(0).sample(pairs, min(_JUDGED, len(pairs))), start=1
        )
    )


def _row(name: str, found: Sequence[Outcome]) -> list[object]:
    citing = [each for each in found if each.change.answers]
    others = [each for each in found if each.change.answers == ()]
    counts = [len(each.advice) for each in (*citing, *others)]

    def has_answer(outcome: Outcome, refs: Iterable[str | None]) -> bool:
        return any(ref in (outcome.change.answers or ()) for ref in refs)

    return [
        name,
        len(citing),
        fmean(has_answer(each, (f.memory.ref for f in each.advice)) for each in citing),
        fmean(has_answer(each, each.by_words) for each in citing),
        len(others),
        fmean(not each.advice for each in others),
        fmean(counts),
        max(counts),
        len(found),
        sum(bool(each.blocks) for each in found),
        fmean(has_answer(each, each.for_prompt) for each in citing),
    ]
