"""Writes the server's own backups."""

import gzip
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from teamlore_core.times import to_datetime

SUFFIX = ".jsonl.gz"
DRAFT_SUFFIX = ".partial"


def dated_name(prefix: str, at: int) -> str:
    return f"{prefix}-{to_datetime(at):%Y%m%dT%H%M%SZ}{SUFFIX}"


def backups_in(folder: Path) -> list[Path]:
    """Return what the server has written there, with any drafts that a crash left."""
    dated = f"*-{'[0-9]' * 8}T{'[0-9]' * 6}Z{SUFFIX}"
    return sorted({*folder.glob(dated), *folder.glob(f"{dated}.*{DRAFT_SUFFIX}")})


def write_whole(file: Path, pieces: Iterable[bytes]) -> None:
    """Compress into a file of mode 0600, which gets its name only once all of it is on disk."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(DRAFT_SUFFIX, f"{file.name}.", file.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=stream) as compressed:
                compressed.writelines(pieces)
            stream.flush()
            os.fsync(descriptor)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
