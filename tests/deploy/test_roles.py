"""compose.yaml's own commands, beside the test server's API and workers, all on one store."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

from teamlore import Client
from teamlore_core.errors import NotFound, Unauthorized
from teamlore_core.times import now
from teamlore_deploy.ports import free_ports
from teamlore_graph.archives import schedule
from teamlore_workers.jobs.worker import _BACKUP_SECONDS
from tests.deploy.composed import SERVICES, Service
from tests.harness import Member, eventually


def last_backup_began(backend, at):
    record = {"backup_began_at": at, "backup_finished_at": None, "backup_error": None}
    backend.database.unscoped.run("MATCH (s:Store) SET s += $record", record=record)


@pytest.fixture(scope="module")
def composed(server, backend, tmp_path_factory):
    """As after `docker compose up --scale bulk-worker=2`, with no backup due yet."""
    folder, backups = tmp_path_factory.mktemp("composed"), tmp_path_factory.mktemp("backups")
    env_file = {"TEAMLORE_BACKUP_DIR": str(backups), "TEAMLORE_BACKUP_HOURS": "24"}
    env_file["WEB_CONCURRENCY"] = "4"  # Hosting platforms set it.
    names = ("api", "interactive-worker", "bulk-worker", "bulk-worker")
    api, *workers = (Service(name, server, folder, **env_file) for name in names)
    last_backup_began(backend, now())
    with ExitStack() as stack:
        stack.callback(last_backup_began, backend, None)
        for service in (api, *workers):
            stack.callback(service.start().stop)
        api.wait_until_healthy()
        for worker in workers:
            worker.wait_until_it_takes_jobs()
        yield SimpleNamespace(api=api, workers=workers, backups=backups)


@pytest.fixture
def elsewhere(composed, writer):
    """The same writer, whom the load balancer sends to the second API."""
    return Member(composed.api.url, writer.token, writer.name, writer.namespace)


def test_each_health_check_tells_up_from_down(server, composed, tmp_path):
    assert composed.api.is_healthy()
    assert not Service("api", server, tmp_path).is_healthy()
    ports = {"neo4j": "7687", "redis": "6379", "interactive-worker": "6379", "bulk-worker": "6379"}
    for name, port in ports.items():
        service = Service(name, server, tmp_path)
        assert service.is_healthy()
        service.addresses[port] = str(free_ports(1)[0])
        assert not service.is_healthy()
    assert composed.api.execute(
        *SERVICES["bulk-worker"]["healthcheck"]["test"][1:-1], "none"
    ).returncode


def test_the_model_fetcher_ends_well(server, tmp_path):
    fetcher = Service("model-fetcher", server, tmp_path).start()
    assert fetcher.process.wait(600) == 0
    assert "Going on without it" not in fetcher.log.read_text()


def test_the_first_token_comes_from_recover(composed):
    token = composed.api.execute("teamlore", "recover", "operator").stdout.strip()
    assert Client(composed.api.url, token).health().user.admin


def test_a_write_through_one_api_is_seen_at_once_through_the_other(writer, elsewhere):
    def seen():
        # The second of each answer comes from the cache.
        answers = [each.texts("where do carts live?") for each in (writer, elsewhere) * 2]
        assert all(answer == answers[0] for answer in answers)
        return answers[0]

    assert seen() == []
    saved = writer.remember("Carts live in Redis")
    assert seen() == ["Carts live in Redis"]
    elsewhere.edit(saved.id, content="Carts live in Postgres")
    assert seen() == ["Carts live in Postgres"]
    writer.forget(saved.id)
    assert seen() == []


def test_a_lost_role_and_a_revoked_token_hold_at_once_on_the_other(team, writer, elsewhere):
    saved = writer.remember("Ledger is being sold")
    assert elsewhere.texts("Ledger") == [saved.content]
    team.admin.revoke(team.namespace, writer.name)
    with pytest.raises(NotFound):
        elsewhere.texts("Ledger")

    issued = team.admin.issue_token(writer.name)
    holder = Client(elsewhere.url, issued.token)
    assert holder.health().user.name == writer.name
    team.admin.revoke_token(issued.id)
    with pytest.raises(Unauthorized):
        holder.health()


def test_a_browser_signed_in_by_one_api_is_known_to_the_other(writer, elsewhere):
    first, second = f"{writer.url}/v1/sign-in", f"{elsewhere.url}/v1/sign-in"
    code = {"code": elsewhere.sign_in_link().url.rpartition("/")[2]}
    headers = {"Host": "lore.example.com"}
    reply = httpx.post(first, json=code, headers=headers).raise_for_status()
    assert httpx.post(second, json=code).status_code == 401

    headers["Cookie"] = reply.headers["set-cookie"].partition(";")[0]
    headers["X-CSRF-Token"] = reply.json()["csrf"]
    assert httpx.get(second, headers=headers).json()["user"]["name"] == writer.name
    httpx.delete(second, headers=headers).raise_for_status()
    assert httpx.get(first, headers=headers).status_code == 401


def test_ten_identical_saves_at_once_make_one_memory(writer, elsewhere):
    with ThreadPoolExecutor(10) as pool:
        callers = [writer, elsewhere] * 5
        saved = list(pool.map(lambda c: c.save(c.namespace, "Builds use Node 22"), callers))
    (memory,) = writer.listed()
    assert {each.id for each in saved} == {memory.id}


def test_a_job_that_every_worker_hears_of_runs_once(backend, writer, elsewhere):
    jobs = []
    for n, caller in enumerate([writer, elsewhere] * 2):
        note = {"content": f"Queue {n} drains into table t{n}"}
        jobs.append(caller.ingest(caller.namespace, "notes", [note]).job_id)
        for queue in ("interactive", "bulk") * 3:
            backend.queue.notify(jobs[-1], queue)
    finished = [writer.wait(job, timeout=120) for job in jobs]
    assert {(job.state, job.attempts) for job in finished} == {("completed", 1)}
    assert len(writer.listed()) == len(jobs)


def test_two_workers_take_one_scheduled_backup_between_them(backend, graph, composed):
    assert list(composed.backups.iterdir()) == []
    last_backup_began(backend, None)
    eventually(lambda: schedule.latest(graph).finished_at)
    time.sleep(_BACKUP_SECONDS + 1)  # By then the other has looked as well.
    assert len(list(composed.backups.iterdir())) == 1
    assert sum(each.log.read_text().count("Backed up to") for each in composed.workers) == 1
