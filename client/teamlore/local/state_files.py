"""Small files in the state folder, which hooks that run at the same time share."""

import json
import os
import time
from _blake2 import blake2b  # As in hashlib, which would load OpenSSL first.
from contextlib import suppress

from teamlore.sdk.state import state_folder
from teamlore_core.atomic import atomic_write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Some changes show in no file, such as those to the system's proxy settings.
_CACHE_SECONDS = 3600
_KEPT_SECONDS = 30 * 24 * 3600


def name_for(*parts: object) -> str:
    """Return a file name that stands for the parts, and gives none of them away."""
    return blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def file_for(kind: str, *key: object) -> str:
    return os.path.join(state_folder("hooks", kind), name_for(*key))


def read(file: str) -> "dict[str, Any]":
    """A file that is missing or damaged reads as empty."""
    try:
        with open(file, "rb") as stream:
            stored = json.loads(stream.read())
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}


def write(file: str, value: "dict[str, Any]") -> None:
    atomic_write(file, json.dumps(value).encode())


def remove(file: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(file)


def claim(file: str) -> bool:
    """Create an empty file. If several processes try, exactly one gets True."""
    try:
        os.close(os.open(file, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except (FileExistsError, PermissionError):  # Windows: it is being deleted.
        return False
    return True


def age(file: str) -> float:
    try:
        return abs(time.time() - os.stat(file).st_mtime)
    except FileNotFoundError:
        return float("inf")


def cached(
    key: "tuple[object, ...]", find: "Callable[[], tuple[dict[str, Any], list[str]]]"
) -> "dict[str, Any]":
    """Cache a value. `find` returns it together with the files whose change makes it stale."""
    file = file_for("cache", *key)
    kept = read(file)
    if not (
        kept
        and age(file) < _CACHE_SECONDS
        and all(_stamp(path) == stamp for path, stamp in kept["stamps"].items())
    ):
        found, watched = find()
        kept = {"value": found, "stamps": {path: _stamp(path) for path in watched}}
        write(file, kept)
    value: dict[str, Any] = kept["value"]
    return value


def clean_up() -> None:
    """Delete what no hook has written for a month."""
    for kind in ("sessions", "cache", "stuck"):
        for entry in os.scandir(state_folder("hooks", kind)):
            if age(entry.path) > _KEPT_SECONDS:
                remove(entry.path)


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    if os.path.isdir(path):  # Its time changes with every file in it.
        return str(status.st_ino)
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"
