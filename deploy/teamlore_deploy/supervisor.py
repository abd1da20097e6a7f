"""Runs child processes, restarts those that die, and leaves none behind."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from teamlore_core.errors import Misconfigured
from teamlore_deploy.data_folder import DataFolder, write_private

MISCONFIGURED_EXIT = 78  # EX_CONFIG: starting it again would not help.

_STEADY_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 15
_TRIES_AT_START = 3
_LOG_BYTES = 20 * 2**20


@dataclass
class Child:
    name: str
    command: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    stop_seconds: float = 10
    is_server: bool = False
    # A task is meant to end, and writes to the terminal.
    is_task: bool = False
    # Told the child's latest output, says whether it needs a restart although it is running.
    is_broken: Callable[[bytes], bool] | None = None
    log_read_to: int = 0
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0
    restart_at: float = 0
    deaths_in_a_row: int = 0


class Supervisor:
    def __init__(self, folder: DataFolder, report: Callable[[str], None]) -> None:
        self._folder = folder
        self._report = report
        self._children: list[Child] = []
        self._register = folder.run / "children.json"

    def stop_leftovers(self) -> None:
        """End the children of a supervisor that was killed before it could."""
        entries = json.loads(self._register.read_text()) if self._register.exists() else {}
        leftovers = []
        for name, entry in entries.items():
            if entry.get("folder") != self._identity():
                continue  # This folder is a copy, and the original's server may be running.
            with suppress(psutil.Error):
                process = psutil.Process(entry["pid"])
                # A process id may have been reused since; the start time tells.
                if abs(process.create_time() - entry["created"]) < 2:
                    self._report(f"Stopping the {name} that an earlier server left running")
                    leftovers.append(
                        (process, entry["stop_seconds"], entry.get("is_server", False))
                    )
        _stop_in_order(leftovers)
        self._register.unlink(missing_ok=True)

    def start(self, child: Child) -> None:
        self._children.append(child)
        self._spawn(child)

    def run_task(self, task: Child) -> None:
        self.start(task)
        self.watch_until(lambda: task.process is not None and task.process.poll() is not None)
        self._children.remove(task)
        self._write_register()
        if task.process and task.process.returncode:
            raise Misconfigured(f"The {task.name} failed, and has said why on standard error.")

    def watch_until(self, done: Callable[[], bool], *, starting: bool = True) -> None:
        """Keep the children alive. While `starting`, one that keeps dying is an error."""
        while not done():
            for child in self._children:
                if not child.is_task:
                    self._tend(child, starting)
                elif child.process:
                    child.process.poll()  # Reaps it once it has ended.
            time.sleep(0.1)

    def stop(self) -> None:
        _stop_in_order(
            [
                (psutil.Process(child.process.pid), child.stop_seconds, child.is_server)
                for child in self._children
                if child.process and child.process.poll() is None
            ]
        )
        for child in self._children:
            if child.process:
                child.process.wait()
        self._register.unlink(missing_ok=True)

    def _tend(self, child: Child, starting: bool) -> None:
        if child.process is None:
            if time.monotonic() >= child.restart_at:
                # On a full disk it may start unregistered, or not until the next round.
                with suppress(OSError):
                    self._spawn(child)
            return
        code = child.process.poll()
        if code is None:
            if child.is_broken and child.is_broken(self._latest_output(child)):
                child.process.kill()
            self._rotate_log(child)
            return
        was_steady = time.monotonic() - child.started_at > _STEADY_SECONDS
        child.deaths_in_a_row = 1 if was_steady else child.deaths_in_a_row + 1
        log = self._log_of(child)
        if starting and (code == MISCONFIGURED_EXIT or child.deaths_in_a_row >= _TRIES_AT_START):
            last_words = "".join(log.read_text(errors="replace").strip().splitlines()[-1:])
            raise Misconfigured(f"The {child.name} does not start: {last_words} (see {log})")
        with suppress(OSError):  # Our output may go to a disk that is full.
            self._report(
                f"The {child.name} ended with status {code}; starting it again (see {log})"
            )
        pause = min(0.25 * 2 ** min(child.deaths_in_a_row, 10), _LONGEST_PAUSE_SECONDS)
        child.process, child.restart_at = None, time.monotonic() + pause

    def _latest_output(self, child: Child) -> bytes:
        try:
            with self._log_of(child).open("rb") as log:
                log.seek(min(child.log_read_to, log.seek(0, os.SEEK_END)))
                output, child.log_read_to = log.read(), log.tell()
        except OSError:
            return b""
        return output

    def _log_of(self, child: Child) -> Path:
        return self._folder.logs / f"{child.name}.log"

    def _rotate_log(self, child: Child) -> None:
        """By copying, since the child holds the file open and appends to it."""
        log = self._log_of(child)
        with suppress(OSError):
            if log.stat().st_size > _LOG_BYTES:
                shutil.copyfile(log, log.with_suffix(".log.1"))
                os.truncate(log, 0)

    def _spawn(self, child: Child) -> None:
        with open(os.devnull if child.is_task else self._log_of(child), "ab") as output:  # noqa: PTH123
            child.log_read_to = output.tell()
            child.process = subprocess.Popen(
                child.command,
                env={**os.environ, **child.variables},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=None if child.is_task else output,
                # Ctrl-C must reach the supervisor alone, which stops the children in order.
                process_group=0,
            )
        child.started_at = time.monotonic()
        self._write_register()

    def _identity(self) -> list[int]:
        """Tell the folder from its copies and snapshots, even after it has been moved."""
        status = self._folder.path.stat()
        return [status.st_dev, status.st_ino]

    def _write_register(self) -> None:
        entries = {}
        for child in self._children:
            with suppress(psutil.Error):
                if child.process:
                    entries[child.name] = {
                        "pid": child.process.pid,
                        "folder": self._identity(),
                        "created": psutil.Process(child.process.pid).create_time(),
                        "stop_seconds": child.stop_seconds,
                        "is_server": child.is_server,
                    }
        write_private(self._register, json.dumps(entries))


def _stop_in_order(running: Sequence[tuple[psutil.Process, float, bool]]) -> None:
    """Stop our own processes together, and then the servers that they were using."""
    for servers in (False, True):
        with ThreadPoolExecutor(max(len(running), 1)) as pool:
            for process, patience, is_server in running:
                if is_server == servers:
                    pool.submit(_stop, process, patience)


def _stop(process: psutil.Process, patience: float) -> None:
    """Ask a child to end, and after a while insist. Its own children go with it."""
    for signal_number, seconds in ((signal.SIGTERM, patience), (signal.SIGKILL, 5)):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal_number)
            os.killpg(process.pid, signal.SIGCONT)  # A frozen one would not hear.
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if _has_ended(process):
                return
            time.sleep(0.02)


def _has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
