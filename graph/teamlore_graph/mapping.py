"""Converts between stored properties and the models of the API and of archives.

Most fields have the same name in both. Times are dates in a model and microseconds in the store.
An archive's format is fixed, so when the store changes, the difference is made up here.
"""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

import msgspec

from teamlore_core.models import archives
from teamlore_core.models.candidates import Evidence
from teamlore_core.models.rules import CheckRule
from teamlore_core.times import to_datetime, to_micros
from teamlore_graph.records import OPEN_ENDED, Record, encoded

_Model = TypeVar("_Model", bound=msgspec.Struct)


def from_stored(shape: type[_Model], stored: Mapping[str, Any], /, **given: Any) -> _Model:
    """Build a model from the `given` fields, and the stored properties that match its others."""
    fields = {name: stored[name] for name in shape.__struct_fields__ if name in stored}
    times = _time_fields(shape).difference(given)
    dates = {name: to_datetime(fields[name]) for name in times if fields.get(name) is not None}
    return shape(**fields | dates | given)


def to_stored(part: archives.Part) -> dict[str, Any]:
    """Return an archive's record as properties, without the two fields that name its space."""
    return {
        name: to_micros(value) if isinstance(value, datetime) else value
        for name, value in msgspec.structs.asdict(part).items()
        if name not in ("namespace", "owner")
    }


def memory_to_archive(record: Record, **given: Any) -> archives.Memory:
    baselines = msgspec.json.decode(record.baselines or "{}")
    rules = msgspec.json.decode(record.rules or "[]", type=list[archives.Rule])
    evidence = msgspec.json.decode(record.evidence or "[]", type=list[archives.Evidence])
    decoded = {"baselines": baselines, "rules": rules, "evidence": evidence}
    stored = msgspec.structs.asdict(record) | decoded
    return from_stored(archives.Memory, stored, valid_to=record.valid_until, **given)


def memory_to_stored(memory: archives.Memory, space: str) -> Record:
    valid_to = to_micros(memory.valid_to) if memory.valid_to else OPEN_ENDED
    baselines = msgspec.json.encode(memory.baselines).decode() if memory.baselines else None
    rules = encoded(msgspec.convert(msgspec.to_builtins(memory.rules), list[CheckRule]))
    converted = {"space": space, "valid_to": valid_to, "baselines": baselines, "rules": rules}
    evidence = msgspec.convert(msgspec.to_builtins(memory.evidence), list[Evidence])
    converted["evidence"] = encoded(evidence)
    return msgspec.convert(to_stored(memory) | converted, Record)


@cache
def _time_fields(shape: type[msgspec.Struct]) -> set[str]:
    times = (datetime, datetime | None, archives.Time, archives.Time | None)
    return {field.name for field in msgspec.structs.fields(shape) if field.type in times}
