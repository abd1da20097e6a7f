"""The detached process that works off a server's chores, and ends when there are none."""

import os
import sys
import threading
import time

from filelock import FileLock, Timeout

from teamlore.agents.hooks.queue import BATCH_SECONDS, Chores, is_urgent
from teamlore.agents.hooks.server_state import record_error
from teamlore.local import disk

_POLL_SECONDS = 0.1
# A log can lag its hook, so a chore this young is done again in the next batch.
_LAG_SECONDS = 2


def work(url: str) -> None:
    chores = Chores(url)
    # A hook may add a chore just as the last is done, and take this process to be still at work.
    while chores.files():
        try:
            with FileLock(chores.lock_file, blocking=False):
                _work_until_idle(url, chores)
        except Timeout:
            return


def _work_until_idle(url: str, chores: Chores) -> None:
    idle = threading.Event()

    def keep_beating() -> None:
        while not idle.wait(1):
            chores.beat()

    heart = threading.Thread(target=keep_beating, daemon=True)
    heart.start()
    try:
        while files := chores.files():
            if any(map(is_urgent, files)):
                _do(url, files, done=files)
            elif disk.age(files[0]) >= BATCH_SECONDS:
                _do(url, files, done=[file for file in files if not _may_lag(file)])
            else:
                time.sleep(_POLL_SECONDS)
    finally:
        idle.set()
        heart.join()
        chores.stop_beating()


def _may_lag(file: str) -> bool:
    return disk.age(file) < _LAG_SECONDS and "log" in disk.read(file)


def _do(url: str, files: list[str], done: list[str]) -> None:
    """If the batch as a whole fails, its chores stay for the next process."""
    from teamlore.agents.hooks.batch import run_batch

    run_batch(url, [chore for file in files if (chore := disk.read(file))])
    for file in done:
        disk.remove(file)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)
    try:
        work(sys.argv[1])
    except Exception as error:
        record_error("capture", error)
