"""Keeps a repository's outlines between runs, so that only changed files are parsed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from teamlore.local.codemap.outline import Outline, outline_of
from teamlore.sdk.state import state_folder, write_whole
from teamlore_core import __version__

_Outlines = dict[str, Outline]


class OutlineCache:
    """It only saves time, so one that cannot be read or written is done without."""

    def __init__(self, root: Path) -> None:
        self._name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        self._stored: _Outlines = {}
        self._used: _Outlines = {}
        with suppress(OSError, msgspec.DecodeError):
            self._stored = msgspec.json.decode(self._file().read_bytes(), type=_Outlines)

    def outline(self, text: str, content_hash: str, grammar: str | None) -> Outline:
        key = f"{__version__} {grammar} {content_hash}"
        self._used[key] = self._stored.get(key) or outline_of(text, grammar)
        return self._used[key]

    def save(self, *, drop_unused: bool) -> None:
        kept = self._used if drop_unused else self._stored | self._used
        if kept.keys() != self._stored.keys():
            with suppress(OSError):
                write_whole(self._file(), msgspec.json.encode(kept))

    def _file(self) -> Path:
        return Path(state_folder("code"), f"{self._name}.json")
