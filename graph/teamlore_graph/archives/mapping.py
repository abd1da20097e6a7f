"""Converts between an archive's records and stored properties.

Most fields have the same name in both. Times are dates in an archive and microseconds in the store.
An archive's format is fixed, so when the store changes, the difference is made up here.
"""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

import msgspec

from teamlore_core.models import archives
from teamlore_core.times import to_datetime, to_micros
from teamlore_graph.records import OPEN_ENDED, Record

_Part = TypeVar("_Part", bound=archives.Part)


def to_archive(shape: type[_Part], stored: Mapping[str, Any], /, **given: Any) -> _Part:
    """Build a record from the `given` fields, and the stored properties that match its others."""
    fields = {
        name: to_datetime(stored[name]) if name in _time_fields(shape) else stored[name]
        for name in shape.__struct_fields__
        if stored.get(name) is not None and name not in given
    }
    return shape(**fields, **given)


def to_stored(part: archives.Part) -> dict[str, Any]:
    """Return a record's fields as properties, except the two that say which space it is in."""
    return {
        name: to_micros(value) if isinstance(value, datetime) else value
        for name, value in msgspec.structs.asdict(part).items()
        if name not in ("namespace", "owner")
    }


def memory_to_archive(record: Record, **given: Any) -> archives.Memory:
    given["valid_to"] = record.valid_until
    given["baselines"] = msgspec.json.decode(record.baselines or "{}")
    return to_archive(archives.Memory, msgspec.structs.asdict(record), **given)


def memory_to_stored(memory: archives.Memory, space: str) -> Record:
    valid_to = to_micros(memory.valid_to) if memory.valid_to else OPEN_ENDED
    baselines = msgspec.json.encode(memory.baselines).decode() if memory.baselines else None
    converted = {"space": space, "valid_to": valid_to, "baselines": baselines}
    return msgspec.convert(to_stored(memory) | converted, Record)


@cache
def _time_fields(shape: type[archives.Part]) -> set[str]:
    times = (archives.Time, archives.Time | None)
    return {field.name for field in msgspec.structs.fields(shape) if field.type in times}
