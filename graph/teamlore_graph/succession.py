"""Decides which memories are retired by their successors.

The outcome depends only on the stated SUPERSEDES relations, never on the order they arrived in.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from teamlore_core.models.relations import Status
from teamlore_core.times import UNDATED
from teamlore_graph.records import OPEN_ENDED, Record

_LIFETIMES = ("session", "task", "persistent")

_Successors = Mapping[str, list[Record]]


@dataclass(frozen=True)
class Claim:
    """One statement that `successor` supersedes `target`."""

    successor: str
    target: str
    partial: bool
    by_target: bool = False
    by_person: bool = False


class Validity(NamedTuple):
    """The fields of a record that its successors decide."""

    status: Status
    valid_to: int
    successor_id: str | None


def validities(
    records: Mapping[str, Record], claims: Iterable[Claim], now: int
) -> dict[str, Validity]:
    """Return the status, end of validity and latest successor of each record.

    Until a successor's date has come, it counts as proposed and its predecessor stays current.
    """
    planned = _successors(records, claims)
    in_force = {
        target: [each for each in _all_successors(target, planned) if each.valid_from <= now]
        for target in planned
    }
    waiting = {each.id for later in planned.values() for each in later if each.valid_from > now}
    result = {}
    for record in records.values():
        later = list(_all_successors(record.id, planned))
        status, successor = record.stated_status, None
        if in_force.get(record.id):
            status, successor = "superseded", _last_successor(record, in_force).id
        elif record.id in waiting and status in ("current", "superseded"):
            status = "proposed"
        elif later and status == "superseded":
            status = "current"
        result[record.id] = Validity(status, _end_of(record, later), successor)
    return result


def bridges(
    records: Mapping[str, Record], claims: Iterable[Claim], leaving: Collection[str]
) -> Iterator[tuple[Record, Record]]:
    """Yield each (successor, target) pair that is connected only through memories in `leaving`."""
    successors = _successors(records, claims)
    for target in successors.keys() - set(leaving):
        through = {key: each for key, each in successors.items() if key in leaving or key == target}
        for successor in _all_successors(target, through):
            if successor.id not in leaving and successor not in successors[target]:
                yield successor, records[target]


def _successors(records: Mapping[str, Record], claims: Iterable[Claim]) -> _Successors:
    successors: dict[str, list[Record]] = {}
    # Newest successors first, so that in a cycle the newest memory is the one left current.
    for successor, target in sorted(
        _retiring_pairs(records, claims),
        key=lambda pair: (*_age(pair[0]), pair[1].id),
        reverse=True,
    ):
        later = (successor, *_all_successors(successor.id, successors))
        if all(each is not target for each in later):
            successors.setdefault(target.id, []).append(successor)
    return successors


def _end_of(record: Record, later: list[Record]) -> int:
    """Return when the record stopped being true. Implausible dates leave that open."""
    ends = [each.valid_from for each in later if _may_follow(each, record)]
    # Without a stated status, `retired_at` is the date of a successor that has been deleted.
    is_retired = record.stated_status == "superseded"
    if record.retired_at and record.retired_at > record.valid_from:
        counts = not ends if is_retired else bool(later)
        ends += [record.retired_at] if counts else []
    return min(ends, default=OPEN_ENDED)


def _may_follow(successor: Record, record: Record) -> bool:
    # Two records that came in one commit share a time that says nothing of either.
    if successor.valid_from == record.valid_from:
        return successor.dated and successor.valid_from != UNDATED
    return successor.valid_from > record.valid_from


def _retiring_pairs(
    records: Mapping[str, Record], claims: Iterable[Claim]
) -> list[tuple[Record, Record]]:
    by_pair: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for claim in claims:
        by_pair[claim.successor, claim.target].append(claim)
    pairs = []
    for (successor_id, target_id), stated in by_pair.items():
        successor, target = records[successor_id], records[target_id]
        # A person's claim decides. Otherwise one partial claim keeps the target current.
        deciding = [claim for claim in stated if claim.by_person] or stated
        is_whole = not any(claim.partial for claim in deciding)
        has_held = successor.stated_status in ("current", "superseded")
        target_agrees = target.stated_status == "superseded" or any(c.by_target for c in stated)
        if is_whole and (has_held or target_agrees) and _reaches_all_readers(successor, target):
            pairs.append((successor, target))
    return pairs


def _reaches_all_readers(successor: Record, target: Record) -> bool:
    """A memory retires another only if everyone who sees the old one also sees the new one."""
    if successor.space != target.space or (
        successor.scope == "coding" and target.scope != "coding"
    ):
        return False
    if successor.lifetime != target.lifetime:
        return _LIFETIMES.index(successor.lifetime) > _LIFETIMES.index(target.lifetime)
    if successor.lifetime == "task":
        return successor.task == target.task
    return successor.audience == target.audience


def _all_successors(start: str, successors: _Successors) -> Iterator[Record]:
    """Yield a memory's successors, then theirs, and so on."""
    seen, queue = {start}, [start]
    for memory_id in queue:
        for each in successors.get(memory_id, ()):
            if each.id not in seen:
                seen.add(each.id)
                queue.append(each.id)
                yield each


def _last_successor(record: Record, successors: _Successors) -> Record:
    while later := successors.get(record.id):
        record = later[0]
    return record


def _age(record: Record) -> tuple[int, str, int]:
    return record.valid_from, record.ref or "", record.recorded_at
