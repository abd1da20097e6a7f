"""Runs a peer's server for a while, and measures its memory."""

import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from teamlore_deploy.ports import LOOPBACK

_PATIENCE = 600


@contextmanager
def running(
    command: Sequence[str | Path], log: Path, is_ready: Callable[[], bool], **options: Any
) -> Iterator[int]:
    """Yield the id of the process, once it is ready."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + _PATIENCE
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{Path(command[0]).name} did not start; {log} says why.")
            time.sleep(0.2)
        yield process.pid
    finally:
        process.send_signal(signal.SIGINT)  # On SIGTERM, PostgreSQL would wait for its clients.
        try:
            process.wait(_PATIENCE)
        finally:
            process.kill()


def gigabytes(pid: int) -> float:
    """Return the memory of a process and its children, with shared pages counted once."""
    parent, total = psutil.Process(pid), 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)  # Only Linux has the first.
    return total / 1e9


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
