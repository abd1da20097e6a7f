"""What a person has set on an imported memory, which outlasts the next import."""

from collections.abc import Iterable

from msgspec.structs import replace

from teamlore_graph.records import OVERRIDABLE, Record


def with_overridden(record: Record, fields: Iterable[str]) -> Record:
    """Note that a person has set these fields. Only an item with a ref is ever imported again."""
    names = {*record.overridden, *fields} & OVERRIDABLE.keys() if record.ref else set()
    return replace(record, overridden=sorted(names))


def overridden_as(stored: Record, new: Record) -> Record:
    """Give a new version the stored one's overrides, but for those that it sets itself.

    An override ends once the source says the same, so that the source counts again.
    """
    kept = {
        name: values
        for name in stored.overridden
        if name not in new.overridden
        if (values := _values(stored, name)) != _values(new, name)
    }
    fields = {field: value for values in kept.values() for field, value in values.items()}
    return with_overridden(replace(new, **fields), kept)


def _values(record: Record, name: str) -> dict[str, object]:
    return {field: getattr(record, field) for field in OVERRIDABLE[name]}
