"""Judges whether a later note replaces an earlier one, or only clashes with it.

Hiding a true memory is the worst error. So a note is superseded only by an outright report of a
change to exactly its subject. Anything less certain is left as CONTRADICTS, for a person.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from teamlore_core.sentences import split_sentences
from teamlore_graph.keywords import query_terms, stem
from teamlore_workers.extract.statements import Statement, Words, kind_of_value, read_statement

Clash = Literal["SUPERSEDES", "CONTRADICTS"]

_SENTENCES = 6


@dataclass(frozen=True)
class Verdict:
    type: Clash
    sentence: str


def judge(earlier: str, later: str) -> Verdict | None:
    before = split_sentences(earlier)
    verdicts = [
        Verdict(clash, sentence)
        for sentence, new in _statements(split_sentences(later))
        for _, old in _statements(before)
        if (clash := _compare(old, new))
    ]
    if not verdicts:
        return None
    verdict = max(verdicts, key=lambda each: each.type == "SUPERSEDES")
    # A longer note says more than the sentence that changed, and a longer report may take it back.
    is_clear = len(before) == 1 and all(map(read_statement, split_sentences(later)))
    return verdict if is_clear else Verdict("CONTRADICTS", verdict.sentence)


def replaced_things(text: str) -> list[str]:
    """Return the search terms of the sentences that say that something has ended."""
    reports = (s for s, said in _statements(split_sentences(text)) if said.old or said.ended)
    return query_terms(" ".join(reports))


def _statements(sentences: list[str]) -> Iterator[tuple[str, Statement]]:
    for sentence in sentences[:_SENTENCES]:
        if statement := read_statement(sentence):
            yield sentence, statement


def _compare(earlier: Statement, later: Statement) -> Clash | None:
    if earlier.is_past or later.is_past or not (earlier.words and later.words):
        return None
    if later.ended:
        clash = _ending(earlier, later)
    elif later.old:
        clash = _replacement(earlier, later)
    elif earlier.negated != later.negated:
        is_opposite = earlier.order == later.order
        clash = ("SUPERSEDES" if later.is_change else "CONTRADICTS") if is_opposite else None
    else:
        clash = None if earlier.negated else _other_value(earlier, later)
    return "CONTRADICTS" if clash and later.is_partial else clash


def _ending(earlier: Statement, later: Statement) -> Clash | None:
    """`later` is of the form "X no longer uses Y"."""
    if earlier.negated or not later.words <= earlier.words:
        return None
    if earlier.order == later.ended:
        return "SUPERSEDES"
    # With its words in another order, it may be about the other direction.
    has_value = any(map(kind_of_value, later.words))
    if earlier.words == later.words:
        return "CONTRADICTS" if has_value else None
    return "CONTRADICTS" if has_value or len(later.words) > 1 else None


def _replacement(earlier: Statement, later: Statement) -> Clash | None:
    """`later` is of the form "X moved from A to B"."""
    old = later.old - later.words or later.old
    if earlier.negated or not old <= earlier.words:
        return None
    values = later.new or _values(later.words - earlier.words)
    if values and values <= earlier.words:
        return None  # It holds the new value already.
    jobs = {stem(word) for each in old for word in (kind_of_value(each) or "").split()}
    before = earlier.words - later.old - later.new - jobs
    after = later.words - later.old - values - jobs
    if before == after:
        return "SUPERSEDES" if before or jobs - {"number"} else None
    # One of the two is about more than the other, so a part of the earlier may still hold.
    is_nested = (before and before < after) or (after < before and (after or jobs - {"number"}))
    return "CONTRADICTS" if is_nested else None


def _other_value(earlier: Statement, later: Statement) -> Clash | None:
    """The two differ in a value, and `later` does not name the one that it replaces."""
    gone, come = earlier.words - later.words, later.words - earlier.words
    topic = earlier.words & later.words
    if not (gone and come and topic):
        return None
    kinds = {kind_of_value(word) for word in gone}
    if None not in kinds and kinds == {kind_of_value(word) for word in come}:
        # What comes first is the subject, as in "v1 returns" and "v2 returns", not a value.
        if _is_subject(earlier, gone) or _is_subject(later, come):
            return None
        # A thing has one size or time, but may well use two data stores.
        is_single = kinds <= {"number", "weekday"} and len(gone) == 1
        return "SUPERSEDES" if later.is_change and is_single else "CONTRADICTS"
    same_start = earlier.order[0] == later.order[0] and not _is_subject(earlier, gone)
    differs_late = earlier.order[:2] == later.order[:2] or len(topic) == 1 or bool(later.new)
    has_other_jobs = any(map(kind_of_value, gone)) and any(map(kind_of_value, come))
    is_small = len(gone) <= 2 and len(come) <= 2
    if later.is_change and same_start and differs_late and is_small and not has_other_jobs:
        return "CONTRADICTS"
    return None


def _values(words: Words) -> Words:
    return frozenset(word for word in words if kind_of_value(word))


def _is_subject(statement: Statement, words: Words) -> bool:
    """Say whether one of the words comes before all that the sentence goes on to say."""
    first = min(statement.order.index(word) for word in words)
    said_after = [word for word in statement.order[first:] if word not in words]
    return first == 0 or len(said_after) > 1
