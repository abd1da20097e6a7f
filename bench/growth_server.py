"""The server's CPU time and the API's memory, for large requests and for a burst of bad ones."""

import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bench.growth_readers import HUNK, PROSE, growth, repeated
from bench.stack import running, table
from teamlore_core import limits
from tests.harness import Member, Server, Team

BURST = 32


def _document(unit: str) -> Callable[[Member, int], object]:
    return lambda user, chars: user.send_documents({"a.md": repeated(unit, chars)})


def _notes(user: Member, count: int) -> object:
    return user.send("notes", [{"content": PROSE.format(n=number)} for number in range(count)])


# The usual size, and how to send it. A write is timed until its job has completed.
REQUESTS = {
    "Save a note, characters": (2_000, lambda user, size: user.remember(repeated(PROSE, size))),
    "Import a document, characters": (10_000, _document(f"## Part {{n}}\n\n{PROSE * 5}\n\n")),
    "… on one line": (10_000, _document(PROSE)),
    "… of links": (10_000, _document("Depends on [ADR {n}]({n}.md). ")),
    "… of headings": (2_000, _document("## Part {n}\n")),
    "Import notes, items": (20, _notes),
    "Recall, characters": (2_000, lambda user, size: user.ask(repeated(PROSE, size))),
    "Context, characters": (
        2_000,
        lambda user, size: user.context(user.namespace, repeated(PROSE, size), budget=1_000),
    ),
    "Check a diff, characters": (
        50_000,
        lambda user, size: user.check(user.namespace, diff=repeated(HUNK, size)),
    ),
}


@contextmanager
def _watching(server: Server) -> Iterator[dict[str, float]]:
    """Fill in the Python processes' CPU time, and the API's memory above what it began with."""
    children = server.children()
    api = children["api"]
    ours = [api, *(process for name, process in children.items() if name.endswith("worker"))]
    used, ended = {"MB": 0.0}, threading.Event()

    def seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in ours)

    def sample(before: int) -> None:
        while not ended.wait(0.005):
            used["MB"] = max(used["MB"], (api.memory_info().rss - before) / 1e6)

    threading.Thread(target=sample, args=(api.memory_info().rss,), daemon=True).start()
    started = seconds()
    yield used
    ended.set()
    used["ms"] = max(1e3 * (seconds() - started), 10)  # The system counts in ticks of 10 ms.


def _requests(server: Server) -> str:
    def measured(send: Callable[[Member, int], object], size: int) -> dict[str, float]:
        user = Team(server).member("writer")
        user.remember(PROSE, files=["f0001"])
        with _watching(server) as used:
            send(user, size)
        return used

    rows = []
    for name, (size, send) in REQUESTS.items():
        measured(send, size)  # Models load at first use.
        usual, tenfold = measured(send, size), measured(send, 10 * size)
        memory = f"{usual['MB']:.0f} → {tenfold['MB']:.0f}"
        rows.append((name, f"{size:,}", growth(usual["ms"], tenfold["ms"]), memory))
    return table(["Request", "Usual size", "CPU ms", "API's added MB"], rows)


def _bursts(server: Server) -> str:
    user = Team(server).member("writer")
    megabyte, most = b" " * 2**20, limits.REQUEST_BYTES
    empties = {"namespace": user.namespace, "kind": "notes", "items": [{}] * 499_000}
    crowded, decodable = b"[" + b"{}," * (most // 3 - 1), json.dumps(empties).encode()
    bodies = {
        "32 MB, with its length": lambda oversized=megabyte * 32: oversized,
        "32 MB, chunked": lambda: iter([megabyte] * 32),
        "16 MB of `{},`": lambda: crowded,
        "Just under 1,000,000 values, so decoded": lambda: decodable,
    }

    def status(body: Callable[[], object]) -> int:
        return user.http.post("/v1/ingest", content=body(), timeout=300).status_code

    rows = []
    for name, body in bodies.items():
        started = time.monotonic()
        with _watching(server) as used, ThreadPoolExecutor(BURST) as pool:
            statuses = Counter(pool.map(status, [body] * BURST))
        replies = ", ".join(f"{count} × {code}" for code, count in sorted(statuses.items()))
        rows.append((name, replies, f"{time.monotonic() - started:.1f}", f"{used['MB']:.0f}"))
    return table([f"{BURST} requests at once", "Replies", "Seconds", "API's added MB"], rows)


def report() -> str:
    with running() as server:
        return f"{_requests(server)}\n{_bursts(server)}"
