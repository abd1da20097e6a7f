"""A second API runs in this process, and hears of the first one's writes only through Neo4j."""

import dataclasses

import pytest
from litestar.testing import TestClient

from teamlore_api.app import create_app
from teamlore_core.times import DAY, SECOND, now, to_datetime
from teamlore_engine import cache
from teamlore_engine.context import builder as context
from teamlore_engine.recall import search
from tests.harness import Team, record, tool_call


@pytest.fixture
def searches(monkeypatch):
    """The queries that were really run, rather than answered from the cache."""
    embed, queries = search.Search._embed, []
    monkeypatch.setattr(
        search.Search, "_embed", lambda s: queries.append(s._query.text) or embed(s)
    )
    return queries


@pytest.fixture
def second_api(backend):
    backend = dataclasses.replace(backend, recall_cache=cache.RecallCache())
    with TestClient(create_app(backend), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture
def ask(second_api):
    def call(member, query="ledger", path="/v1/recall", **fields):
        body = {"namespace": member.namespace, "query": query, **fields}
        return second_api.post(path, json=body, headers=bearer(member))

    return call


def bearer(member):
    return {"Authorization": f"Bearer {member.token}"}


def pin_the_minute(monkeypatch):
    """Context's requests name the present minute, which must not end under a test."""
    monkeypatch.setattr(context, "_MINUTE", 1_000 * DAY)


def test_an_answer_is_reused_until_a_space_that_the_caller_reads_is_written(
    server, writer, ask, searches
):
    elsewhere = Team(server).member("writer")
    writer.remember("Ledger runs on Postgres")
    first = ask(writer).text
    elsewhere.remember("Unrelated")
    assert ask(writer).text == first and len(searches) == 1


def test_mcp_over_http_uses_the_cache(writer, second_api, searches):
    def call_tool():
        return second_api.post(
            f"/mcp?namespace={writer.namespace}",
            json=tool_call("recall", query="ledger"),
            headers=bearer(writer) | {"Accept": "application/json, text/event-stream"},
        ).text

    writer.remember("Ledger runs on Postgres")
    assert "Postgres" in call_tool() and "Postgres" in call_tool() and len(searches) == 1
    writer.save(writer.namespace, "Ledger is backed up nightly")
    assert "nightly" in call_tool()


def test_context_uses_the_cache(writer, ask, searches, monkeypatch):
    def notes():
        return ask(writer, path="/v1/context", budget=500).json()["text"]

    pin_the_minute(monkeypatch)
    writer.remember("Ledger runs on Postgres")
    assert "Postgres" in notes() and "Postgres" in notes() and len(searches) == 1
    writer.save(writer.namespace, "Ledger is backed up nightly")
    assert "nightly" in notes()


def test_cached_context_gives_a_memory_from_the_moment_that_it_takes_effect(
    writer, ask, searches, monkeypatch
):
    pin_the_minute(monkeypatch)
    soon = now() + 600 * SECOND
    writer.remember("Ledger moves to Postgres", valid_from=to_datetime(soon).isoformat())
    assert ask(writer, path="/v1/context", budget=500).json()["text"] == ""
    monkeypatch.setattr(context, "now", lambda: soon)
    assert "Postgres" in ask(writer, path="/v1/context", budget=500).text and len(searches) == 1


def test_every_kind_of_change_is_seen_at_once(team, writer, ask):
    reader = team.member("reader")
    saved = writer.remember("Ledger runs on Postgres")
    other = writer.remember("Audits happen yearly")
    changes = {
        "nightly": lambda: writer.save(team.namespace, "Ledger is backed up nightly"),
        "MySQL": lambda: writer.edit(saved.id, content="Ledger runs on MySQL"),
        "INFLUENCES": lambda: writer.link(other.id, "INFLUENCES", saved.id),
        "ledger.md": lambda: writer.send_documents({"ledger.md": record("Ledger", "Append only.")}),
    }
    for sign, change in changes.items():
        assert sign not in ask(reader).text
        change()
        assert sign in ask(reader).text
    writer.forget(saved.id)
    assert "MySQL" not in ask(reader).text
    team.admin.revoke(team.namespace, reader.name)
    assert ask(reader).status_code == 404


def test_one_users_answer_is_never_anothers(team, writer, ask):
    reader = team.member("reader")
    writer.remember("Ledger bores me", scope="personal")
    assert "bores" in ask(writer).text and "bores" not in ask(reader).text


def test_the_least_recently_used_answer_goes_first(writer, ask, searches, monkeypatch):
    monkeypatch.setattr(cache, "ENTRIES", 2)
    for query in "abacab":
        ask(writer, query)
    assert searches == list("abcb")
