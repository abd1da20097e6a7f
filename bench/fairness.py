"""What one user's load costs the others: `python -m bench.fairness DATA`."""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, cycle, islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from bench import datasets
from bench.speed import Line
from bench.stack import load, publish, running, table
from tests.harness import Member, Server, Team

_BURST = 60
_RECALLS_PER_SECOND, _RECALLS = 4, 100
_AGENTS, _HOOKS_PER_SECOND, _HOOKS = 20, 10, 300
_HOOK_SECONDS = 1.5
_EDIT = "--- /dev/null\n+++ b/app/cart.py\n@@ -0,0 +1 @@\n+import redis\n"

# A number at its end takes a query past the cache.
_numbers = count()


def call(server: Server, member: Member, path: str, **body: object) -> None:
    line = Line(server, {"Authorization": f"Bearer {member.token}"})
    line.call(path, {"namespace": member.namespace, **body})


def at_fixed_rate(works: Sequence[Callable[[], None]], per_second: float) -> np.ndarray:
    """Time each from when it was due, since waiting for the last reply would hide a stall."""
    first = time.perf_counter()

    def timed(at: int) -> float:
        due = first + at / per_second
        time.sleep(max(0, due - time.perf_counter()))
        works[at]()
        return time.perf_counter() - due

    with ThreadPoolExecutor(len(works)) as pool:
        return np.array(list(pool.map(timed, range(len(works)))))


@contextmanager
def flooding(send: Callable[[int], None]) -> Iterator[None]:
    """Send burst after burst, from another process so that this one's timers stay true."""

    def ignoring_refusals(number: int) -> None:
        with suppress(SystemExit):
            send(number)

    def flood() -> None:
        with ThreadPoolExecutor(_BURST) as pool:
            for start in count(0, _BURST):
                list(pool.map(ignoring_refusals, range(start, start + _BURST)))

    process = get_context("fork").Process(target=flood)
    process.start()
    try:
        yield
    finally:
        process.terminate()
        process.join()


def recalls(server: Server, team: Team, queries: Sequence[str]) -> str:
    colleague, greedy = team.member("reader"), team.member("reader")

    def recall(member: Member, query: str, **options: object) -> None:
        call(server, member, "/v1/recall", query=f"{query} {next(_numbers)}", **options)

    def measure() -> np.ndarray:
        asked = islice(cycle(queries), _RECALLS)
        works = [lambda query=query: recall(colleague, query) for query in asked]
        return 1000 * at_fixed_rate(works, _RECALLS_PER_SECOND)

    for query in queries:
        recall(greedy, query)
    recall(greedy, queries[0], rerank=True)
    times = {"Nothing": measure()}
    for name, rerank in (("Plain recalls", False), ("Reranked recalls", True)):
        with flooding(lambda n, r=rerank: recall(greedy, queries[n % len(queries)], rerank=r)):
            times[name] = measure()
    idle = np.quantile(times["Nothing"], 0.95)
    rows = [
        [name, round(np.quantile(ms, 0.95)), np.quantile(ms, 0.95) / idle, ms.max() / idle]
        for name, ms in times.items()
    ]
    return table(("The other user sends", "p95, ms", "Against idle p95", "Longest"), rows)


def beside_imports(server: Server, team: Team, records: list[dict], queries: Sequence[str]) -> str:
    def small_import() -> float:
        started = time.perf_counter()
        load(Team(server).member("writer"), "documents", longest_first[10:15])
        return time.perf_counter() - started

    def hook(number: int) -> None:
        agent = agents[number % _AGENTS]
        if number // _AGENTS % 2:
            call(server, agent, "/v1/check", diff=_EDIT, partial=True, blocking_only=True)
        else:
            query = f"{queries[number % len(queries)]} {next(_numbers)}"
            call(server, agent, "/v1/context", query=query, budget=700)

    longest_first = sorted(records, key=lambda each: -len(each["text"]))
    agents = [team.member("writer") for _ in range(_AGENTS)]
    alone = min(small_import(), small_import())
    large = [each | {"ref": f"{n}/{each['ref']}"} for n in range(3) for each in records]
    importers = [Team(server).member("writer") for _ in range(2)]
    jobs = {each: each.ingest(each.namespace, "documents", large).job_id for each in importers}
    time.sleep(5)
    beside = small_import()
    hooks = at_fixed_rate([lambda n=n: hook(n) for n in range(_HOOKS)], _HOOKS_PER_SECOND)
    for importer, job_id in jobs.items():
        importer.cancel_job(job_id)  # This fails if the import ended too soon.
    rows = [
        ["Five records alone, s", alone],
        ["Beside two large imports, against that", beside / alone],
        ["Hooks answered in time during those imports", np.mean(hooks < _HOOK_SECONDS)],
        ["Their p95, s", np.quantile(hooks, 0.95)],
    ]
    return table(("Measure", "Result"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.fairness", description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    records = [
        each | {"ref": f"{folder.name}/{each['ref']}"}
        for folder in datasets.record_sets(data)
        for each in datasets.documents(folder)
    ]
    files = sorted(data.glob("adr/*/questions.jsonl"))
    queries = [each["question"] for file in files for each in datasets.json_lines(file)]
    with running(TEAMLORE_REQUESTS_PER_MINUTE="") as server:
        team = Team(server)
        load(team.member("writer"), "documents", records)
        parts = recalls(server, team, queries), beside_imports(server, team, records, queries)
        publish("fairness.md", f"With {len(records)} records.\n", *parts)


if __name__ == "__main__":
    main()
