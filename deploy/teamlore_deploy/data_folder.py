"""The folder that holds one server's store, passwords and logs."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from teamlore_core.atomic import atomic_write
from teamlore_core.errors import Misconfigured
from teamlore_core.locations import ADMIN_TOKEN_FILE, LISTENING_FILE, SERVER_URL_FILE

# Tells the children of `teamlore serve` where `DataFolder.set_up_lock` is.
SET_UP_LOCK_VARIABLE = "_TEAMLORE_SET_UP_LOCK"


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.admin_token = self.path / ADMIN_TOKEN_FILE
        self.logs = self.path / "logs"
        self.backups = self.path / "backups"
        self.neo4j = self.path / "neo4j"
        self.store = self.neo4j / "data"
        # `scrub` builds its new store here, on the same disk, so that a rename can swap them.
        self.staging = self.neo4j / "staging"
        self._replaced_store = self.staging / "replaced"
        # Files that describe the running server, and mean nothing once it has stopped.
        self.run = self.path / "run"
        self.set_up_lock = self.run / "set-up.lock"
        self._neo4j_uri = self.run / "neo4j.uri"
        self._listening = self.path / LISTENING_FILE

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for this process. The system frees it however the process ends."""
        try:
            for folder in (self.path, self.logs, self.neo4j, self.run):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self.run / "lock", timeout=0)
            lock.acquire()
        except Timeout:
            raise Misconfigured(
                f"Another server is using {self.path}. Stop it, or choose another --data."
            ) from None
        except OSError as error:
            raise Misconfigured(f"Cannot use {self.path} for data: {error.strerror}.") from None
        try:
            # `replace_store` was cut short. The old store is whole, so that one goes back.
            if self._replaced_store.exists() and not self.store.exists():
                self._replaced_store.rename(self.store)
            yield
        finally:
            self._neo4j_uri.unlink(missing_ok=True)
            self._listening.unlink(missing_ok=True)
            lock.release()

    def replace_store(self) -> None:
        """Put the staged store in the place of the present one, which moves into `staging`."""
        os.sync()
        self.store.rename(self._replaced_store)
        (self.staging / self.store.name).rename(self.store)
        os.sync()

    def clear_staging(self) -> None:
        """Delete the staging folder, unless a failed `replace_store` left the only store in it."""
        if self.staging.exists() and self.store.exists():
            shutil.rmtree(self.staging)

    def password(self, name: str) -> str:
        """Return the password of Neo4j or Redis, which is generated on first use."""
        file = self.path / f"{name}.password"
        if not file.exists():
            write_private(file, secrets.token_hex(24))
        return file.read_text().strip()

    def write_admin_token(self, token: str) -> None:
        write_private(self.admin_token, token + "\n")

    def announce(self, url: str, listening: str, neo4j_uri: str) -> None:
        """Record where the server listens, for the commands that run on this machine."""
        write_private(self._listening, listening)
        write_private(self.path / SERVER_URL_FILE, url + "\n")
        write_private(self._neo4j_uri, neo4j_uri)

    def running_neo4j_uri(self) -> str | None:
        return self._neo4j_uri.read_text() if self._neo4j_uri.exists() else None


def write_private(file: Path, text: str) -> None:
    """Replace a file atomically and durably, with mode 0600 from its first byte."""
    atomic_write(file, text.encode(), durable=True)
