"""Gathers the candidates of every kind, ranks them, and turns the best into notes."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from teamlore.local.candidates.candidate import LEAST_SCORE, Candidate, finished
from teamlore.local.candidates.changelog import read_changelogs, removal_candidates
from teamlore.local.candidates.comments import add_origin, comment_candidates
from teamlore.local.candidates.commits import decision_candidates, read_history, revert_candidates
from teamlore.local.candidates.dependencies import dependency_candidates
from teamlore.local.candidates.tree import Tree
from teamlore.local.git import resolve_commit
from teamlore_core import limits
from teamlore_core.models.candidates import LEAST_CONFIDENCE
from teamlore_core.redaction import redact
from teamlore_core.text import clip

MOST_CANDIDATES = 200

_SHORTLIST = 3 * MOST_CANDIDATES
# Blaming a line takes a run of git, so only comments this high in the list are dated.
_BLAMED = 40
_MOST_CONFIDENCE = 0.95
_FILES = 10


def draw_candidates(root: Path, tip: str, since: str | None) -> list[dict[str, Any]]:
    """Return `Note` items, best first, from the tree at `tip` and the history since a date."""
    if not (commit := resolve_commit(root, tip)):
        return []
    tree = Tree(root, commit)
    entries = read_changelogs(tree)
    commits = read_history(tree, since, entries)
    drawn = [
        *dependency_candidates(tree, commits),
        *revert_candidates(tree, commits),
        *removal_candidates(tree, entries),
        *decision_candidates(tree, commits),
        *comment_candidates(tree),
    ]
    best = heapq.nsmallest(_SHORTLIST, _distinct(drawn), key=lambda each: (-each.score, each.ref))
    by_id = {each.id: each for each in commits}
    ranked = _varied(best, lambda comment: add_origin(tree, comment, by_id))
    return [_note(each, rank) for rank, each in enumerate(ranked)]


def _distinct(drawn: list[Candidate]) -> list[Candidate]:
    """Join copies of a text. A commit or an entry backs only the first kind that draws on it."""
    by_ref: dict[str, Candidate] = {}
    used_by: dict[str, str] = {}
    for each in drawn:
        is_weak = each.score < (LEAST_SCORE / 2 if each.rules else LEAST_SCORE)
        if is_weak or used_by.get(each.evidence[0]["ref"], each.kind) != each.kind:
            continue
        used_by |= {quoted["ref"]: each.kind for quoted in each.evidence}
        if (first := by_ref.setdefault(each.ref, each)) is not each:
            first.files += each.files
            first.evidence += each.evidence
    return list(by_ref.values())


def _varied(waiting: list[Candidate], date: Callable[[Candidate], None]) -> Iterator[Candidate]:
    """Take the best in turn, marking down more of one kind or file, and skipping repeats."""
    taken: Counter[str] = Counter()
    told: list[set[str]] = []
    group = {c.ref: c.files[0] if c.kind == "comment" else c.kind for c in waiting}
    while waiting and len(told) < MOST_CANDIDATES:
        best = max(waiting, key=lambda each: each.score - taken[group[each.ref]] / 4)
        if best.lines and len(told) < _BLAMED:
            date(best)  # That can only lower its score, so the others need not be dated yet.
            continue
        waiting = [each for each in waiting if each is not best]
        said = best.content if best.place else best.content.partition(": ")[2]
        words = set(re.findall(r"\w{4,}", said.lower()))
        is_repeat = any(len(words & other) > 0.5 * len(words | other) for other in told)
        if not is_repeat and best.score >= LEAST_SCORE / 2:
            told.append(words)
            taken[group[best.ref]] += 1
            yield best


def _note(candidate: Candidate, rank: int) -> dict[str, Any]:
    step = (_MOST_CONFIDENCE - LEAST_CONFIDENCE) / (MOST_CANDIDATES - 1)
    note = {
        "ref": candidate.ref,
        "content": redact(candidate.content + candidate.place),
        "when": clip(candidate.when or "", limits.WHEN_CHARS),
        "files": list(dict.fromkeys(candidate.files))[:_FILES],
        "tags": [] if candidate.kind == "revert" else ["decision"],
        "valid_from": next((each["at"] for each in candidate.evidence if "at" in each), None),
        "confidence": round(_MOST_CONFIDENCE - rank * step, 4),
        "evidence": finished(candidate.evidence),
        "rules": candidate.rules,
    }
    return {name: value for name, value in note.items() if value}
