"""Judges what the hooks said by its text alone, since that is all that an agent gets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from bench.guidance.cases import Case, Namespace
from bench.stack import table
from teamlore_core.quoting import inert

# A note is known by so much of its start.
_OPENING_CHARS = 100


@dataclass(frozen=True)
class Outcome:
    """`others` counts the lines that are neither an answer nor alike one."""

    namespace: str
    case: Case
    said: list[str]
    is_given: bool
    others: int
    is_in_top_three: bool


def judge(
    space: Namespace, case: Case, digest: Sequence[str], said: list[str], recalled: Sequence[str]
) -> Outcome:
    """A note in the digest counts as given. A record there does not: that may be just its title."""
    notes = {note["ref"]: note["content"] for note in space.notes}

    def quotes(line: str, refs: Sequence[str]) -> bool:
        return any(_has_note(line, notes[r]) if r in notes else _has_record(line, r) for r in refs)

    wanted_notes = [ref for ref in case.answers if ref in notes]
    is_given = any(quotes(line, case.answers) for line in said)
    is_given |= any(quotes(line, wanted_notes) for line in digest)
    others = sum(not quotes(line, case.answers + case.alike) for line in said)
    is_in_top_three = not set(case.answers).isdisjoint(recalled[:3])
    return Outcome(space.name, case, said, is_given, others, is_in_top_three)


def report(outcomes: Sequence[Outcome]) -> str:
    """Return a row for each set, and for each namespace of a set that is asked in several."""
    sets: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        sets[outcome.case.set].append(outcome)
    rows = []
    for name, whole in sorted(sets.items()):
        rows.append(_row(name, whole))
        spaces = dict.fromkeys(each.namespace for each in whole)
        for space in spaces if len(spaces) > 1 else ():
            rows.append(_row(f"{name}: {space}", [o for o in whole if o.namespace == space]))
    headings = ("Set", "Prompts", "Given the right note", "Other notes, mean", "Most notes")
    return table((*headings, "Given nothing", "In recall's top 3"), rows)


def _row(name: str, outcomes: Sequence[Outcome]) -> list[object]:
    has_answers = bool(outcomes[0].case.answers)
    return [
        name,
        len(outcomes),
        fmean(each.is_given for each in outcomes) if has_answers else "",
        fmean(each.others for each in outcomes),
        max(len(each.said) for each in outcomes),
        fmean(not each.said for each in outcomes),
        fmean(each.is_in_top_three for each in outcomes) if has_answers else "",
    ]


def _has_note(line: str, content: str) -> bool:
    return inert(content).replace("”", '"')[:_OPENING_CHARS] in line


def _has_record(line: str, ref: str) -> bool:
    """Look after the quotation only, since one record's text may name another's file."""
    return inert(ref) in line.rpartition("” (")[2]
