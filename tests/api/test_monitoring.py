import dataclasses
import json
import logging
import re
from contextlib import closing

import httpx
import pytest
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families

from teamlore_api.request_ids import request_id
from teamlore_core.times import DAY, now
from teamlore_deploy.logs import JsonFormatter, PlainFormatter
from teamlore_deploy.ports import free_ports
from teamlore_engine.archives import backups
from teamlore_engine.health import problems_in, server_status, warnings_of
from teamlore_engine.queue import count_workers
from teamlore_graph.archives import schedule
from teamlore_graph.database import Database
from tests.harness import eventually


def sample(text, name, **labels):
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return next(s.value for s in samples if (s.name, s.labels) == (f"teamlore_{name}", labels))


def test_a_bot_without_a_role_reads_latency_queues_and_failures_but_no_names(team, writer):
    saved = writer.remember("Ledger runs on Postgres")
    writer.memory(saved.id)
    writer.http.get(f"/no/such/{team.namespace}")
    assert writer.send("notes", [{"content": " "}]).state == "failed"

    text = team.member(bot=True).http.get("/metrics").text
    shown = {"method": "GET", "route": "/v1/memories/{id}", "status": "200"}
    assert sample(text, "request_seconds_sum", **shown) > 0
    assert sample(text, "request_seconds_count", method="GET", route="none", status="404") >= 1
    assert sample(text, "failed_jobs") >= 1
    assert sample(text, "queue_workers", queue="bulk") >= 1
    assert sample(text, "queue_depth", queue="interactive") >= 0
    assert not any(name in text for name in (team.namespace, writer.name, saved.id))


def test_a_waiting_job_shows_in_its_queues_depth_and_age(backend, writer, held_back):
    job = held_back("The codename is Quokka")
    status = server_status(backend)
    assert status.unfinished["unserved"] >= 1
    assert status.oldest_seconds["unserved"] > 0
    writer.cancel_job(job)


def test_health_names_the_part_that_is_missing(backend):
    assert count_workers(backend.settings, ["unserved"]) == {"unserved": 0}
    no_redis = replace(backend.settings, redis_url=f"redis://127.0.0.1:{free_ports(1)[0]}")
    status = server_status(dataclasses.replace(backend, settings=no_redis))
    assert "Redis is not answering" in next(problems_in(status, is_admin=False))

    status = dataclasses.replace(status, workers={"bulk": 0}, backup_error="/srv is read-only.")
    (for_all,) = problems_in(status, is_admin=False)
    assert "teamlore worker --queue bulk" in for_all
    assert "/srv is read-only" in list(problems_in(status, is_admin=True))[1]


@pytest.mark.parametrize(
    ("days_ago", "settings", "expected"),
    [
        (1, {}, None),
        (3, {"backup_hours": 24 * 7}, None),
        (3, {"backup_hours": 24}, "no backup since 20.* bulk worker"),
        (None, {"backup_hours": 0}, r"no backup\. Unset TEAMLORE_BACKUP_HOURS"),
        (None, {"backup_dir": None}, "Set TEAMLORE_BACKUP_DIR"),
    ],
)
def test_a_store_without_a_recent_backup_is_warned_of(
    backend, graph, writer, monkeypatch, days_ago, settings, expected
):
    writer.save(writer.namespace, "Ledger runs on Postgres")
    monkeypatch.setattr(schedule, "copied_at", lambda _: days_ago and now() - days_ago * DAY)
    warning = backups.warning(graph, replace(backend.settings, **settings))
    assert re.search(expected, warning) if expected else warning is None


def test_a_disk_that_cannot_be_seen_is_warned_of(backend):
    assert "not watched" not in str(list(warnings_of(backend)))
    with closing(Database(backend.settings)) as afar:
        afar._data_folder = None
        assert "not watched" in str(list(warnings_of(dataclasses.replace(backend, database=afar))))


@pytest.mark.parametrize(("sent", "is_kept"), [("0af7651916cd43dd", True), ("a b=c", False)])
def test_a_reply_and_its_log_line_share_an_id(server, writer, sent, is_kept):
    asked = {"namespace": writer.namespace, "query": "Wombat"}
    reply = writer.http.post("/v1/recall", json=asked, headers={"X-Request-ID": sent})
    given = reply.headers["x-request-id"]
    assert (given == sent) == is_kept

    def lines():
        logged = (server.data / "logs/api.log").read_text().splitlines()
        return [line for line in logged if line.endswith(f"user={writer.name} request_id={given}")]

    (line,) = eventually(lines)
    assert "method=POST route=/v1/recall status=200 ms=" in line
    assert "x-request-id" in httpx.get(f"{server.url}/v1/health").headers


def test_both_formats_mask_secrets_and_keep_a_value_on_its_line():
    message = "Cannot reach redis://:tulip-8841@cache"
    record = logging.makeLogRecord({"msg": message, "fields": {"user": "a\nb"}})
    outer = request_id.set("0af7")
    plain, entry = PlainFormatter().format(record), json.loads(JsonFormatter().format(record))
    request_id.reset(outer)
    assert plain.endswith(r'@cache user="a\nb" request_id=0af7')
    assert (entry["user"], entry["request_id"]) == ("a\nb", "0af7")
    assert "tulip" not in plain + entry["message"]
