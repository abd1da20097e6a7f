"""A digest is `CONTENT-REST`: a hash of a file's text, and one of what the map says of it.

The second half changes without the first when an import comes to mean another file.
"""

import hashlib
import re
from pathlib import Path

import msgspec

from teamlore.local.file_kinds import language_of
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.models.code import CodeFile

# Stands for the content of a file that may hold secrets, as a hash would confirm a guess at them.
UNREAD = "unread"

_LARGEST_BYTES = 5_000_000
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_SNIFFED_CHARS = 4_000


def text_of(file: Path) -> str | None:
    """Return the text, or None for a binary or huge file. Raise Invalid for another encoding."""
    if file.stat().st_size > _LARGEST_BYTES:
        return None
    data = file.read_bytes()
    try:
        text = decode_text(data)
    except Invalid:
        if b"\0" in data and not language_of(file.name):  # As git tells a binary file.
            return None
        raise
    head = text[:_SNIFFED_CHARS]
    return text if len(_CONTROL.findall(head)) <= 1 + len(head) // 100 else None


def content_hash(text: str) -> str:
    return _hash(text.encode())


def digest_of(content: str, file: CodeFile) -> str:
    return f"{content}-{_hash(msgspec.json.encode(file))}"


def matches(file: Path, digest: str) -> bool:
    """Tell whether a file on disk still has the text from which the digest was made."""
    content = digest.partition("-")[0]
    try:
        if not file.is_file():
            return False
        return content == UNREAD or (
            (text := text_of(file)) is not None and content_hash(text) == content
        )
    except (OSError, Invalid):
        return False


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
