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
_STANDARD_ERROR = 2


@dataclass
class Child:
    name: str
    command: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    stop_seconds: float = 10
    # A server, such as Neo4j, is stopped after the children that use it.
    is_server: bool = False
    # A task is meant to end. Its standard output goes to the user, and the rest to its log.
    is_task: bool = False
    # Given the child's latest output, says whether it needs a restart although it is running.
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
        self._pid_file = folder.run / "children.json"

    def stop_leftovers(self) -> None:
        """Stop the children of an earlier supervisor that was killed before it could."""
        entries = json.loads(self._pid_file.read_text()) if self._pid_file.exists() else {}
        leftovers = []
        for name, entry in entries.items():
            if entry.get("folder") != self._folder_identity():
                continue  # This folder is a copy, and the original's server may be running.
            with suppress(psutil.Error):
                process = psutil.Process(entry["pid"])
                # The process id may have been reused since, which its start time would show.
                if abs(process.create_time() - entry["created"]) < 2:
                    self._report(f"Stopping the {name} that an earlier server left running")
                    leftovers.append((process, entry["stop_seconds"], bool(entry.get("is_server"))))
        _stop_in_order(leftovers)
        self._pid_file.unlink(missing_ok=True)

    def start(self, child: Child) -> None:
        self._children.append(child)
        self._spawn(child)

    def wait_for(self, task: Child) -> None:
        """Keep the other children alive until the task ends, and raise if it failed."""
        self.watch_until(lambda: task.process is not None and task.process.poll() is not None)
        self._children.remove(task)
        self._write_pid_file()
        if task.process and task.process.returncode:
            raise Misconfigured(f"The {task.name} failed: {self._last_log_line(task)}")

    def watch_until(self, done: Callable[[], bool], *, starting: bool = True) -> None:
        """Keep the children alive. While `starting`, one that keeps dying is an error."""
        while not done():
            for child in list(self._children):
                if not child.is_task:
                    self._keep_alive(child, starting)
                elif not starting and child.process and child.process.poll() is not None:
                    self._children.remove(child)
                    if child.process.returncode:
                        self._warn(f"The {child.name} failed: {self._last_log_line(child)}")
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
        self._pid_file.unlink(missing_ok=True)

    def _keep_alive(self, child: Child, starting: bool) -> None:
        if child.process is None:
            if time.monotonic() >= child.restart_at:
                # On a full disk, it may be missing from the pid file or wait for the next round.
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
        if starting and (code == MISCONFIGURED_EXIT or child.deaths_in_a_row >= _TRIES_AT_START):
            raise Misconfigured(f"The {child.name} does not start: {self._last_log_line(child)}")
        log = self._log_of(child)
        self._warn(f"The {child.name} ended with status {code}; starting it again (see {log})")
        pause = min(0.25 * 2 ** min(child.deaths_in_a_row, 10), _LONGEST_PAUSE_SECONDS)
        child.process, child.restart_at = None, time.monotonic() + pause

    def _warn(self, message: str) -> None:
        with suppress(OSError):  # Our output may go to a disk that is full.
            self._report(message)

    def _latest_output(self, child: Child) -> bytes:
        """Return what the child has logged since it started, or since the last call."""
        try:
            with self._log_of(child).open("rb") as log:
                log.seek(min(child.log_read_to, log.seek(0, os.SEEK_END)))
                output, child.log_read_to = log.read(), log.tell()
        except OSError:
            return b""
        return output

    def _last_log_line(self, child: Child) -> str:
        child.log_read_to = 0
        lines = self._latest_output(child).decode(errors="replace").strip().splitlines()
        return f"{''.join(lines[-1:])} (see {self._log_of(child)})"

    def _log_of(self, child: Child) -> Path:
        return self._folder.logs / f"{child.name}.log"

    def _rotate_log(self, child: Child) -> None:
        """Copy and truncate a large log. It cannot be renamed, as the child holds it open."""
        log = self._log_of(child)
        with suppress(OSError):
            if log.stat().st_size > _LOG_BYTES:
                shutil.copyfile(log, log.with_suffix(".log.1"))
                os.truncate(log, 0)

    def _spawn(self, child: Child) -> None:
        with self._log_of(child).open("ab") as log:
            child.log_read_to = log.tell()
            child.process = subprocess.Popen(
                child.command,
                env={**os.environ, **child.variables},
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR if child.is_task else log,
                stderr=log,
                # Ctrl-C must reach the supervisor alone, which stops the children in order.
                process_group=0,
            )
        child.started_at = time.monotonic()
        self._write_pid_file()

    def _folder_identity(self) -> list[int]:
        """Return what tells the folder from its copies, even after it has been moved."""
        status = self._folder.path.stat()
        return [status.st_dev, status.st_ino]

    def _write_pid_file(self) -> None:
        entries = {}
        for child in self._children:
            with suppress(psutil.Error):
                if child.process:
                    entries[child.name] = {
                        "pid": child.process.pid,
                        "folder": self._folder_identity(),
                        "created": psutil.Process(child.process.pid).create_time(),
                        "stop_seconds": child.stop_seconds,
                        "is_server": child.is_server,
                    }
        write_private(self._pid_file, json.dumps(entries))


def _stop_in_order(running: Sequence[tuple[psutil.Process, float, bool]]) -> None:
    """Stop our own processes together, and then the servers that they were using."""
    for servers in (False, True):
        with ThreadPoolExecutor(max(len(running), 1)) as pool:
            for process, stop_seconds, is_server in running:
                if is_server == servers:
                    pool.submit(_stop, process, stop_seconds)


def _stop(process: psutil.Process, stop_seconds: float) -> None:
    """Terminate a child's process group, and kill it if it has not ended in time."""
    for signal_number, seconds in ((signal.SIGTERM, stop_seconds), (signal.SIGKILL, 5)):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal_number)
            os.killpg(process.pid, signal.SIGCONT)  # A suspended process would not react.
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
