"""Asks each change through the product's own ranker, and keeps the features of its candidates."""

from collections.abc import Iterable, Iterator

from bench.guidance.cases import Case
from bench.relevance.features import Asked
from teamlore_core.models.check import CheckRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.backend import Backend
from teamlore_engine.check.change import read_change
from teamlore_engine.check.findings import advice_on
from teamlore_engine.code.ranker import Ranked
from tests.harness import Member


def asked_of(
    backend: Backend, member: Member, group: str, diffs: Iterable[tuple[str, tuple[str, ...]]]
) -> Iterator[Asked]:
    """Take each diff with its answers. One that has none counts as a chore."""
    for diff, answers in diffs:
        ranked = [each for each in _ranked(backend, member, diff) if "closeness" in each.features]
        case = Case("changes" if answers else "chores", "", answers)
        labels = [each.record.ref in answers for each in ranked]
        yield Asked(group, case, [each.features for each in ranked], labels)


def without_vectors(asked: Asked) -> Asked:
    kept = [{k: v for k, v in each.items() if k != "closeness"} for each in asked.features]
    return Asked(asked.group, asked.case, kept, asked.labels)


def _ranked(backend: Backend, member: Member, diff: str) -> list[Ranked]:
    caller = authenticate(backend, member.token)
    space = caller.namespace(member.namespace).id
    change = read_change(CheckRequest(namespace=member.namespace, diff=diff))
    with backend.database.view(caller.access) as view:
        return advice_on(backend, view, space, change, backend.code_maps.of(view, space)).ranked
