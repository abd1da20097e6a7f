"""Reads the values in a JSON log, any of which may be missing or of an unexpected type."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from teamlore_core.privacy import without_private

Record = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


def records(lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
    """Yield each whole object with its line number."""
    for number, line in enumerate(lines, start=1):
        if record := parsed(line):
            yield number, record


def parsed(text: str) -> Record:
    try:
        return mapping(json.loads(text.rstrip(", \n")))
    except (ValueError, RecursionError):
        return {}


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    """Return a string, without the half characters that are left where a tool cut its text."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else ""


def number(value: object) -> int:
    return value if isinstance(value, int) else 0


def timestamp(value: object) -> datetime | None:
    try:
        at = datetime.fromisoformat(string(value))
    except ValueError:
        return None
    return at if at.tzinfo else at.replace(tzinfo=UTC)


def text_of(content: object) -> str:
    return "\n".join(texts_of(content))


def texts_of(content: object) -> list[str]:
    """Return the texts of a string, or of a list of strings and blocks."""
    parts = content if isinstance(content, list) else [content]
    return list(filter(None, (string(mapping(each).get("text", each)) for each in parts)))


def without_private_parts(value: Any) -> Any:
    """Return a value without the private parts of any string in it."""
    if isinstance(value, dict):
        return {string(key): without_private_parts(each) for key, each in value.items()}
    if isinstance(value, list):
        return [without_private_parts(each) for each in value]
    return without_private(string(value)) if isinstance(value, str) else value
