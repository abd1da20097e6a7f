"""Masks secrets and personal data.

Every pattern starts at a word boundary or a fixed prefix and uses bounded or possessive repeats, so
the time taken grows in proportion to the text.
"""

import re

from teamlore_core.redaction.credentials import redact_credentials, redact_diff
from teamlore_core.redaction.personal import EVERYTHING, redact_personal_data

TYPE_CHECKING = False  # Hooks redact, and `typing` is slow to import.
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

__all__ = ["masked_kinds", "redact", "redact_credentials", "redact_fields"]

# Personal data is masked in fields of these names, so list every request field that holds prose.
_PROSE = (
    *("content", "title", "when", "text", "message", "tags"),
    *("query", "label", "summary", "search"),
)
_URL = re.compile(r"\b[A-Za-z][A-Za-z0-9+]{1,20}://(?:\[REDACTED_[A-Z_]+\]|[^\s<>\"'`)\]])+")


def redact(text: str, *, urls: bool = False, keep: "Collection[str]" = ()) -> str:
    """Mask credentials, personal data that is not in `keep`, and whole URLs if asked."""
    if urls:
        text = _URL.sub(_mask_url, text)
    return redact_personal_data(redact_credentials(text), keep)


def redact_fields(
    value: "Any", *, urls: bool = False, keep: "Collection[str]" = (), field: str = ""
) -> "Any":
    """Mask all text in JSON-like data. Fields other than prose lose only credentials."""
    if isinstance(value, dict):
        keep = EVERYTHING if value.get("keep_personal_data") is True else keep
        return {k: redact_fields(each, urls=urls, keep=keep, field=k) for k, each in value.items()}
    if isinstance(value, list | tuple):
        return [redact_fields(each, urls=urls, keep=keep, field=field) for each in value]
    if not isinstance(value, str):
        return value
    if field in _PROSE:
        return redact(value, urls=urls, keep=keep)
    return redact_credentials(redact_diff(value) if field == "diff" else value)


def masked_kinds(text: str) -> list[str]:
    """Return what the text has masks for, such as `api_key` and `email`."""
    return sorted({kind.lower() for kind in re.findall(r"\[REDACTED_([A-Z_]{3,11})\]", text)})


def _mask_url(match: re.Match[str]) -> str:
    url = match[0]
    return "[REDACTED_URL]" + url[len(url.rstrip(".,;:!?")) :]
