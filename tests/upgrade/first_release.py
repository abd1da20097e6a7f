"""Fills a store with the code of the first release, which is taken from the git history."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

import httpx
import pytest

from tests.harness import COMMAND, eventually, record

COMMIT = "565ce77"
NAMESPACE = "example.com/first-release/shop"
_PACKAGES = ("api", "client", "core", "deploy", "graph", "workers")

FILES = {
    "adr/0001-redis.md": record("1. Carts in Redis", "Carts are in Redis.", date="2024-01-10"),
    "adr/0002-postgres.md": record(
        "2. Carts in Postgres", "Carts are in Postgres. This supersedes ADR-1.", date="2024-06-10"
    ),
    "adr/0003-paper.md": record("3. Paper receipts", "Tills print receipts."),
    "adr/0004-digital.md": record(
        "4. Digital receipts", "Receipts are mailed. This supersedes ADR-3.", date="2099-01-01"
    ),
    "adr/0005-graphql.md": "# 5. GraphQL\n\n## Status: Rejected\n\n## Decision\n\nUse GraphQL.\n",
    ".teamlore/memory/shared/money.md": "# Money\n- Prices are cents.\n",
}


def unpack(folder):
    """Return the words that make the command after them run the first release's code."""
    root = Path(__file__).parents[2]
    packed = subprocess.run(["git", "archive", COMMIT, *_PACKAGES], cwd=root, capture_output=True)
    if packed.returncode:
        pytest.skip(f"This checkout's history does not reach the first release, {COMMIT}.")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(folder, filter="data")
    path = ":".join(str(folder / package) for package in _PACKAGES)
    prefix = ["env", f"PYTHONPATH={path}"]
    told = subprocess.run([*prefix, sys.executable, COMMAND, "--version"], capture_output=True)
    assert b"0.1.0" in told.stdout
    return prefix


def listed(server, route):
    query = {"namespace": NAMESPACE, "limit": 200}
    headers = {"Authorization": f"Bearer {server.admin.token}"}
    reply = httpx.get(f"{server.url}/v1/{route}", params=query, headers=headers, timeout=60)
    return reply.raise_for_status().json()["items"]


def wait_for_jobs(server):
    eventually(lambda: all(job["finished_at"] for job in listed(server, "jobs")), pause=0.2)


def fill(server, shell):
    """Use the first release as a team would, and return the ids of some of what it saved."""
    shell.git("init", "--quiet", "--initial-branch", "main")
    shell.commit("Start", FILES)
    shell.run("import", "docs", "adr")
    notes = {
        "guessed": ["Sessions live in Redis", "--valid-from", "2025-01-01"],
        "guess": ["We moved sessions from Redis to Postgres", "--valid-from", "2025-06-01"],
        "personal": ["I review pull requests after lunch", "--scope", "personal"],
        "forgotten": ["The codename is Bilby"],
    }
    ids = {name: shell.json("save", *words)["id"] for name, words in notes.items()}
    wait_for_jobs(server)
    shell.run("forget", ids["forgotten"])
    (ids["edited"],) = (m["id"] for m in listed(server, "memories") if "0002" in (m["ref"] or ""))
    shell.run("edit", ids["edited"], "--tag", "storage", "--file", "shop/carts.py")
    shell.run("sync", "--tool", "claude-code")
    wait_for_jobs(server)
    shell.run("export", str(shell.home / "export.jsonl"))
    return ids
