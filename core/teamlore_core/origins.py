"""The line by which a decision record names the note that it was exported from."""

import re

_ORIGIN = re.compile(r"\bteamlore-note: ([0-9a-f]{16})\b")


def origin_mark(memory_id: str) -> str:
    """Return the text to put in a comment of the record's markup."""
    return f"teamlore-note: {memory_id}"


def origin_of(text: str) -> str | None:
    return match[1] if (match := _ORIGIN.search(text)) else None
