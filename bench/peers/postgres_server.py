"""A PostgreSQL with pgvector, on loopback, for mem0 or Hindsight."""

import os
import pwd
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.peers.environment import postgres_programs
from bench.peers.processes import running
from teamlore_deploy.ports import LOOPBACK, free_ports

_SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    # The largest store and its indexes stay in memory. Only pages that are read take any.
    "shared_buffers": "1GB",
    "work_mem": "32MB",
    "random_page_cost": "1.1",
    "jit": "off",
    # These only make loading cheaper.
    "maintenance_work_mem": "1GB",
    "max_parallel_maintenance_workers": "0",
    "max_wal_size": "4GB",
    "synchronous_commit": "off",
}


@dataclass(frozen=True)
class Postgres:
    url: str
    pid: int

    def hnsw_scans(self) -> int:
        """Return how often the largest HNSW index has been searched, by clients that have left."""
        query = """SELECT coalesce((
            SELECT idx_scan FROM pg_stat_user_indexes
            WHERE pg_get_indexdef(indexrelid) LIKE '%USING hnsw%'
            ORDER BY pg_relation_size(indexrelid) DESC LIMIT 1), 0)"""
        return int(
            subprocess.check_output([postgres_programs() / "psql", "-XAtc", query, self.url])
        )


@contextmanager
def running_postgres(store: Path) -> Iterator[Postgres]:
    programs, user = postgres_programs(), _unprivileged()
    data, password = store / "postgres", store / "password"
    if not data.exists():
        store.mkdir(exist_ok=True)
        password.touch(0o600)
        password.write_text(secrets.token_hex())
        data.mkdir()
        for path in (data, password) if user else ():
            os.chown(path, user["user"], user["group"])
        if subprocess.run(["test", "-w", data], **user).returncode:
            raise SystemExit(
                f"PostgreSQL refuses to run as root, and `nobody` cannot reach {data}."
            )
        options = ["--username=postgres", f"--pwfile={password}", "--auth=scram-sha-256"]
        options += ["--encoding=UTF8", "--locale-provider=builtin", "--locale=C.UTF-8", "--no-sync"]
        subprocess.check_output([programs / "initdb", *options, data], **user)

    [port] = free_ports(1)
    settings = [f"--{name}={value}" for name, value in (_SETTINGS | {"port": port}).items()]
    command = [programs / "postgres", "-D", data, *settings]
    probe = [programs / "pg_isready", "-q", "-U", "postgres", "-h", LOOPBACK, "-p", str(port)]
    with running(
        command, store / "postgres.log", lambda: not subprocess.call(probe), **user
    ) as pid:
        url = f"postgresql://postgres:{password.read_text()}@{LOOPBACK}:{port}/postgres"
        yield Postgres(url, pid)


def _unprivileged() -> dict[str, Any]:
    """Return the options that run a program as `nobody`, if this is root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": [], "cwd": "/"}
