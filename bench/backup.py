"""Backs the large store up, and restores it on a new server: `python -m bench.backup DATA`."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from bench import large_store
from bench.corpus import LARGEST, Corpus
from bench.stack import OUT, publish, running, table
from teamlore_graph.database import Database
from tests.harness import COMMAND, Server

_QUERIES = 100
_COUNTS = """
    RETURN [COUNT { (:Memory) }, COUNT { (:Chunk) }, COUNT { (:Memory)-->(:Memory) },
        COUNT { (:Entity) }, COUNT { (:Memory)-->(:Entity) }]
    """


def measured(server: Server, *arguments: str | Path) -> tuple[int, int, int]:
    """Run a command, and return its seconds, its highest MB, and what the API's rose by."""
    api = server.children()["api"]
    before = api_peak = api.memory_info().rss
    own_peak, started = 0, time.monotonic()
    login = {"TEAMLORE_URL": server.url, "TEAMLORE_TOKEN": server.admin.token}
    command = psutil.Popen([COMMAND, *arguments], env=os.environ | login, stdin=subprocess.DEVNULL)
    while command.poll() is None:
        own_peak = max(own_peak, command.memory_info().rss)
        api_peak = max(api_peak, api.memory_info().rss)
        time.sleep(0.2)
    if command.returncode:
        raise SystemExit(f"`teamlore {arguments[0]}` failed.")
    return round(time.monotonic() - started), own_peak >> 20, (api_peak - before) >> 20


def counts(server: Server) -> list[int]:
    database = Database(server.settings())
    try:
        return database.unscoped.value(_COUNTS)
    finally:
        database.close()


def answers(server: Server, corpus: Corpus) -> list[list[str]]:
    recalled = (server.admin.recall(LARGEST, query) for query in corpus.queries[:_QUERIES])
    return [[result.id for result in each.results] for each in recalled]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that docs/reference/benchmarks.md describes"
    )
    parser.add_argument("--size", type=int, default=100_000, help="about how many memories")
    arguments = parser.parse_args()
    corpus = Corpus(arguments.data, 100_000)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "all.jsonl.gz")
        with running(OUT / f"store-{arguments.size}") as old:
            large_store.fill(old, corpus, large_store.contents(corpus, arguments.size))
            backup = measured(old, "backup", file)
            held, before = counts(old), answers(old, corpus)
        with running() as new:
            restore = measured(new, "restore", file)
            restored, after = counts(new), answers(new, corpus)
        megabytes = file.stat().st_size >> 20
    pairs = list(zip(before, after, strict=True))
    same_first = np.mean([a[:1] == b[:1] for a, b in pairs])
    same_ten = np.mean([len(set(a) & set(b)) / len(a) for a, b in pairs if a])
    publish(
        "backup.md",
        table(
            ("Command", "Seconds", "Its peak MB", "API's added MB"),
            [("backup", *backup), ("restore", *restore)],
        ),
        table(
            ("Store", "Memories", "Chunks", "Relations", "Entities", "Mentions"),
            [("old", *held), ("new", *restored)],
        ),
        table(("File, MB", "Same first", "Same top 10"), [(megabytes, same_first, same_ten)]),
    )


if __name__ == "__main__":
    main()
