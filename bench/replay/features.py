"""Asks each change through the product's own ranker, and keeps the features of its candidates."""

import csv
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.guidance.cases import Case
from bench.guidance.history import record_number
from bench.relevance.features import Asked
from teamlore_core.models.check import CheckRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.backend import Backend
from teamlore_engine.check.change import read_change
from teamlore_engine.check.findings import advice_on
from teamlore_engine.code.ranker import Ranked
from tests.harness import Member

# Whether a record bears on a commit that cites none, as a model labelled it.
_LABELS = Path(__file__).with_name("labels.tsv")
_COMMIT_CHARS = 10


def ask(
    backend: Backend, member: Member, group: str, diff: str, answers: tuple[str, ...], commit: str
) -> Asked:
    """A change that has no answers counts as a chore."""
    ranked = [each for each in _ranked(backend, member, diff) if "closeness" in each.features]
    refs, known = [each.record.ref or "" for each in ranked], _labels()[commit[:_COMMIT_CHARS]]
    judged = {at: known[n] for at, n in enumerate(map(record_number, refs)) if n in known}
    labels = [judged.get(at, ref in answers) for at, ref in enumerate(refs)]
    case = Case("changes" if answers else "chores", "", answers)
    return Asked(group, case, [each.features for each in ranked], labels, frozenset(judged))


def without_vectors(asked: Asked) -> Asked:
    kept = [{k: v for k, v in each.items() if k != "closeness"} for each in asked.features]
    return replace(asked, features=kept)


@cache
def _labels() -> Mapping[str, dict[int, bool]]:
    labels: dict[str, dict[int, bool]] = defaultdict(dict)
    with _LABELS.open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            labels[row["commit"]][int(row["record"])] = row["relevant"] == "1"
    return labels


def _ranked(backend: Backend, member: Member, diff: str) -> list[Ranked]:
    caller = authenticate(backend, member.token)
    space = caller.namespace(member.namespace).id
    change = read_change(CheckRequest(namespace=member.namespace, diff=diff))
    view = backend.database.view(caller.access)
    return advice_on(backend, view, space, change, backend.code_maps.of(view, space)).ranked
