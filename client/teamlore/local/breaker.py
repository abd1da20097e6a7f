"""A circuit breaker that all of this machine's hooks share, so a dead server slows none of them."""

import os
import time
import zlib
from contextlib import suppress

from teamlore.sdk.state import state_folder

FAILURES = 5
OPEN_SECONDS = 60


class Breaker:
    """Its file holds a byte for each failure in a row, so that counting needs no lock."""

    def __init__(self, url: str) -> None:
        self._file = os.path.join(state_folder("breakers"), f"{zlib.crc32(url.encode()):08x}")

    def is_open(self) -> bool:
        try:
            status = os.stat(self._file)
        except FileNotFoundError:
            return False
        return status.st_size >= FAILURES and 0 <= time.time() - status.st_mtime < OPEN_SECONDS

    def failed(self) -> None:
        # On a full disk, the caller's own error says more.
        with suppress(OSError), open(self._file, "ab") as stream:
            stream.write(b".")

    def succeeded(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._file)
