"""Stopping and killing need a server of their own, so these tests share a second one."""

import signal
import stat

import psutil
import pytest

from teamlore import Client
from tests.harness import Server, Team, eventually


@pytest.fixture(scope="module")
def spare(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("spare"))
    yield running
    running.stop()


@pytest.fixture
def running(spare):
    if spare.process is None or spare.process.poll() is not None:
        spare.start()
    return spare


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_secrets_are_private_and_every_port_is_on_loopback(server):
    for name in ("admin.token", "neo4j.password", "redis.password"):
        assert stat.S_IMODE((server.data / name).stat().st_mode) == 0o600
    sockets = [each for child in server.children().values() for each in child.net_connections()]
    addresses = {end.ip for each in sockets for end in (each.laddr, each.raddr) if end}
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


def test_a_taken_port_or_a_folder_in_use_gets_one_line(server, shell):
    (line,) = shell.run(
        "serve", "--data", "data", "--port", str(server.port), expect=1
    ).stderr.splitlines()
    assert f"port {server.port}" in line
    (line,) = shell.run("serve", "--data", server.data, expect=1).stderr.splitlines()
    assert "Another server is using" in line
    assert server.is_ready()


def test_crashed_children_come_back(running):
    writer = Team(running).member("writer")
    writer.remember("Ledger runs on Postgres")
    for name in ("neo4j", "api"):
        running.children()[name].kill()
    eventually(lambda: running.output.read_text().count("starting it again") == 2)
    eventually(running.is_ready)
    assert writer.texts("Ledger") == ["Ledger runs on Postgres"]
    writer.remember("Workers have found Neo4j again")


def test_a_lost_administrator_is_recovered_on_the_server(running, shell):
    for token in running.admin.tokens().items:
        if token.user == "admin":
            running.admin.revoke_token(token.id)
    token = shell.json("recover", "--data", running.data)["token"]
    assert Client(running.url, token).health().user.admin
    assert (running.data / "admin.token").read_text().strip() == token


def test_a_start_after_kill_9_recovers_without_the_network_and_then_stops_cleanly(running):
    token = (running.data / "admin.token").read_text().strip()
    saved = Client(running.url, token).save("global", "Acknowledged just before the end")
    orphans = list(running.children().values())
    running.process.kill()
    running.process.wait()

    nowhere = "http://127.0.0.1:9"
    running.start(HTTPS_PROXY=nowhere, https_proxy=nowhere, HF_ENDPOINT=nowhere)
    assert alive(orphans) == []
    assert running.admin.wait(saved.job_id, timeout=120).state == "completed"

    children = psutil.Process(running.process.pid).children(recursive=True)
    running.process.send_signal(signal.SIGTERM)
    assert running.process.wait(120) == 0
    assert len(children) >= 5 and alive(children) == []


def test_ctrl_c_while_starting_leaves_no_child(spare):
    spare.stop()
    spare.launch()
    eventually(lambda: "Waiting for Neo4j" in spare.output.read_text(), 600)
    children = psutil.Process(spare.process.pid).children(recursive=True)
    spare.process.send_signal(signal.SIGINT)
    assert spare.process.wait(120) == 0
    assert children and alive(children) == []


def test_a_reindex_keeps_keywords_answering_and_resumes_after_a_crash(running, shell):
    model = "sentence-transformers/all-MiniLM-L6-v2"
    writer = Team(running).member("writer")
    writer.remember("Shopping carts are stored in Redis")
    writer.send("notes", [{"content": f"Queue {n} drains into table t{n}"} for n in range(200)])
    stalled = running.children()["bulk-worker"]
    stalled.suspend()
    running.admin.reindex(model)

    meanwhile = writer.recall(writer.namespace, "carts")
    assert "Redis" in meanwhile.results[0].content and "reindexed" in meanwhile.warnings[0]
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
