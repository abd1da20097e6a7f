"""Times the server over HTTP, on stores of 10,000 and 100,000 memories."""

import http.client
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import count, cycle, islice, takewhile

import httpx
import numpy as np

from bench import large_store
from bench.corpus import LARGEST, SMALLEST, Corpus
from bench.peers.processes import gigabytes
from bench.stack import OUT, running
from teamlore.sdk.batches import batches
from teamlore_core.models.jobs import FINISHED_STATES
from teamlore_engine.backend import open_backend
from teamlore_graph.database import packed
from teamlore_graph.keywords import query_terms
from teamlore_graph.store.search import SEARCH_BREADTH, lucene_query
from tests.harness import Server

_QUERIES = 200
_IMPORTED = 1_000
_DOCUMENTS = 40
_CLIENTS = 16
_IDLE_SECONDS = 60
# Until it has seen about this many, Java's compiler takes a third of the machine.
_WARMING = 2_000


class Line:
    """One kept-alive connection, with as little client overhead as Python allows."""

    def __init__(self, server: Server, headers: dict[str, str] | None = None) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
        self._headers = headers or {"Authorization": f"Bearer {server.admin.token}"}
        self._used_at = time.monotonic()

    def call(self, path: str, body: dict | None = None) -> bytes:
        payload = None if body is None else json.dumps(body).encode()
        if time.monotonic() - self._used_at > _IDLE_SECONDS:
            self._connection.close()  # The server has hung up, or is about to.
        self._used_at = time.monotonic()
        self._connection.request("POST" if body else "GET", path, payload, self._headers)
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= 400:
            raise SystemExit(f"{path} answered {reply.status}: {content!r}")
        return content


def milliseconds(work: Callable, inputs: Iterable) -> np.ndarray:
    times = []
    for each in inputs:
        started = time.perf_counter()
        work(each)
        times.append(1000 * (time.perf_counter() - started))
    return np.array(times)


class Bench:
    def __init__(self, server: Server, corpus: Corpus, size: int) -> None:
        self.server, self.corpus, self.size = server, corpus, size
        self.backend = open_backend(server.settings())
        self.model = self.backend.models.current
        self.queries = corpus.queries[:_QUERIES]
        self.line = Line(server)
        self._calls = count(1)
        self._spare = iter(corpus.spare)

    def uncached(self, query: str, line: Line | None = None, **options: object) -> bytes:
        # A `min_score` that differs each time, and excludes nothing, goes past the cache.
        body = {"namespace": LARGEST, "query": query, "min_score": next(self._calls) * 1e-12}
        return (line or self.line).call("/v1/recall", body | options)

    def other_recalls(self) -> dict[str, float]:
        same = {"namespace": LARGEST, "query": self.queries[0]}
        # Of all routes, asking whose cookie this is does the least after checking the caller.
        signed_in = httpx.post(
            f"{self.server.url}/v1/sign-in", json={"token": self.server.admin.token}
        )
        browser = Line(self.server, {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]})
        return {
            "rerank": np.median(
                milliseconds(partial(self.uncached, rerank=True), self.queries[:30])
            ),
            "cached": np.median(
                milliseconds(lambda _: self.line.call("/v1/recall", same), range(500))
            ),
            "empty": np.median(milliseconds(lambda _: browser.call("/v1/sign-in"), range(500))),
        }

    def agreement(self, namespace: str) -> float:
        """Return the share of an exact search's top ten that vector recall finds."""
        held = np.array(large_store.contents(self.corpus, self.size)[namespace])
        vectors = self.corpus.vectors(self.model.embedder, self.model.index.model)[held]
        shares = []
        for query in self.queries:
            exact = held[np.argsort(-(vectors @ self.model.embed_query(query)))[:10]]
            found = json.loads(self.uncached(query, namespace=namespace, mode="vector"))["results"]
            shares.append(len({each["ref"] for each in found} & set(map(str, exact))) / 10)
        return np.mean(shares)

    def concurrency(self) -> dict[str, float]:
        def per_second(clients: int) -> float:
            def client(first: int) -> None:
                line = Line(self.server)
                for query in self.corpus.queries[:480][first::clients]:
                    self.uncached(query, line)

            started = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                list(pool.map(client, range(clients)))
            return len(self.corpus.queries[:480]) / (time.perf_counter() - started)

        return {"one_client": per_second(1), "many_clients": per_second(_CLIENTS)}

    def saving(self) -> float:
        """Each save is linked before the next is timed, as with people saving."""
        times = []
        for content in islice(self._spare, 80):
            started = time.perf_counter()
            body = {"namespace": LARGEST, "content": content, "session": "bench"}
            saved = json.loads(self.line.call("/v1/memories", body))
            times.append(1000 * (time.perf_counter() - started))
            self.server.admin.wait(saved["job_id"])
        return np.median(times[30:])

    def importing(self) -> dict[str, float]:
        self._finish(self._submit(list(islice(self._spare, _WARMING))))
        texts = list(islice(self._spare, _IMPORTED))
        started = time.perf_counter()
        self._finish(self._submit(texts))
        imported = len(texts) / (time.perf_counter() - started)

        jobs = self._submit(list(islice(self._spare, _IMPORTED // 2)))
        during = milliseconds(
            self.uncached, takewhile(lambda _: self._runs(jobs[-1]), cycle(self.queries))
        )
        return {
            "import": imported,
            "embedder": self._bare_embedder(texts),
            "import_p95": np.percentile(during, 95),
        }

    def importing_documents(self) -> dict[str, float]:
        """Return passages a second. The namespace is new, and is deleted afterwards."""
        admin, items = self.server.admin, self.corpus.documents[:_DOCUMENTS]
        space = admin.create_namespace(name := f"documents-{time.time_ns()}").id
        started = time.perf_counter()
        self._finish([admin.ingest(name, "documents", batch).job_id for batch in batches(items)])
        seconds = time.perf_counter() - started
        query = """MATCH (:Memory {space: $space})<-[:PART_OF]-(c:Chunk)
            RETURN c.context + '\n' + c.text"""
        passages = self.backend.database.unscoped.column(query, space=space)
        embedder = self._bare_embedder(passages)
        admin.delete_namespace(name)
        return {"documents": len(passages) / seconds, "documents_embedder": embedder}

    def resident_gigabytes(self) -> float:
        return gigabytes(self.server.process.pid)

    def tidy(self) -> None:
        self.server.admin.forget_all(LARGEST, session="bench")
        view = self.backend.database.unscoped
        view.run("MATCH (t:Tombstone) DELETE t")  # Or the next import would skip those texts.

    def bare(self, query: str) -> None:
        """Embed, and ask each index for as many ids as recall does."""
        space = self._largest_space
        vector = packed(self.model.embedder.embed_queries([query])[0])
        view = self.backend.database.unscoped
        view.value(
            f"""MATCH (c:Chunk) SEARCH c IN (VECTOR INDEX {self.model.index.name} FOR $vector
                WHERE c.audience = $space LIMIT {SEARCH_BREADTH}) SCORE AS score
            WITH c, score LIMIT 40 RETURN collect([c.memory_id, score])""",
            vector=vector,
            space=space,
        )
        view.value(
            """CALL db.index.fulltext.queryNodes('chunk_terms', $lucene, {limit: 40})
            YIELD node, score RETURN collect([node.memory_id, score])""",
            lucene=lucene_query([space], query_terms(query) or ["none"]),
        )

    @cached_property
    def _largest_space(self) -> str:
        return next(
            each.id for each in self.server.admin.namespaces().items if each.name == LARGEST
        )

    def _bare_embedder(self, texts: list[str]) -> float:
        """Return texts a second, with the whole machine to itself."""
        started = time.perf_counter()
        self.model.embedder.embed_passages(texts)
        return len(texts) / (time.perf_counter() - started)

    def _submit(self, texts: list[str]) -> list[str]:
        notes = [{"content": text, "session": "bench"} for text in texts]
        return [
            self.server.admin.ingest(LARGEST, "notes", batch).job_id for batch in batches(notes)
        ]

    def _finish(self, jobs: list[str]) -> None:
        while any(map(self._runs, jobs)):
            time.sleep(0.1)
        if any(self.server.admin.job(each).progress.skipped for each in jobs):
            raise SystemExit("An import skipped texts, so its time would be too short.")

    def _runs(self, job_id: str) -> bool:
        return json.loads(self.line.call(f"/v1/jobs/{job_id}"))["state"] not in FINISHED_STATES


def in_turns(works: Sequence[Callable], queries: Sequence[str]) -> np.ndarray:
    """Warm each up, then time them in turns, so that a slow spell of the machine falls on all."""
    for work in works:
        milliseconds(work, islice(cycle(queries[_QUERIES:]), _WARMING))
    turns = [milliseconds(lambda work, q=q: work(q), works) for q in queries[:_QUERIES]]
    return np.array(turns).T


@contextmanager
def bench_on(corpus: Corpus, size: int) -> Iterator[Bench]:
    OUT.mkdir(exist_ok=True)
    with running(OUT / f"store-{size}") as server:
        large_store.fill(server, corpus, large_store.contents(corpus, size))
        bench = Bench(server, corpus, size)
        bench.tidy()
        yield bench
        bench.backend.database.close()


def measure(corpus: Corpus) -> dict[str, dict[str, float]]:
    with bench_on(corpus, corpus.size // 10) as small, bench_on(corpus, corpus.size) as large:
        tenth, full, floor = in_turns((small.uncached, large.uncached, large.bare), corpus.queries)
        figures = {"recall": np.median(full), "recall_p95": np.percentile(full, 95)}
        figures |= {"floor": np.median(floor), **large.other_recalls(), **large.concurrency()}
        figures |= {
            "exact_small": large.agreement(SMALLEST),
            "exact_large": large.agreement(LARGEST),
        }
        figures |= {
            "save": large.saving(),
            **large.importing(),
            "memory": large.resident_gigabytes(),
        }
        # Saving and importing come first, so that every process has loaded its models.
        smaller = {"recall": np.median(tenth), "save": small.saving(), **small.importing()}
        smaller |= {**small.importing_documents(), "memory": small.resident_gigabytes()}
        both = {"small": smaller, "large": figures}
    return {size: {name: float(n) for name, n in each.items()} for size, each in both.items()}
