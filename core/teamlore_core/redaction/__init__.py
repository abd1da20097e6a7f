"""Masks secrets and personal data.

Every pattern starts at a word's edge and uses bounded or possessive repeats, so the time taken
grows in proportion to the text.
"""

import re

from teamlore_core.redaction.credentials import redact_credentials
from teamlore_core.redaction.personal import redact_personal_data

__all__ = ["redact", "redact_credentials"]

_URL = re.compile(r"\b[A-Za-z][A-Za-z0-9+]{1,20}://(?:\[REDACTED_[A-Z_]+\]|[^\s<>\"'`)\]])+")


def redact(text: str, *, urls: bool = False) -> str:
    """Mask credentials and personal data in prose, and whole URLs if asked."""
    if urls:
        text = _URL.sub(_mask_url, text)
    return redact_personal_data(redact_credentials(text))


def _mask_url(match: re.Match[str]) -> str:
    url = match[0]
    return "[REDACTED_URL]" + url[len(url.rstrip(".,;:!?")) :]
