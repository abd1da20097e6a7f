"""Syncs again whenever a memory folder, the branch or the server's memory changes."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from teamlore.instructions.sync.memory_folder import MemoryFolder, memory_folders
from teamlore.local.git import current_branch
from teamlore.sdk.client import Client
from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound, TeamloreError, Unauthorized
from teamlore_core.names import GLOBAL

_POLL_SECONDS = 1.0
_SETTLE_SECONDS = 0.1


def watch(
    client: Client, namespace: str | None, sync_once: Callable[[], None], warn: Callable[..., None]
) -> None:
    """Call `sync_once` now and after each change, until Ctrl-C or SIGTERM."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            _poll(client, namespace, sync_once, warn)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _poll(
    client: Client, namespace: str | None, sync_once: Callable[[], None], warn: Callable[..., None]
) -> None:
    folders = memory_folders(namespace)
    synced: object = None
    is_down = False
    while True:
        try:
            # Taken before the sync, so that a change made during it is not missed.
            state = (_stable_stamps(folders), current_branch(Path.cwd()), _mark(client, namespace))
            if state != synced:
                try:
                    sync_once()
                except (Invalid, Conflict, Forbidden, NotFound) as error:
                    warn(str(error))  # Trying again would not help before the next change.
                synced = state
        except Unauthorized:
            raise
        except TeamloreError as error:
            if not is_down:
                warn(f"{error} Waiting for the server; the files stay as they are.")
            is_down = True
        else:
            if is_down:
                warn("the server is back.", label="Note")
            is_down = False
        time.sleep(_POLL_SECONDS)


def _mark(client: Client, namespace: str | None) -> str:
    """Return the server's change mark. Either namespace may be missing, or hidden from a bot."""
    for name in filter(None, (namespace, GLOBAL)):
        with suppress(NotFound):
            return client.changes(name).mark
    return ""


def _stable_stamps(folders: list[MemoryFolder]) -> dict[Path, tuple[int, ...]]:
    """Wait out an editor's save, in the midst of which a file can be empty or missing."""
    before = _stamps(folders)
    while True:
        time.sleep(_SETTLE_SECONDS)
        if (after := _stamps(folders)) == before:
            return after
        before = after


def _stamps(folders: list[MemoryFolder]) -> dict[Path, tuple[int, ...]]:
    stamps: dict[Path, tuple[int, ...]] = {}
    for folder in folders:
        stamps |= dict.fromkeys(folder.scope_folders(), ())
        for file in folder.files()[0]:
            with suppress(OSError):
                status = file.stat()
                stamps[file] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return stamps
