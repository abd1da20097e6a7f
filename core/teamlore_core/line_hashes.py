"""Hashes of a change's lines, by which it is recognised if it is made again.

They are stored for each revert, which makes this recipe part of the store's format.
"""

import hashlib
import posixpath
import re

from teamlore_core.diffs import FileDiff
from teamlore_core.redaction import redact_credentials

# A line of brackets or one short keyword is in every change.
_TELLING = re.compile(r"(?:\W*+\w){5}")
_LINE_CHARS = 400


def line_hashes(file: FileDiff, *, is_redacted: bool) -> set[int]:
    """Hash each changed line with its sign and its file's name. Moves and spacing are ignored.

    Credentials are masked first, as a hash would confirm a guess at one.
    """
    added, removed = (
        {
            "".join((line if is_redacted else redact_credentials(line)).split())[:_LINE_CHARS]
            for line in file.signed(sign)
            if _TELLING.match(line)
        }
        for sign in "+-"
    )
    name = posixpath.basename(file.path)
    signed = [*(f"+{each}" for each in added - removed), *(f"-{each}" for each in removed - added)]
    return {_hash(f"{name}\n{line}") for line in signed}


def _hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest)
