"""The files in the server's backup folder."""

import gzip
from collections.abc import Iterable
from pathlib import Path

from teamlore_core.atomic import DRAFT_SUFFIX, atomic_open
from teamlore_core.times import to_datetime

SUFFIX = ".jsonl.gz"


def dated_name(prefix: str, at: int) -> str:
    return f"{prefix}-{to_datetime(at):%Y%m%dT%H%M%SZ}{SUFFIX}"


def backups_in(folder: Path) -> list[Path]:
    """Return what the server has written there, with any drafts that a crash left."""
    dated = f"*-{'[0-9]' * 8}T{'[0-9]' * 6}Z{SUFFIX}"
    return sorted({*folder.glob(dated), *folder.glob(f"{dated}.*{DRAFT_SUFFIX}")})


def write_compressed(file: Path, pieces: Iterable[bytes]) -> None:
    """Write a gzip file of mode 0600, which gets its name only once all of it is on disk."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with atomic_open(file, durable=True) as stream, gzip.GzipFile("", "wb", 1, stream) as packed:
        packed.writelines(pieces)
