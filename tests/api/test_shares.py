"""One user's requests wait for each other, and for nobody else's."""

import asyncio
import dataclasses
import time
from collections import deque
from types import SimpleNamespace

import pytest
from litestar.testing import TestClient

from teamlore import Invalid
from teamlore_api.app import create_app
from teamlore_api.shares import FairShares
from teamlore_core import limits
from teamlore_core.cancellation import Cancelled, cancel_when, stop_if_cancelled
from teamlore_core.errors import TooManyRequests, Unavailable
from teamlore_core.paths import glob_matches
from teamlore_engine import health
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.context.warm_up import warm_up
from teamlore_engine.recall import relevance
from tests.harness import tool_call


class Api:
    """Its requests run until `done` is set, and stop if they are cancelled."""

    def __init__(self):
        self.backend = SimpleNamespace(
            refusals=deque(), settings=SimpleNamespace(requests_at_once=1)
        )
        self.shares, self.done, self.started = FairShares(self.backend), asyncio.Event(), []

    async def send(self, user, path, hung_up=None):
        unread = [{"type": "http.request", "body": b""}]

        async def receive():
            return unread.pop() if unread else await (hung_up or asyncio.Event()).wait()

        async def work(*_):
            self.started.append((user, path))
            while not self.done.is_set():
                stop_if_cancelled()
                await asyncio.sleep(0)

        scope = {"user": SimpleNamespace(user=SimpleNamespace(id=user)), "path": path, "state": {}}
        task = asyncio.create_task(self.shares.handle(scope, receive, None, work))
        await settle()
        return task


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


def test_a_flood_holds_up_neither_a_colleague_nor_a_hook_and_its_excess_is_refused():
    async def story():
        api = Api()
        flood = [await api.send("a", "/v1/recall") for _ in range(limits.REQUESTS_IN_FLIGHT + 1)]
        others = [await api.send("b", "/v1/recall"), await api.send("a", "/v1/context")]

        assert api.started == [("a", "/v1/recall"), ("b", "/v1/recall"), ("a", "/v1/context")]
        assert isinstance(flood.pop().exception(), TooManyRequests) and api.backend.refusals
        api.done.set()
        await asyncio.gather(*flood, *others)
        assert len(api.started) == limits.REQUESTS_IN_FLIGHT + 2

    asyncio.run(story())


@pytest.mark.parametrize(("path", "stops"), [("/v1/check", True), ("/v1/memories", False)])
def test_when_the_caller_leaves_a_read_stops_a_write_finishes_and_neither_starts(path, stops):
    async def story():
        api, hung_up = Api(), asyncio.Event()
        running, waiting = [await api.send("a", path, hung_up) for _ in range(2)]
        hung_up.set()
        await settle()

        assert running.done() == stops
        api.done.set()
        await asyncio.gather(running, waiting)
        assert len(api.started) == 1

    asyncio.run(story())


def test_a_read_has_a_deadline(monkeypatch):
    async def story():
        await (await Api().send("a", "/v1/recall"))

    monkeypatch.setattr(limits, "READ_SECONDS", 0)
    with pytest.raises(Unavailable, match="stopped after"):
        asyncio.run(story())


def test_over_mcp_a_read_has_that_deadline_and_a_save_has_none(backend, writer, monkeypatch):
    def call(tool, **arguments):
        return api.post(
            f"/mcp?namespace={writer.namespace}",
            json=tool_call(tool, **arguments),
            headers={"Authorization": f"Bearer {writer.token}", "Accept": "application/json"},
        ).json()["result"]

    monkeypatch.setattr(limits, "READ_SECONDS", 0)
    with TestClient(create_app(backend), base_url="http://127.0.0.1") as api:
        assert not call("save", content="Ledger runs on Postgres")["isError"]
        assert "stopped after" in call("recall", query="ledger")["content"][0]["text"]
        assert "stopped after" in call("list")["content"][0]["text"]
        monkeypatch.undo()
        assert "Postgres" in call("recall", query="ledger")["content"][0]["text"]


def test_queries_models_and_globs_stop_once_cancelled(backend):
    embedder = backend.models.current.embedder
    view = backend.database.unscoped
    with cancel_when(lambda: True):
        for work in (
            lambda: view.run("RETURN 1"),
            lambda: embedder.embed_passages(["Carts"]),
            lambda: glob_matches("*.py", "a.py"),
        ):
            with pytest.raises(Cancelled):
                work()


def test_a_note_that_would_slow_every_check_is_refused(writer):
    writer.save(writer.namespace, "Known")
    for text in ("New", "Known"):
        with pytest.raises(Invalid, match="1,000 globs"):
            writer.save(writer.namespace, text, files=[f"{n}/" + "{a,b}" * 8 for n in range(400)])
    assert writer.save(writer.namespace, "Fine", files=[f"{n}/*.{{c,h}}" for n in range(500)]).id


def test_a_huge_note_is_refused_by_its_own_limit(writer):
    with pytest.raises(Invalid, match="200,000 characters"):
        writer.save(writer.namespace, "word " * 4_000_000)


def test_a_warm_up_leaves_the_first_prompt_no_constants_to_embed(backend):
    relevance.chore_vectors.cache_clear()
    warm_up(backend)
    assert relevance.chore_vectors.cache_info().currsize == 1


def test_health_tells_anyone_of_refusals_and_of_jobs_that_wait(backend, writer, monkeypatch):
    busy = dataclasses.replace(backend, refusals=deque([time.monotonic() - 99, time.monotonic()]))
    status = dataclasses.replace(
        health.server_status(busy), unfinished={"bulk": 3}, oldest_seconds={"bulk": 150}
    )
    monkeypatch.setattr(health, "server_status", lambda _: status)
    refused, waiting = health.show_health(busy, authenticate(busy, writer.token)).warnings

    assert "refused 1 request in" in refused
    assert "3 jobs waiting or running, the oldest for 2 minutes" in waiting
