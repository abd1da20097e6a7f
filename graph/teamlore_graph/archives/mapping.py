"""Between an archive's memory and the store's. When the store changes, this is what follows."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import msgspec

from teamlore_core.models import archives
from teamlore_core.times import to_datetime, to_micros
from teamlore_graph.records import OPEN_ENDED, Record

_ALIKE = """id kind title content tags own_tags recognised_as captured in_review confidence
    rejected_options scope lifetime task session worktree status stated_status successor_id
    from_side_branch files own_files touched symbols stale author saved_by source thread ref
    sequence dated repeats job_id created_by_job digest fingerprint sent_fingerprint
    saved_singly authors status_as_written overridden reader_version imported_content""".split()  # noqa: SIM905
_TIMES = """valid_from retired_at recorded_at updated_at submitted_at ended_at
    repeated_at""".split()  # noqa: SIM905


def archived(record: Record, **more: Any) -> archives.Memory:
    stored = msgspec.structs.asdict(record)
    return archives.Memory(
        **{name: stored[name] for name in _ALIKE},
        **dates(stored, _TIMES),
        valid_to=None if record.valid_to == OPEN_ENDED else to_datetime(record.valid_to),
        baselines=msgspec.json.decode(record.baselines or "{}"),
        **more,
    )


def stored(memory: archives.Memory, space: str) -> Record:
    return Record(
        **{name: getattr(memory, name) for name in _ALIKE},
        **micros(memory, _TIMES),
        space=space,
        valid_to=to_micros(memory.valid_to) if memory.valid_to else OPEN_ENDED,
        baselines=msgspec.json.encode(memory.baselines).decode() if memory.baselines else None,
    )


def dates(properties: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Return those stored times as an archive has them."""
    times = {name: properties.get(name) for name in names}
    return {name: None if at is None else to_datetime(at) for name, at in times.items()}


def micros(part: archives.Part, names: Iterable[str]) -> dict[str, Any]:
    """Return those times of an archive as the store has them."""
    times: dict[str, datetime | None] = {name: getattr(part, name) for name in names}
    return {name: at and to_micros(at) for name, at in times.items()}
