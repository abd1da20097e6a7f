"""Decides which memories are retired by their successors.

The outcome depends only on the stated SUPERSEDES relations, never on the order they arrived in.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from teamlore_core.models.relations import Status
from teamlore_graph.records import OPEN_ENDED, Record

_LIFETIMES = ("session", "task", "persistent")


@dataclass(frozen=True)
class Claim:
    """One statement that `successor` supersedes `target`."""

    successor: str
    target: str
    partial: bool
    by_target: bool = False
    by_person: bool = False
    # Worked out from the wording of two notes, rather than stated.
    inferred: bool = False


@dataclass(frozen=True)
class Standing:
    status: Status
    valid_to: int
    successor_id: str | None


def standings(records: Mapping[str, Record], claims: Iterable[Claim]) -> dict[str, Standing]:
    """Return the status, end of validity and living successor of each record."""
    replaced_by: dict[str, list[Record]] = defaultdict(list)
    # Newest successors first, so that in a cycle the newest memory is the one left standing.
    for successor, target in sorted(
        _retiring_pairs(records, claims),
        key=lambda pair: (*_age(pair[0]), pair[1].id),
        reverse=True,
    ):
        if not _leads_to(successor, target, replaced_by):
            replaced_by[target.id].append(successor)

    result = {}
    for record in records.values():
        if successors := replaced_by.get(record.id):
            ended = max(record.valid_from, min(each.valid_from for each in successors))
            result[record.id] = Standing("superseded", ended, _last_of(record, replaced_by).id)
        else:
            result[record.id] = Standing(record.stated_status, OPEN_ENDED, None)
    return result


def _retiring_pairs(
    records: Mapping[str, Record], claims: Iterable[Claim]
) -> list[tuple[Record, Record]]:
    by_pair: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for claim in claims:
        by_pair[claim.successor, claim.target].append(claim)
    pairs = []
    for (successor_id, target_id), stated in by_pair.items():
        successor, target = records[successor_id], records[target_id]
        # A person's word settles it. Otherwise one mention of "in part" keeps the target alive.
        deciding = [claim for claim in stated if claim.by_person] or stated
        is_whole = not any(claim.partial for claim in deciding)
        said_again = target.repeated_at is not None and target.repeated_at > successor.valid_from
        if said_again and all(claim.inferred for claim in stated):
            continue
        has_held = successor.stated_status in ("current", "superseded")
        target_agrees = target.stated_status == "superseded" or any(c.by_target for c in stated)
        if is_whole and (has_held or target_agrees) and _reaches_all_readers(successor, target):
            pairs.append((successor, target))
    return pairs


def _reaches_all_readers(successor: Record, target: Record) -> bool:
    if successor.space != target.space or (
        successor.scope == "coding" and target.scope != "coding"
    ):
        return False
    if successor.lifetime != target.lifetime:
        return _LIFETIMES.index(successor.lifetime) > _LIFETIMES.index(target.lifetime)
    if successor.lifetime == "task":
        return successor.task == target.task
    return successor.audience == target.audience


def _leads_to(start: Record, goal: Record, replaced_by: Mapping[str, list[Record]]) -> bool:
    seen, waiting = set(), [start]
    while waiting:
        record = waiting.pop()
        if record.id == goal.id:
            return True
        if record.id not in seen:
            seen.add(record.id)
            waiting += replaced_by.get(record.id, ())
    return False


def _last_of(record: Record, replaced_by: Mapping[str, list[Record]]) -> Record:
    while successors := replaced_by.get(record.id):
        record = successors[0]
    return record


def _age(record: Record) -> tuple[int, str, int]:
    return record.valid_from, record.ref or "", record.recorded_at
