"""The detached process that empties a server's capture queue, and then ends."""

import os
import sys
import threading
import time

from filelock import FileLock, Timeout

from teamlore.agents.hooks.queue import URGENT_SUFFIX, CaptureQueue
from teamlore.agents.hooks.server_state import record_error
from teamlore.local import state_files

_BATCH_SECONDS = 30
_POLL_SECONDS = 0.1
# A log can lag behind its hook, so an item this young is done again in the next batch.
_LAG_SECONDS = 2


def drain(url: str) -> None:
    queue = CaptureQueue(url)
    # A hook may add an item just as the last is done, and take this process to be still at work.
    while queue.files():
        try:
            with FileLock(queue.lock_file, blocking=False):
                _run_batches(url, queue)
        except Timeout:
            return


def _run_batches(url: str, queue: CaptureQueue) -> None:
    idle = threading.Event()

    def keep_beating() -> None:
        while not idle.wait(1):
            queue.beat()

    heartbeat = threading.Thread(target=keep_beating, daemon=True)
    heartbeat.start()
    try:
        while files := queue.files():
            is_urgent = any(file.endswith(URGENT_SUFFIX) for file in files)
            if not is_urgent and state_files.age(files[0]) < _BATCH_SECONDS:
                time.sleep(_POLL_SECONDS)
                continue
            done = [file for file in files if is_urgent or not _may_lag(file)]
            # Imported late, because most of these processes find the lock taken and end at once.
            from teamlore.agents.hooks.batch import run_batch

            # If the batch as a whole fails, its items stay for the next process.
            run_batch(url, [item for file in files if (item := state_files.read(file))])
            for file in done:
                state_files.remove(file)
    finally:
        idle.set()
        heartbeat.join()
        queue.stop_beating()


def _may_lag(file: str) -> bool:
    return state_files.age(file) < _LAG_SECONDS and "log" in state_files.read(file)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)
    try:
        drain(sys.argv[1])
    except Exception as error:
        record_error("capture", error)
