"""Puts a file or a folder in place only once it is whole. Only its owner can read it."""

import gzip
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from teamlore_core.errors import Invalid


def write_file(file: Path, lines: Iterable[bytes]) -> None:
    """Compress it if its name ends in `.gz`."""
    if file.exists() and not file.is_file():
        raise Invalid(f"{file} is not a file. Name one, or `-` for standard output.")
    with _drafting(file) as draft:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            if file.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream) as compressed:
                    compressed.writelines(lines)
            else:
                stream.writelines(lines)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file.resolve())


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Invalid(f"{folder} is in use. Name a new or an empty folder.")
    with _drafting(folder) as draft:
        draft.mkdir(mode=0o700)
        yield draft
        # One that exists may be somebody's working folder, so it is filled rather than replaced.
        if folder.exists():
            for each in draft.iterdir():
                each.chmod(0o700 if each.is_dir() else 0o600)
                shutil.move(each, folder)
        else:
            draft.rename(folder.resolve())


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    beside = target.resolve().parent
    try:
        beside.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".partial", ".teamlore-", beside) as scratch:
            yield Path(scratch, "draft")
    except OSError as error:
        raise Invalid(f"{target} cannot be written: {error.strerror}.") from None
