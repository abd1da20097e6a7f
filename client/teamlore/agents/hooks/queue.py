"""The queue of what is to be captured. Hooks add to it; run as a program, this empties it."""

import os
import sys
import time
from contextlib import contextmanager, suppress

from teamlore.agents.hooks.server_state import record_error
from teamlore.local import state_files
from teamlore.sdk.state import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_URGENT_SUFFIX, _BATCHED_SUFFIX = ".now", ".later"
# Without a heartbeat for this long, the background process is taken to have ended.
_HEARTBEAT_SECONDS = 10
_BATCH_SECONDS = 30
_POLL_SECONDS = 0.1
# A log can lag behind its hook, so an item this young is done again in the next batch.
_LAG_SECONDS = 2


class CaptureQueue:
    """A folder with a file for each item. Each server has one, and at most one process for it."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._folder = state_folder("hooks", "chores", state_files.name_for(url))
        self._heartbeat = os.path.join(self._folder, "heartbeat")
        self.lock_file = os.path.join(self._folder, "lock")

    def add(self, item: "dict[str, Any]", *, urgent: bool) -> None:
        suffix = _URGENT_SUFFIX if urgent else _BATCHED_SUFFIX
        name = f"{time.time_ns():020}-{os.urandom(4).hex()}{suffix}"
        state_files.write(os.path.join(self._folder, name), item)
        # An urgent item may be the last, so it cannot rely on a process that may have just died.
        if urgent or state_files.age(self._heartbeat) > _HEARTBEAT_SECONDS:
            self._beat()
            self._start_process()

    def files(self) -> list[str]:
        """Return the items' files, oldest first."""
        files = (os.path.join(self._folder, name) for name in sorted(os.listdir(self._folder)))
        return [file for file in files if file.endswith((_URGENT_SUFFIX, _BATCHED_SUFFIX))]

    def drain(self) -> None:
        """Run batches until no item is left, unless another process is doing so."""
        from filelock import FileLock, Timeout

        # A hook may add an item just as the last is done, and take this process to be at work.
        with suppress(Timeout):
            while self.files():
                with FileLock(self.lock_file, blocking=False), self._beating():
                    self._run_batches()

    def _run_batches(self) -> None:
        while files := self.files():
            is_urgent = any(file.endswith(_URGENT_SUFFIX) for file in files)
            if not is_urgent and state_files.age(files[0]) < _BATCH_SECONDS:
                time.sleep(_POLL_SECONDS)
                continue
            done = [file for file in files if is_urgent or not _may_lag(file)]
            # Imported late, because most of these processes find the lock taken and end at once.
            from teamlore.agents.hooks.batch import run_batch

            # If the batch as a whole fails, its items stay for the next process.
            run_batch(self._url, [item for file in files if (item := state_files.read(file))])
            for file in done:
                state_files.remove(file)

    @contextmanager
    def _beating(self) -> "Iterator[None]":
        import threading

        def keep_beating() -> None:
            while not idle.wait(1):
                self._beat()

        idle, heartbeat = threading.Event(), threading.Thread(target=keep_beating, daemon=True)
        heartbeat.start()
        try:
            yield
        finally:
            idle.set()
            heartbeat.join()
            state_files.remove(self._heartbeat)

    def _beat(self) -> None:
        with open(self._heartbeat, "wb"):
            os.utime(self._heartbeat)

    def _start_process(self) -> None:
        import subprocess

        state = os.path.abspath(state_folder())
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # It gets none of the tool's pipes, which the tool would wait on, and -P keeps the modules
        # of the folder that it runs in off its path.
        subprocess.Popen(
            [sys.executable, "-P", "-m", "teamlore.agents.hooks.queue", self._url],
            cwd=state,
            env=os.environ | {"TEAMLORE_STATE_DIR": state},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )


def _may_lag(file: str) -> bool:
    return state_files.age(file) < _LAG_SECONDS and "log" in state_files.read(file)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)
    try:
        CaptureQueue(sys.argv[1]).drain()
    except Exception as error:
        record_error("capture", error)
