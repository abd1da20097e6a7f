"""Times are ISO 8601 on the wire and whole microseconds since 1970 in the store."""

import time
from datetime import UTC, datetime, timedelta

from teamlore_core.errors import Invalid

SECOND = 1_000_000
DAY = 86_400 * SECOND
# The `valid_from` of a record that has no date: it has held for as long as anyone asks about.
UNDATED = 0

_MONTHS = "January February March April May June July August September October November December"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def now() -> int:
    return time.time_ns() // 1_000


def today() -> int:
    """Return the start of this day in UTC."""
    return now() // DAY * DAY


def to_micros(moment: datetime) -> int:
    """Convert a time, reading one without a zone as UTC."""
    aware = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (aware - _EPOCH) // _MICROSECOND


def to_datetime(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


def date_in_words(micros: int) -> str:
    """Spell a date as a question would, whatever the locale: `8 May 2023`."""
    date = to_datetime(micros)
    return f"{date.day} {_MONTHS.split()[date.month - 1]} {date.year}"


def parse_time(text: str, field: str, *, end_of_day: bool = False) -> int:
    """Read an ISO 8601 time. A bare date is its first moment, or its last with `end_of_day`."""
    text = text.strip().upper()
    try:
        micros = to_micros(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise Invalid(
            f"`{field}` must be an ISO 8601 date or time, such as 2026-03-01 or 2026-03-01T09:30Z."
        ) from None
    is_bare_date = len(text) <= len("2026-03-01")
    return micros + DAY - 1 if end_of_day and is_bare_date else micros
