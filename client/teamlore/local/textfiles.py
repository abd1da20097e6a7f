"""Edits a user's text file so that every byte outside the edit stays as it was."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Literal

from teamlore_core.atomic import atomic_open
from teamlore_core.decoding import decode_exactly
from teamlore_core.errors import Conflict, Invalid

LINE_END = re.compile(r"\r\n|\n|\r")

Action = Literal["create", "update", "delete", "keep"]

# Each encoding, with and without a byte order mark.
_FORMS = [*product(("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"), ("", "\ufeff"))]


@dataclass(frozen=True)
class TextFile:
    """A file as it was when read. `text` has the file's own line ends, and no byte order mark."""

    path: Path
    text: str = field(default="", repr=False)
    exists: bool = False
    encoding: str = "utf-8"
    bom: str = ""

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        """Read a file. One that is missing reads as empty."""
        data = _bytes_of(path)
        if data is None:
            return cls(path)
        text = decode_exactly(data, str(path))
        # Decoding forgets the byte order. The file's form is the one that gives its bytes back.
        forms = ((codec, bom) for codec, bom in _FORMS if (bom + text).encode(codec) == data)
        return cls(path, text, True, *next(forms))

    @property
    def target(self) -> Path:
        """Where the bytes are, past any symbolic links."""
        return real_path(self.path)

    def action_for(self, text: str | None) -> Action:
        """Say what it takes to get to that text, where None stands for no file."""
        if text is None:
            return "delete" if self.exists else "keep"
        if not self.exists:
            return "create"
        return "keep" if text == self.text else "update"

    def check_writable(self, text: str) -> None:
        """Raise what `write` would, so that several files can be changed all or none."""
        self._encode(text)
        folder = next(each for each in self.target.parents if each.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise Invalid(f"{self.path} cannot be written: {folder} is no writable folder.")
        if self.exists and not os.access(self.target, os.W_OK):
            raise Invalid(f"{self.path} is read-only.")
        self._check_unchanged()

    def write(self, text: str | None, *, new_mode: int = 0o666) -> None:
        """Replace the content in one step. The umask applies to `new_mode`, a new file's mode.

        None deletes the file, and leaves any symbolic link to it.
        """
        self.check_writable(text or "")
        try:
            if text is None:
                self.target.unlink(missing_ok=True)
                return
            self.target.parent.mkdir(parents=True, exist_ok=True)
            with atomic_open(self.path, durable=True, mode=new_mode, keep_permissions=True) as file:
                file.write(self._encode(text))
                file.flush()
                # The wait for the disk comes first, so that little time is left after the check.
                os.fsync(file.fileno())
                self._check_unchanged()
        except OSError as error:
            verb = "deleted" if text is None else "written"
            raise Invalid(f"{self.path} cannot be {verb}: {error.strerror}.") from None

    def _encode(self, text: str) -> bytes:
        try:
            return (self.bom + text).encode(self.encoding)
        except UnicodeEncodeError as error:
            raise Invalid(f"{self.path} cannot hold {error.object[error.start]!r}.") from None

    def _check_unchanged(self) -> None:
        if _bytes_of(self.path) != (self._encode(self.text) if self.exists else None):
            raise Conflict(f"Another program changed {self.path} meanwhile. Try again.")


def real_path(path: Path) -> Path:
    """Follow symbolic links. Unlike `Path.resolve`, this does not raise for a loop of them."""
    return Path(os.path.realpath(path))


def usual_line_end(text: str) -> str:
    """Return the line end that most of the text's lines have, for the lines added to it."""
    ends = Counter[str](LINE_END.findall(text))
    return ends.most_common(1)[0][0] if ends else "\n"


def _bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
