"""Masks secrets and personal data.

Every pattern starts at a word's edge or a fixed prefix and uses bounded or possessive repeats, so
the time taken grows in proportion to the text.
"""

import re

from teamlore_core.redaction.credentials import redact_credentials
from teamlore_core.redaction.personal import redact_personal_data

TYPE_CHECKING = False  # Hooks redact, and `typing` is slow to import.
if TYPE_CHECKING:
    from typing import Any

__all__ = ["redact", "redact_credentials", "redact_fields"]

_PROSE_FIELDS = (
    "content",
    "title",
    "text",
    "message",
    "tags",
    "query",
    "label",
    "summary",
    "search",
)

_URL = re.compile(r"\b[A-Za-z][A-Za-z0-9+]{1,20}://(?:\[REDACTED_[A-Z_]+\]|[^\s<>\"'`)\]])+")


def redact(text: str, *, urls: bool = False) -> str:
    """Mask credentials and personal data in prose, and whole URLs if asked."""
    if urls:
        text = _URL.sub(_mask_url, text)
    return redact_personal_data(redact_credentials(text))


def redact_fields(value: "Any", *, urls: bool = False, field: str = "") -> "Any":
    """Mask all text in JSON-like data. A field that is not prose is a key, and loses less."""
    if isinstance(value, dict):
        return {name: redact_fields(each, urls=urls, field=name) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [redact_fields(each, urls=urls, field=field) for each in value]
    if isinstance(value, str) and field == "diff":
        from teamlore_core.redaction.diffs import redact_diff

        return redact_credentials(redact_diff(value))
    if isinstance(value, str):
        return redact(value, urls=urls) if field in _PROSE_FIELDS else redact_credentials(value)
    return value


def _mask_url(match: re.Match[str]) -> str:
    url = match[0]
    return "[REDACTED_URL]" + url[len(url.rstrip(".,;:!?")) :]
