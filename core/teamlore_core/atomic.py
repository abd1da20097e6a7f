"""Atomic writes: a reader sees a file's old content or all of its new content, never a part.

Hooks import this on every event, so it keeps to the cheapest modules of the standard library.
"""

# ruff: noqa: PTH101, PTH105, PTH108, PTH110, PTH116, PTH120

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter

# A write goes to `NAME.RANDOM.partial` beside the file. Only a crash leaves such a draft behind.
DRAFT_SUFFIX = ".partial"

_PRIVATE = 0o600


def atomic_write(file: str | os.PathLike[str], data: bytes, *, durable: bool = False) -> None:
    """Replace a file with one that only its owner can read."""
    with atomic_open(file, durable=durable) as stream:
        stream.write(data)


@contextmanager
def atomic_open(
    file: str | os.PathLike[str],
    *,
    durable: bool = False,
    mode: int = _PRIVATE,
    keep_permissions: bool = False,
) -> Iterator[BufferedWriter]:
    """Open a stream whose bytes replace the file when the block ends without an error.

    A symbolic link is written through. With `durable`, the file survives a power cut. The file gets
    `mode`, less the umask, unless it exists and `keep_permissions` is set.
    """
    target = os.path.realpath(file)
    draft = f"{target}.{os.urandom(6).hex()}{DRAFT_SUFFIX}"
    original = os.stat(target) if keep_permissions and os.path.exists(target) else None
    draft_mode = _PRIVATE if original else mode
    try:
        with open(draft, "xb", opener=lambda p, flags: os.open(p, flags, draft_mode)) as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        if original:
            _copy_permissions(original, draft)
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
    if durable:
        _sync_folder(os.path.dirname(target))


def _copy_permissions(original: os.stat_result, file: str) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(file, original.st_uid, original.st_gid)
    os.chmod(file, stat.S_IMODE(original.st_mode))


def _sync_folder(folder: str) -> None:
    """Put a rename on disk. Windows and some network file systems have no way to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
