"""A small file system that only chosen processes see, for filling up."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

_HOLD = 'mount -t tmpfs -o "size=$1m" tmpfs "$0" && echo mounted && exec cat'


class SmallDisk:
    """Commands that begin with `prefix` find it at the folder. `refusal` says why there is none."""

    def __init__(self, folder, megabytes):
        self.prefix, self.refusal, self._holder = [], None, None
        if not (shutil.which("unshare") and shutil.which("nsenter")):
            self.refusal = "a mount namespace needs Linux, unshare and nsenter"
            return
        folder.mkdir(parents=True)
        self._holder = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", _HOLD, folder, str(megabytes)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if (said := self._holder.stdout.readline().strip()) != "mounted":
            self.refusal = f"no mount namespace is allowed here: {said}"
            return
        pid = self._holder.pid
        self.prefix = ["nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials"]
        self._filler = Path(f"/proc/{pid}/root{folder}/filler")

    def close(self):
        if self._holder:
            self._holder.communicate()

    @contextmanager
    def filled(self, spare_megabytes=0):
        with self._filler.open("wb", buffering=0) as filler:
            while (size := shutil.disk_usage(self._filler).free - spare_megabytes * 2**20) > 0:
                try:
                    os.posix_fallocate(filler.fileno(), filler.seek(0, os.SEEK_END), size)
                except OSError as error:
                    if error.errno != errno.ENOSPC:  # Or Neo4j took some of the room meanwhile.
                        raise
        try:
            yield
        finally:
            self._filler.unlink()
