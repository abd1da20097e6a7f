"""Killing, freezing and filling the disk need a server of their own, which these tests share."""

import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import pytest

from teamlore import Unavailable
from teamlore.local.spool import Spool
from teamlore_engine.ingest import intake
from teamlore_workers.jobs.runner import run_job
from tests.chaos.faults import PARTS, frozen, graph_of
from tests.chaos.fragile_worker import DEADLY, ENDLESS, SLOW
from tests.chaos.run import run
from tests.chaos.small_disk import SmallDisk
from tests.harness import NO_OPTIONAL_MODELS, Member, Team, eventually, is_alive, stored_anywhere

NOWHERE = "http://127.0.0.1:9"
OFFLINE = {"HTTPS_PROXY": NOWHERE, "https_proxy": NOWHERE, "HF_ENDPOINT": NOWHERE}


@pytest.fixture(scope="module")
def spare(new_server):
    """Its Neo4j is on a small disk of its own, where that is allowed."""
    running = new_server()
    with closing(SmallDisk(running.data / "neo4j", megabytes=512)) as running.disk:
        running.prefix = running.disk.prefix
        yield running
        running.stop()


@pytest.fixture
def running(spare):
    if spare.process is None or spare.process.poll() is not None:
        spare.start(**NO_OPTIONAL_MODELS)
    eventually(spare.is_ready)
    return spare


@pytest.mark.slow
def test_no_write_is_lost_and_nothing_forgotten_returns_when_each_part_is_killed(running):
    """The supervisor's second start has no network."""
    writer = Team(running).member("writer")
    writer.forget(writer.remember("Atlas ships under the codename Marmot").id)
    writer.remember("Atlas is written in Go")

    outcome = run(running, writes=60, rounds=1, seed=1, variables=NO_OPTIONAL_MODELS | OFFLINE)
    assert {fault.part for fault in outcome.faults} == set(PARTS)
    assert outcome.problems == []
    assert writer.texts("Atlas codename") == ["Atlas is written in Go"]
    with graph_of(running) as graph:
        assert stored_anywhere(graph, "Marmot") == []


def test_saves_and_recall_go_on_while_redis_is_frozen(running):
    writer = Team(running).member("writer")
    with frozen(running.children()["redis"]):
        saved = writer.save(writer.namespace, "Ledger runs on Postgres")
        assert writer.texts("Ledger") == ["Ledger runs on Postgres"]
        assert any("Redis is not answering" in each for each in writer.health().problems)
    assert writer.wait(saved.job_id, timeout=120).state == "completed"


def test_a_save_is_spooled_while_neo4j_is_frozen_and_sent_by_the_next(running, shell):
    shell.act_as(running.admin)
    project = ("--namespace", "example.com/made/meanwhile")
    secret = "Staging is at postgres://app:tulip-8841@db.example/app"
    with frozen(running.children()["neo4j"]):
        refused = running.admin.http.get("/v1/namespaces")
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        said = shell.run("save", secret, *project).stdout
    assert "Neo4j is not answering" in said and "Not saved yet" in said
    (entry,) = shell.home.rglob("spool/*/*.json")
    assert "tulip" not in entry.read_text()

    eventually(running.is_ready)
    assert "sent 1" in shell.run("save", "Releases are weekly", *project).stderr
    assert len(running.admin.memories(project[1]).items) == 2 and not entry.exists()


def test_a_save_whose_answer_was_lost_is_stored_once(writer, team, shell, graph):
    shell.act_as(writer)
    shell.environment["TEAMLORE_URL"] = NOWHERE
    assert shell.json("save", "Releases are weekly")["spooled"]
    (entry,) = shell.home.rglob("spool/*/*.json")
    kept = entry.read_bytes()
    assert b'"valid_from":"2' in kept

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEAMLORE_STATE_DIR", str(entry.parents[2]))
        assert Spool(NOWHERE).replay(team.member("writer")).replies == []
        for _ in range(2):
            entry.write_bytes(kept)
            assert len(Spool(NOWHERE).replay(writer).replies) == 1
    assert graph.value("MATCH (j:Job {space: $space}) RETURN count(*)", space=team.space) == 1


def test_a_save_that_the_spool_has_no_room_for_says_so(shell):
    shell.environment |= {"TEAMLORE_URL": NOWHERE, "TEAMLORE_TOKEN": "unused"}
    with closing(SmallDisk(shell.home / ".local", megabytes=1)) as disk:
        if disk.refusal:
            pytest.skip(disk.refusal)
        shell.prefix = disk.prefix
        with disk.filled():
            said = shell.run("save", "Releases are weekly", "-n", "shop", expect=5).stderr
    assert "Nothing was saved" in said and "this machine's disk is full" in said


def test_a_full_disk_refuses_writes_until_there_is_room(running):
    if running.disk.refusal:
        pytest.skip(running.disk.refusal)
    writer = Team(running).member("writer")
    writer.remember("Ledger runs on Postgres")
    notes = [{"content": f"Queue {n} drains into table t{n}"} for n in range(30)]
    with ExitStack() as full:
        with frozen(running.children()["bulk-worker"]):
            accepted = writer.ingest(writer.namespace, "notes", notes).job_id
            full.enter_context(running.disk.filled(spare_megabytes=50))
        refused = writer.http.post(
            "/v1/memories", json={"namespace": writer.namespace, "content": "Releases are weekly"}
        )
        assert refused.status_code == 503
        assert f"disk is full: {running.data}" in refused.json()["detail"]
        assert writer.texts("Ledger") == ["Ledger runs on Postgres"]
        assert "disk is full" in eventually(lambda: writer.job(accepted).error)
        assert b"Ledger runs on Postgres" in running.admin.http.post("/v1/backup").content

    assert writer.wait(accepted, timeout=120).state == "completed"
    writer.remember("Releases are weekly")
    assert len(writer.listed()) == 32


@pytest.mark.slow
def test_a_neo4j_that_hit_the_last_byte_is_restarted_once_there_is_room(running):
    if running.disk.refusal:
        pytest.skip(running.disk.refusal)
    writer = Team(running).member("writer")
    writer.remember("Ledger runs on Postgres")
    with running.disk.filled(), pytest.raises(Unavailable), graph_of(running) as graph:
        graph.run("CREATE (:Ballast {text: $text})", text="x" * 100_000)
    eventually(running.is_ready, 300)
    writer.remember("Releases are weekly")
    assert len(writer.listed()) == 2


@pytest.fixture
def fragile_worker(server, writer, held_back, monkeypatch):
    """Starts a worker that alone hears of what `held_back` submits."""
    for queue in ("INTERACTIVE", "BULK"):
        monkeypatch.setattr(intake, queue, writer.name)
    environment = server.children()["api"].environ() | {"TEAMLORE_JOB_LEASE_SECONDS": "4"}
    command = [sys.executable, "-m", "tests.chaos.fragile_worker", writer.name]

    @contextmanager
    def start(output=None, **variables):
        with subprocess.Popen(
            command, env=environment | variables, cwd=Path(__file__).parents[2], stderr=output
        ) as worker:
            try:
                yield worker
            finally:
                worker.kill()

    return start


def test_an_item_that_kills_its_worker_fails_alone(backend, writer, held_back, fragile_worker):
    poisoned = held_back("Port 80 is open", {"ref": "b", "content": DEADLY}, "Port 443 is shut")
    beside = held_back(f"{SLOW} builds run at night", "Releases are weekly")

    def have_ended():
        return all(writer.job(each).finished_at for each in (poisoned, beside))

    exits = []
    while not have_ended():
        assert len(exits) < 8
        with fragile_worker() as worker:
            eventually(lambda worker=worker: worker.poll() or have_ended(), 300, pause=0.2)
            exits.append(worker.poll())
    assert exits == [-signal.SIGKILL] * 4 + [None]

    job = writer.job(poisoned)
    assert (job.state, job.progress.created, job.progress.linked) == ("completed", 2, 2)
    (error,) = job.errors
    assert (error.index, error.ref, error.retriable) == (1, "b", True) and "died" in error.error
    job = writer.job(beside)
    assert (job.state, job.errors, job.attempts, job.progress.linked) == ("completed", [], 1, 2)

    writer.retry_job(poisoned)
    run_job(backend, poisoned, threading.Event())
    assert writer.by_ref()["b"].content == DEADLY


def test_a_worker_that_hangs_says_where_and_dies(writer, held_back, fragile_worker, tmp_path):
    job_id = held_back(f"{ENDLESS} is the codename")
    log = tmp_path / "worker.log"
    with log.open("w") as output, fragile_worker(output, TEAMLORE_JOB_STEP_SECONDS="3") as worker:
        assert worker.wait(300) == 1
    assert "Timeout" in log.read_text() and "runner.py" in log.read_text()
    assert ENDLESS not in log.read_text()
    eventually(lambda: writer.job(job_id).state == "pending")
    writer.cancel_job(job_id)


def test_a_lost_administrator_is_recovered_on_the_server(running, shell):
    lost, laptop = running.admin, running.admin.issue_token("admin").token
    done = shell.run("recover", "--data", running.data)
    token = done.stdout.strip()
    assert "teamlore token revoke" in done.stderr
    running.admin = Member(running.url, token, "admin")
    assert running.admin.health().user.admin
    assert (running.data / "admin.token").read_text().strip() == token
    assert lost.http.get("/v1/health").status_code == 401
    assert Member(running.url, laptop, "admin").health().user.admin


def test_sigterm_stops_every_child(running):
    children = psutil.Process(running.process.pid).children(recursive=True)
    running.process.send_signal(signal.SIGTERM)
    assert running.process.wait(120) == 0
    assert len(children) >= 5 and not any(map(is_alive, children))


@pytest.mark.slow
def test_a_reindex_resumes_after_a_crash_and_its_model_outlasts_a_stop(running, shell):
    model = "sentence-transformers/all-MiniLM-L6-v2"
    writer = Team(running).member("writer")
    writer.remember("Shopping carts are stored in Redis")
    writer.send("notes", [{"content": f"Queue {n} drains into table t{n}"} for n in range(200)])
    stalled = running.children()["bulk-worker"]
    stalled.suspend()
    running.admin.reindex(model)

    assert "carts" in writer.texts("where is the basket kept?", mode="vector")[0]
    writer.remember("Invoices go out monthly")
    stalled.resume()
    eventually(lambda: running.admin.reindexing().done > 1)
    stalled.kill()

    shell.act_as(running.admin)
    state = shell.json("reindex")
    assert (state["model"], state["done"]) == (model, state["total"])
    for query, expected in (
        ("where is the basket kept?", "carts"),
        ("billing schedule", "Invoices"),
    ):
        assert expected in writer.texts(query, mode="vector")[0]

    running.stop()
    running.launch(TEAMLORE_EMBEDDING_MODEL="intfloat/e5-small-v2")
    assert running.process.wait(120) != 0 and f"embedded with {model}" in running.output.read_text()
