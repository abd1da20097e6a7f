"""What sync has written on this machine. The format is stored, so it has a version."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from teamlore.instructions.sync.delivered import MANIFEST_VERSION, manifest_file
from teamlore_core.atomic import atomic_write
from teamlore_core.errors import Invalid


class Record(Struct, kw_only=True):
    """One file with a block. `root` is its project, or None for a global file."""

    root: str | None
    tools: list[str]
    checksum: str
    delivered: list[str] = []
    tracked: bool = False
    # If sync created the file: what it put before the block.
    created_with: str | None = None


class Manifest(Struct, kw_only=True):
    """`files` are keyed by their real paths. `folders` are those that sync created."""

    version: int = MANIFEST_VERSION
    files: dict[str, Record] = {}
    folders: list[str] = []

    @classmethod
    def load(cls) -> "Manifest":
        """A damaged manifest reads as empty: the blocks themselves say most of it."""
        try:
            stored = msgspec.json.decode(Path(manifest_file()).read_bytes())
            if msgspec.convert(stored, _Versioned).version > MANIFEST_VERSION:
                raise Invalid(f"{manifest_file()} is from a newer Teamlore. Upgrade this one.")
            return msgspec.convert(stored, cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def save(self) -> None:
        atomic_write(manifest_file(), msgspec.json.encode(self), durable=True)

    def records(self, root: Path | None) -> dict[str, Record]:
        """Return the records of the global files and of that project's."""
        return {path: each for path, each in self.files.items() if each.root in (None, str(root))}

    def record_of(self, file: Path) -> Record | None:
        return self.files.get(os.path.realpath(file))

    def note_folders_for(self, file: Path) -> None:
        """Remember the folders that writing the file will create, for an undo to remove."""
        missing = {str(folder) for folder in file.parents if not folder.exists()}
        self.folders = sorted({*self.folders, *missing})

    def remove_folders_of(self, file: Path) -> None:
        for folder in file.parents:
            if str(folder) not in self.folders or any(folder.glob("*")):
                return
            if folder.exists():
                folder.rmdir()
            self.folders.remove(str(folder))


class _Versioned(Struct):
    version: int
