"""Reads the values in a JSON log, any of which may be missing or of an unexpected type."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


class Record(dict[str, Any]):
    """A JSON object. Its methods return an empty value for a field that is not of their type."""

    def child(self, key: str) -> "Record":
        return _record(self.get(key))

    def children(self, key: str) -> list["Record"]:
        listed = value if isinstance(value := self.get(key), list) else []
        return [Record(each) for each in listed if isinstance(each, dict)]

    def string(self, *keys: str) -> str:
        """Return the value of the first of these fields that has one."""
        return string(next(filter(None, map(self.get, keys)), None))

    def number(self, key: str) -> int:
        return value if isinstance(value := self.get(key), int) else 0

    def texts(self, key: str) -> list[str]:
        """Return the texts of a string, or of a list of strings and blocks."""
        parts = value if isinstance(value := self.get(key), list) else [value]
        return list(filter(None, (string(_record(each).get("text", each)) for each in parts)))

    def text(self, key: str) -> str:
        return "\n".join(self.texts(key))


def records(lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
    """Yield each whole object with its line number."""
    for number, line in enumerate(lines, start=1):
        if record := parsed(line):
            yield number, record


def parsed(text: str) -> Record:
    try:
        return _record(json.loads(text.rstrip(", \n")))
    except (ValueError, RecursionError):
        return Record()


def string(value: object) -> str:
    """Return a string, without the half characters that are left where a tool cut its text."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else ""


def timestamp(written: str) -> datetime | None:
    try:
        at = datetime.fromisoformat(written)
    except ValueError:
        return None
    return at if at.tzinfo else at.replace(tzinfo=UTC)


def _record(value: object) -> Record:
    return Record(value if isinstance(value, dict) else ())
