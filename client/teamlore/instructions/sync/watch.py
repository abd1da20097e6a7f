"""Syncs again whenever a memory folder, the branch or the server's memory changes."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from teamlore.cli.output import warn
from teamlore.instructions.memory_folder import MemoryFolder, memory_folders
from teamlore.local.git import current_branch
from teamlore.sdk.client import Client
from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound, TeamloreError, Unauthorized
from teamlore_core.names import GLOBAL

_POLL_SECONDS = 1.0
_SETTLE_SECONDS = 0.1


def watch(client: Client, namespace: str | None, sync_once: Callable[[], None]) -> None:
    """Call `sync_once` now and after each change, until Ctrl-C or SIGTERM."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            _follow(client, namespace, sync_once)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _follow(client: Client, namespace: str | None, sync_once: Callable[[], None]) -> None:
    folders = memory_folders(namespace)
    synced: object = None
    is_away = False
    while True:
        try:
            # Taken before the sync, so that a change made during it is not missed.
            state = (_settled(folders), current_branch(Path.cwd()), _mark(client, namespace))
            if state != synced:
                _sync(sync_once)
                synced = state
        except Unauthorized:
            raise
        except TeamloreError as error:
            if not is_away:
                warn(f"{error} Waiting for the server; the files stay as they are.")
            is_away = True
        else:
            if is_away:
                warn("the server is back.", label="Note")
            is_away = False
        time.sleep(_POLL_SECONDS)


def _sync(sync_once: Callable[[], None]) -> None:
    """Report what asking again would not mend; the next change brings another try."""
    try:
        sync_once()
    except (Invalid, Conflict, Forbidden, NotFound) as error:
        warn(str(error))


def _mark(client: Client, namespace: str | None) -> str:
    """The project may get its namespace later, and a bot reads `global` only with a grant."""
    for name in filter(None, (namespace, GLOBAL)):
        with suppress(NotFound):
            return client.changes(name).mark
    return ""


def _settled(folders: list[MemoryFolder]) -> dict[Path, tuple[int, ...]]:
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
