"""What setup must remember to give a file's original bytes back.

Taking Teamlore's entries out of a file leaves nearly the original. A receipt holds the difference
(an empty `"hooks": {}`, a missing last line end), so that no copy of the user's settings is kept.
"""

import hashlib
import re
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from pathlib import Path

import msgspec
import platformdirs

from teamlore.local.textfiles import TextFile

_PIECE = re.compile(r"\w+|\W")


class Receipt(msgspec.Struct, frozen=True):
    digest: str
    splices: list[tuple[int, int, str]] | None  # None if there was no file.

    @classmethod
    def between(cls, leftover: str, original: str | None) -> "Receipt":
        return cls(_digest(leftover), None if original is None else _splices(leftover, original))

    def original(self, leftover: str) -> str | None:
        """Return the text before setup (None: no file), or `leftover` if more has changed."""
        if _digest(leftover) != self.digest:
            return leftover
        if self.splices is None:
            return None
        for start, end, text in reversed(self.splices):
            leftover = leftover[:start] + text + leftover[end:]
        return leftover


class Receipts(msgspec.Struct):
    files: dict[str, Receipt] = {}
    created_folders: set[str] = set()

    @classmethod
    def load(cls) -> "Receipts":
        try:
            return msgspec.json.decode(_ledger().read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()  # Undoing still works, and at worst leaves an empty file.

    def note_folders_for(self, file: Path) -> None:
        self.created_folders |= {str(folder) for folder in file.parents if not folder.exists()}

    def save(self) -> None:
        """Store the receipts, and remove the folders that setup made and that are now empty."""
        if not self.files:
            _ledger().unlink(missing_ok=True)
        for folder in sorted(self.created_folders, key=len, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()
                self.created_folders.remove(folder)
        if self.files:
            self.note_folders_for(_ledger())
            TextFile.read(_ledger()).write(msgspec.json.encode(self).decode(), new_mode=0o600)


def _ledger() -> Path:
    return platformdirs.user_config_path("teamlore", appauthor=False) / "setup.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _splices(old: str, new: str) -> list[tuple[int, int, str]]:
    start = _shared_length(old, new)
    tail = _shared_length(old[start:][::-1], new[start:][::-1])
    old_pieces, new_pieces = (_PIECE.findall(each[start : len(each) - tail]) for each in (old, new))
    splices = []
    matcher = SequenceMatcher(None, old_pieces, new_pieces)
    for action, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        end = start + sum(map(len, old_pieces[old_from:old_to]))
        if action != "equal":
            splices.append((start, end, "".join(new_pieces[new_from:new_to])))
        start = end
    return splices


def _shared_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))
