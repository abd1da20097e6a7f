"""Imports take turns, stop when cancelled, and are linked when they say that they are complete."""

import threading
from types import SimpleNamespace

import pytest

from teamlore_core.cancellation import stop_if_cancelled
from teamlore_core.models.jobs import IngestRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.ingest import intake
from teamlore_graph.store.jobs import InLine
from teamlore_workers.jobs import runner
from teamlore_workers.jobs.runner import run_job, run_next
from teamlore_workers.jobs.turns import Turns
from tests.harness import eventually, record

NEVER = threading.Event()
RECORDS = [
    {"ref": "1-redis.md", "text": record("1. Carts in Redis", "Carts live in Redis.")},
    {
        "ref": "2-postgres.md",
        "text": record("2. Carts in Postgres", "They move.", status="Accepted. Supersedes ADR-1."),
    },
]


@pytest.fixture
def send(backend, monkeypatch, team):
    """Sends imports to a queue of their own, which the server's workers do not serve."""
    queue = f"bulk-{team.space}"
    monkeypatch.setattr(intake, "_queue_for", lambda _: queue)
    monkeypatch.setattr(runner, "BULK", queue)
    monkeypatch.setattr(runner, "BATCH", 1)
    monkeypatch.setattr(backend.queue, "notify", lambda *_: None)

    def submit(member, items, source="adr"):
        request = IngestRequest(
            namespace=member.namespace, kind="documents", source=source, items=items
        )
        return intake.submit(backend, authenticate(backend, member.token), request).job_id

    return submit


def test_users_take_turns_and_then_each_users_imports():
    turns = Turns()
    large, its_next, small = (InLine(n, "a", "s", "code", n[0]) for n in ("x1", "x2", "y"))
    colleagues = InLine("z", "b", "s", "code", "x")
    line = [large, its_next, small, colleagues]
    assert turns.in_order(line) == line

    turns.charge(large, 5)
    assert turns.in_order(line) == [colleagues, small, large, its_next]
    turns.charge(colleagues, 9)
    assert turns.in_order(line)[-1] == colleagues


def test_a_long_import_gives_way_and_then_finishes(backend, team, writer, send):
    colleague, turns = team.member("writer"), Turns()
    long, short = send(writer, RECORDS), send(colleague, RECORDS[:1], "other")

    run_next(backend, long, NEVER, turns)
    paused = writer.job(long)
    assert (paused.state, paused.progress.done, paused.attempts) == ("pending", 1, 0)
    run_next(backend, long, NEVER, turns)
    assert colleague.job(short).progress.done == 1

    for _ in range(12):
        run_next(backend, long, NEVER, turns)
    assert [writer.job(each).state for each in (long, short)] == ["completed"] * 2


@pytest.mark.parametrize("cancelled", [0, 1])
def test_of_two_imports_of_one_folder_the_one_that_completes_has_linked_it(
    backend, team, writer, send, monkeypatch, cancelled
):
    ids = [send(member, RECORDS) for member in (writer, team.member("writer"))]
    monkeypatch.setattr(runner, "BATCH", 2)
    stopping = SimpleNamespace(is_set=lambda: True)
    for job_id in ids:
        run_job(backend, job_id, stopping)  # It stores one batch, and links nothing.
    writer.cancel_job(ids.pop(cancelled))
    run_job(backend, ids[0], NEVER)

    job = writer.job(ids[0])
    assert (job.state, job.progress.linked) == ("completed", 2)
    assert writer.edges("SUPERSEDES") == {("2-postgres.md", "SUPERSEDES", "1-redis.md")}


def test_a_cancelled_job_stops_in_the_middle_of_an_item(backend, writer, send, monkeypatch):
    def endless(*_):
        writer.cancel_job(job_id)
        try:
            eventually(stop_if_cancelled, 60)
        except AssertionError:
            pytest.fail("The work went on.")

    job_id = send(writer, RECORDS)
    monkeypatch.setattr(runner, "embed", endless)
    run_job(backend, job_id, NEVER)
    assert (writer.job(job_id).state, writer.listed()) == ("cancelled", [])


def test_only_the_changed_passages_of_a_document_are_embedded(backend, writer, send, monkeypatch):
    text = "# Carts\n\n## Storage\n\nCarts live in Redis.\n\n## Expiry\n\nThey last a {}.\n"
    run_job(backend, send(writer, [{"ref": "carts.md", "text": text.format("week")}]), NEVER)
    embedder, embedded = backend.models.current.embedder, []
    embed = embedder.embed_passages
    monkeypatch.setattr(embedder, "embed_passages", lambda t: embedded.extend(t) or embed(t))
    run_job(backend, send(writer, [{"ref": "carts.md", "text": text.format("month")}]), NEVER)

    assert [each for each in embedded if each.startswith("Carts >")] == [
        "Carts > Expiry\nThey last a month."
    ]
    assert "Redis" in writer.ask("where baskets are stored", mode="vector")[0].passage
