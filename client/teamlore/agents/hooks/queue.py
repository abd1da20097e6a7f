"""The queue that hooks leave for the background process, and the starting of that process."""

import os
import sys
import time

from teamlore.local import disk
from teamlore.sdk.state import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BATCH_SECONDS = 30

_URGENT, _BATCHED = ".now", ".later"
_SILENT_SECONDS = 10


class Chores:
    """Each server has a queue, and at most one process that works on it."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._folder = state_folder("hooks", "chores", disk.name_for(url))
        self._heartbeat = os.path.join(self._folder, "heartbeat")
        self.lock_file = os.path.join(self._folder, "lock")

    def add(self, chore: "dict[str, Any]", *, urgent: bool = False) -> None:
        name = f"{time.time_ns():020}-{os.urandom(4).hex()}{_URGENT if urgent else _BATCHED}"
        disk.write(os.path.join(self._folder, name), chore)
        # Nothing may follow an urgent chore, so it does not rely on a process that may have died.
        if urgent or disk.age(self._heartbeat) > _SILENT_SECONDS:
            self.beat()
            self._start_process()

    def files(self) -> list[str]:
        names = (name for name in os.listdir(self._folder) if name.endswith((_URGENT, _BATCHED)))
        return [os.path.join(self._folder, name) for name in sorted(names)]

    def beat(self) -> None:
        with open(self._heartbeat, "wb"):
            os.utime(self._heartbeat)

    def stop_beating(self) -> None:
        disk.remove(self._heartbeat)

    def _start_process(self) -> None:
        import subprocess

        state = os.path.abspath(state_folder())
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            flags = 0
        # It gets none of the tool's pipes, which the tool would wait on, and -P keeps the modules
        # of the folder that it runs in off its path.
        subprocess.Popen(
            [sys.executable, "-P", "-m", "teamlore.agents.hooks.background", self._url],
            cwd=state,
            env=os.environ | {"TEAMLORE_STATE_DIR": state},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )


def is_urgent(file: str) -> bool:
    return file.endswith(_URGENT)
