"""This machine's record of the passages that `migrate` and `sync` have saved as memories."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from filelock import FileLock

from teamlore.instructions.passages import digest
from teamlore.sdk.client import Client
from teamlore.sdk.state import state_folder
from teamlore_core.atomic import atomic_write
from teamlore_core.errors import Invalid

Entry = TypeVar("Entry")

_VERSION = 1


class Manifest(Generic[Entry]):
    """Entries by key. They hold ids and digests, never a memory's text."""

    def __init__(self, file: Path, entry_type: type[Entry]) -> None:
        self.file = file
        self.entries: dict[str, Entry] = {}
        try:
            stored = msgspec.json.decode(file.read_bytes())
            if stored["version"] != _VERSION:
                raise Invalid(f"{file} was written by another version of Teamlore. Upgrade it.")
            for key, entry in stored["entries"].items():
                self.entries[key] = msgspec.convert(entry, entry_type)
        except FileNotFoundError:
            pass
        except (OSError, msgspec.DecodeError, LookupError, TypeError, AttributeError):
            raise Invalid(
                f"{file} cannot be read. Delete it to start anew; the memories will stay."
            ) from None

    def put(self, key: str, entry: Entry) -> None:
        if self.entries.get(key) != entry:
            self.entries[key] = entry
            self._write()

    def remove(self, key: str) -> None:
        del self.entries[key]
        self._write()

    def _write(self) -> None:
        atomic_write(self.file, msgspec.json.encode({"version": _VERSION, "entries": self.entries}))


@contextmanager
def open_manifest(
    client: Client, purpose: str, entry_type: type[Entry], *subject: str
) -> Iterator[Manifest[Entry]]:
    """Lock and read one of the user's manifests.

    It is named by the user's id, which is unique to a server and survives a change of its address.
    """
    stem = Path(state_folder(purpose), digest(client.health().user.id, *subject))
    with FileLock(stem.with_suffix(".lock")):
        yield Manifest(stem.with_suffix(".json"), entry_type)
