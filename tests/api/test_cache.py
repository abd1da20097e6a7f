"""A second API runs in this process, and hears of the first one's writes only through Neo4j."""

import pytest
from litestar.testing import TestClient

from teamlore_api.app import create_app
from teamlore_engine.recall import cache
from teamlore_engine.recall.service import Recaller
from tests.harness import Team, record


@pytest.fixture
def searches(monkeypatch):
    """The queries that were really run, rather than answered from the cache."""
    run, queries = Recaller.recall, []
    monkeypatch.setattr(
        Recaller, "recall", lambda *call: queries.append(call[2].query) or run(*call)
    )
    return queries


@pytest.fixture
def ask(backend):
    with TestClient(create_app(backend)) as second_api:

        def call(member, query="ledger"):
            body = {"namespace": member.namespace, "query": query}
            return second_api.post("/v1/recall", json=body, headers=member.http.headers)

        yield call


def test_an_answer_is_reused_until_a_space_that_the_caller_reads_is_written(
    server, writer, ask, searches
):
    elsewhere = Team(server).member("writer")
    writer.remember("Ledger runs on Postgres")
    first = ask(writer).text
    elsewhere.remember("Unrelated")
    assert ask(writer).text == first and len(searches) == 1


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
