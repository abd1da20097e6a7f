"""What the clients do when a request is turned away, or is too much for one job."""

import asyncio
import time
from email.utils import formatdate
from itertools import chain, repeat

import httpx
import pytest

from teamlore import AsyncClient, Client, TeamloreError, TooLarge, Unavailable
from teamlore.local.spool import Spool
from teamlore.sdk import batches
from teamlore.sdk.calls import jobs, memories
from teamlore.sdk.transport import RetryPolicy
from teamlore_core import limits
from tests.stand_ins import stand_in


class Blocking:
    """An `AsyncClient` that is called as a `Client` is."""

    def __init__(self, *arguments, **options):
        self.make = lambda: AsyncClient(*arguments, **options)

    def __getattr__(self, name):
        async def call(*arguments, **options):
            async with self.make() as client:
                return await getattr(client, name)(*arguments, **options)

        return lambda *arguments, **options: asyncio.run(call(*arguments, **options))


both_clients = pytest.mark.parametrize("client", [Client, Blocking])


@pytest.fixture
def small_jobs(monkeypatch):
    monkeypatch.setattr(limits, "ITEMS_PER_JOB", 2)
    monkeypatch.setattr(batches, "_ITEMS", 2)


def pauses(status, retry_after, *, repeatable):
    patience = RetryPolicy(60, repeatable=repeatable)
    response = httpx.Response(status, headers={"Retry-After": retry_after})
    return [patience.pause_after(response) for _ in range(4)]


@both_clients
def test_any_call_is_sent_again_after_a_429(client):
    replies = iter([(429, {}), (429, {}), (200, {"ended": 1, "offered": []})])
    with stand_in(lambda *_: next(replies)) as (url, seen):
        assert client(url, "token").close_task("shop", "export").ended == 1
    assert seen == [{"namespace": "shop", "task": "export"}] * 3


def test_after_a_503_only_what_is_safe_is_repeated_and_not_for_long():
    assert pauses(503, "2", repeatable=True) == [2, 2, 2, None]
    assert pauses(503, "2", repeatable=False) == [None] * 4
    assert not memories.save("shop", "A note").is_repeatable
    assert memories.save("shop", "A note", idempotency_key="1").is_repeatable
    assert memories.recall("shop", "A note?").is_repeatable


def test_a_wait_is_read_as_seconds_or_a_date_and_kept_within_the_timeout():
    assert pauses(429, "7", repeatable=False) == [7] * 4
    assert 0 < pauses(429, formatdate(time.time() + 50), repeatable=False)[0] <= 50
    for unusable in ("61", "9" * 400, "-1", "soon", "", "1 Jan 99999 00:00 GMT"):
        assert pauses(429, unusable, repeatable=True) == [None] * 4


def test_what_is_throttled_to_the_end_stays_in_the_spool(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(tmp_path))
    with stand_in(lambda *_: (429, {"detail": "Too many."})) as (url, _):
        spool = Spool(url)
        spool.add(memories.save("shop", "A note"))
        replayed = spool.replay(Client(url, "token", timeout=0.5))
    assert isinstance(replayed.stopped_by, Unavailable)
    assert (spool.backlog().waiting, spool.backlog().refusals) == (1, [])


@both_clients
def test_a_large_import_goes_in_parts_with_its_manifest_last(client, writer, small_jobs):
    writer.send_documents({"old.md": "# Queues\n\nWe use a job table."}, manifest=["old.md"])
    before = writer.by_ref()["old.md"]
    items = [
        {"ref": "a.md", "text": "# Dates\n\nWe store UTC."},
        {"ref": "broken.md"},
        {"ref": "new.md", "text": "# Queues\n\nWe use a job table."},
    ]
    options = {"manifest": ["a.md", "new.md"], "idempotency_key": "once"}
    sdk = client(writer.url, writer.token)

    receipt = sdk.ingest(writer.namespace, "documents", items, **options)

    assert writer.wait(receipt.job_id).progress.renamed == 1
    assert [[error.ref for error in job.errors] for job in receipt.earlier] == [["broken.md"], []]
    assert set(writer.by_ref()) == {"a.md", "new.md"} and writer.by_ref()["new.md"].id == before.id
    assert sdk.ingest(writer.namespace, "documents", items, **options).job_id == receipt.job_id


def test_no_manifest_follows_a_part_that_was_cancelled(writer, held_back):
    job = writer.cancel_job(held_back("A note"))
    with pytest.raises(TeamloreError, match=f"job {job.id} ended cancelled"):
        batches.require_completed(job)


def test_large_items_are_split_by_size_and_a_manifest_over_the_limit_sends_nothing():
    items = [{"ref": f"{number}.md", "text": "word " * 600_000} for number in range(3)]
    calls = batches.split_ingest(jobs.ingest("shop", "documents", items, manifest=["0.md"]))
    sent = [(len(call.fields["items"]), call.fields["manifest"]) for call in calls]
    assert sent == [(1, None), (1, None), (1, None), (0, ["0.md"])]
    with pytest.raises(TooLarge, match="100,000"):
        batches.split_ingest(jobs.ingest("shop", "documents", [], manifest=["a"] * 100_001))


def test_a_spooled_write_that_gets_a_500_waits_and_holds_up_no_other(tmp_path, monkeypatch):
    def answer(path, headers, body):
        return (500, {}) if body["items"] == [{"content": "first"}] else (202, {"job_id": "1"})

    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(tmp_path))
    with stand_in(answer) as (url, _):
        spool = Spool(url)
        for content in ("first", "second"):
            spool.add(jobs.ingest("shop", "notes", [{"content": content}]))
        replayed = spool.replay(Client(url, "token"))
    assert (len(replayed.replies), spool.backlog().waiting) == (1, 1) and replayed.stopped_by


def test_waiting_outlasts_a_restart_but_not_a_server_that_never_answered():
    job = dict.fromkeys(["source", "error", "finished_at"]) | {
        "id": "1",
        "namespace": "shop",
        "kind": "notes",
        "submitted_by": "ada",
        "attempts": 1,
        "progress": {},
        "errors": [],
        "warnings": [],
        "created_at": "2026-03-01T00:00:00Z",
    }
    running, completed = ((200, job | {"state": state}) for state in ("running", "completed"))
    away = (502, {"detail": "Away"})

    def wait(*answers, timeout=60):
        replies = (httpx.Response(code, json=body) for code, body in chain(answers, repeat(away)))
        client = Client("http://teamlore.test", "token", timeout=timeout)
        server = httpx.MockTransport(lambda _: next(replies))
        client._http = httpx.Client(base_url=client.url, transport=server)
        return client.wait("1")

    assert wait(running, away, away, completed).state == "completed"
    with pytest.raises(Unavailable, match="Away"):
        wait(away, completed)
    with pytest.raises(Unavailable):
        wait(running, timeout=0.5)
