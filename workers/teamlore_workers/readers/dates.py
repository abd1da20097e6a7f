"""Dates as people write them in documents."""

import re
from datetime import UTC, datetime

from dateutil import parser

from teamlore_core.errors import Invalid

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR_FIRST = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)|(\d\d)(\d\d))(?!\d)"
)
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_IN_WORDS = re.compile(
    rf"\b(?:{_DAY}(?: of)?[ .-]*{_MONTH}[ ,-]*(?:\d{{4}}|\d\d)|{_MONTH} (?:{_DAY},? )?\d{{4}}"
    rf"|\d{{4}}[ -]{_MONTH}[ -]{_DAY})\b",
    re.IGNORECASE,
)


def find_date(text: str) -> datetime | None:
    """Return the first date in the text. Raise Invalid for one that can be read two ways."""
    text = " ".join(text.split())
    try:
        if match := _YEAR_FIRST.search(text):
            year, month, day = (int(part) for part in match.groups() if part)
            return datetime(year, month, day, tzinfo=UTC)
        if match := _IN_WORDS.search(text):
            return parser.parse(match[0], default=datetime(2000, 1, 1, tzinfo=UTC))
        if match := _YEAR_LAST.search(text):
            return _day_and_month(match)
    except (ValueError, OverflowError):
        pass
    return None


def _day_and_month(match: re.Match[str]) -> datetime:
    first, second = int(match[1]), int(match[3])
    day_first = match[2] == "." or first > 12  # Dots are only ever written day first.
    if not day_first and second <= 12 and first != second:
        raise Invalid(f"the date {match[0]} could be day or month first; write it as YYYY-MM-DD")
    year = int(match[4]) + (2000 if len(match[4]) == 2 else 0)
    day, month = (first, second) if day_first else (second, first)
    return datetime(year, month, day, tzinfo=UTC)
