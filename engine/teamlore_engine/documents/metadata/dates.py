"""Reads dates as people write them. One that could be day or month first is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from teamlore_core.errors import Invalid

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_YEAR_FIRST = re.compile(
    rf"(?<!\d)({_YEAR})(?:[-‑–/. 年년] ?(\d\d?)[-‑–/. 月월] ?(\d\d?)|(\d\d)(\d\d))(?!\d)"
)
_IN_WORDS = re.compile(
    rf"\b(?:{_DAY}(?: of)?[ .-]*{_MONTH}[ ,-]*{_YEAR}|{_YEAR}[ -]{_MONTH}[ -]{_DAY}"
    rf"|{_MONTH},? (?:{_DAY}(?:, ?| ))?{_YEAR})\b",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?({_YEAR})(?!\d)")
# The "17-" of "July 17-31, 2026", which must go for the rest to be a date.
_START_OF_RANGE = re.compile(rf"(?<=[a-z.] ){_DAY} ?(?:[-–—/&]|to|and) ?(?={_DAY},? {_YEAR})")
# Two digits are a year only if the date is all that there is: they may be a day or a version.
_SHORT_YEAR = re.compile(
    rf"(?:\d\d?([-/.])\d\d?\1|{_DAY}[ -]{_MONTH}[ -])(?P<year>\d\d)", re.IGNORECASE
)
_YEAR_AND_MONTH = re.compile(rf"({_YEAR})[-/](0[1-9]|1[0-2])")
_FIRST_OF_THE_MONTH = datetime(2000, 1, 1, tzinfo=UTC)

# A date, to build into other patterns.
DATE = (
    rf"(?:{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|(?:{_DAY}[ -])?{_MONTH}[ -](?:{_DAY},? )?{_YEAR})"
)


def read_date(text: str) -> datetime:
    """Return the date that a field holds, or raise Invalid. Of a range, return one end."""
    spelt = text = " ".join(text[:200].split())
    if short := _SHORT_YEAR.fullmatch(text):
        spelt = f"{text[:-2]}{parser.parserinfo().convertyear(int(short['year']))}"
    elif _YEAR_AND_MONTH.fullmatch(text):
        spelt = f"{text}-01"
    if date := _first_date(spelt):
        return date
    raise Invalid(f'the date "{text[:40]}" is not understood; write it as YYYY-MM-DD')


def date_in_prose(text: str) -> datetime | None:
    try:
        return _first_date(" ".join(text.split()))
    except Invalid:
        return None


def _first_date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if match := _YEAR_FIRST.search(text):
            year, month, day = (int(part) for part in match.groups() if part)
            return datetime(year, month, day, tzinfo=UTC)
        if match := _IN_WORDS.search(_START_OF_RANGE.sub("", text)):
            return parser.parse(match[0].replace(",", " "), default=_FIRST_OF_THE_MONTH)
        if match := _YEAR_LAST.search(text):
            return _day_and_month(match)
    return None


def _day_and_month(match: re.Match[str]) -> datetime:
    first, second = int(match[1]), int(match[3])
    day_first = match[2] == "." or first > 12  # Dots are only ever written day first.
    if not day_first and second <= 12 and first != second:
        raise Invalid(f"the date {match[0]} could be day or month first; write it as YYYY-MM-DD")
    day, month = (first, second) if day_first else (second, first)
    return datetime(int(match[4]), month, day, tzinfo=UTC)
