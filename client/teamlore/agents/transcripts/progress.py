"""What this machine has spooled from logs, for one namespace of one server. It holds no text."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

from teamlore.sdk.state import state_folder, write_whole
from teamlore_core.decoding import normal_text
from teamlore_core.names import name_key

_SESSIONS_KEPT = 200


class Progress(msgspec.Struct):
    """`spooled` and `spooling` hold digests. `logs` has the path of each recent session's log.

    `overruled` has the `note_digest` of each choice that was spooled and has yet to be retired.
    """

    spooled: set[str] = set()
    spooling: set[str] = set()
    overruled: set[str] = set()
    logs: dict[str, str] = {}


class ProgressFile:
    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self.progress = msgspec.json.decode(file.read_bytes(), type=Progress)
        except (FileNotFoundError, msgspec.DecodeError):
            self.progress = Progress()

    def save(self) -> None:
        self.progress.logs = dict(list(self.progress.logs.items())[-_SESSIONS_KEPT:])
        write_whole(self._file, msgspec.json.encode(self.progress), durable=True)


@contextmanager
def open_ledger(url: str, namespace: str) -> Iterator[ProgressFile]:
    server = url.replace("//localhost:", "//127.0.0.1:").rstrip("/")
    stem = Path(state_folder("logs"), digest(server, name_key(namespace)))
    with FileLock(stem.with_suffix(".lock")):
        yield ProgressFile(stem.with_suffix(".json"))


def note_digest(content: str) -> str:
    """The same for a note and its memory, whose spacing and form the server has tidied."""
    return digest(normal_text(content).split())


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:24]
