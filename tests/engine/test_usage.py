"""Counts of use, marks, and the report."""

import dataclasses
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from litestar.testing import TestClient

from teamlore import Invalid, NotFound
from teamlore_api import app
from teamlore_core.models.usage import Usage, Waiting
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.counter import UsageCounter
from teamlore_engine.usage import report
from teamlore_graph.database import View
from teamlore_graph.outages import Outage
from teamlore_graph.store import usage
from tests.harness import Team, eventually

NO_PICKLE = {"kind": "forbid_import", "value": "pickle"}
ADDS_PICKLE = "--- a/cart.py\n+++ b/cart.py\n@@ -1 +1,2 @@\n import os\n+import pickle\n"


def stored_counts(graph, memory):
    return graph.value("MATCH (u:Usage {memory_id: $id}) RETURN sum(u.count)", id=memory.id)


def ids(section):
    return [each.id for each in section.items]


def test_each_use_is_counted_without_changing_what_readers_have_cached(writer):
    here = writer.namespace
    note = writer.remember("Carts are never pickled", files=["cart.py"], rules=[NO_PICKLE])
    writer.confirm(note.id)
    writer.dismiss(note.id, "stale")
    unchanged = writer.changes(here)

    writer.ask("pickled carts"), writer.ask("pickled carts")
    writer.context(here, budget=500, memories=[note.id])
    writer.context(here, budget=500, search="pickled")
    writer.context(here, budget=500, files=["cart.py"])
    writer.why(here, "cart.py")
    writer.check(here, diff=ADDS_PICKLE)
    writer.mark(note.id, "helpful")

    eventually(lambda: writer.memory(note.id).usage.stopped)
    assert writer.memory(note.id).usage == Usage(
        volunteered=3, recalled=3, stopped=1, confirmed=1, dismissed=1, helpful=1
    )
    assert writer.changes(here) == unchanged


def test_counts_outlast_an_outage_and_add_up_across_processes(backend, writer, monkeypatch):
    def fail(*_):
        raise Outage("Neo4j is away.")

    note, counters = writer.remember("Carts expire"), [UsageCounter() for _ in range(4)]
    with monkeypatch.context() as outage:
        outage.setattr(usage, "add", fail)
        for counter in counters:
            counter.add("recalled", [note.id])
            counter.flush(backend.database)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda counter: counter.flush(backend.database), counters * 2))
    assert writer.memory(note.id).usage.recalled == 4


def test_an_api_that_stops_stores_its_counts_first(backend, writer, monkeypatch):
    note = writer.remember("Carts expire")
    monkeypatch.setattr(app, "FLUSH_SECONDS", 3_600)
    with TestClient(app.create_app(dataclasses.replace(backend, counter=UsageCounter()))) as api:
        asked = {"namespace": writer.namespace, "query": "carts"}
        api.post("/v1/recall", json=asked, headers={"Authorization": f"Bearer {writer.token}"})
        assert writer.memory(note.id).usage.recalled == 0
    assert writer.memory(note.id).usage.recalled == 1


def test_counts_go_with_their_memory_and_their_namespace(server, backend, graph):
    writer, late = Team(server).member("writer"), UsageCounter()
    forgotten = writer.remember("Carts expire")
    kept = writer.remember("I like tabs", scope="personal")
    for each in (forgotten, kept):
        writer.mark(each.id, "helpful")

    writer.forget(forgotten.id)
    late.add("recalled", [forgotten.id, kept.id])
    late.flush(backend.database)
    assert (stored_counts(graph, forgotten), stored_counts(graph, kept)) == (0, 2)

    server.admin.delete_namespace(writer.namespace)
    eventually(lambda: stored_counts(graph, kept) == 0)


def test_guidance_that_is_often_marked_wrong_waits_until_it_is_confirmed_or_edited(team, writer):
    def waits():
        return [(each.kind, each.memory.id) for each in writer.inbox(team.namespace).items]

    note = writer.remember("Refunds take a day")
    ann, bob, cat = (team.member("reader") for _ in range(3))
    ann.mark(note.id, "wrong")
    assert ann.mark(note.id, "wrong").wrong == 1 and waits() == []
    bob.mark(note.id, "wrong")
    assert waits() == [("wrong", note.id)]

    writer.mark(note.id, "helpful"), cat.mark(note.id, "helpful")
    assert waits() == []
    assert cat.mark(note.id, "wrong") == Usage(helpful=1, wrong=3) and waits()

    writer.confirm(note.id)
    assert waits() == []
    ann.mark(note.id, "wrong"), bob.mark(note.id, "wrong")
    assert waits()
    writer.edit(note.id, content="Refunds take five days")
    assert waits() == []


def test_a_reader_gets_the_weeks_report(team, writer, shell):
    here, reader = team.namespace, team.member("reader")
    old = writer.remember("We decided to keep carts in Redis", valid_from="2020-01-01")
    replacing = [{"type": "SUPERSEDES", "target": old.id}]
    new = writer.remember("We decided to keep carts in Postgres", relations=replacing)
    rule = writer.remember("Baskets hold plain data", rules=[NO_PICKLE])
    writer.edit(rule.id, title="<b>Plain @all \x1b[2J")
    evidence = [{"kind": "comment", "ref": "tax.py:1", "text": "Do not round."}]
    writer.send("notes", [{"content": "Tax is never rounded", "evidence": evidence}])
    writer.dismiss(rule.id, "governed", file="docs/")
    for _ in range(2):
        writer.check(here, diff=ADDS_PICKLE, blocking_only=True)
    eventually(lambda: reader.report(here).usage.stopped == 2)

    week = reader.report(here)
    assert (ids(week.decided), ids(week.replaced)) == ([new.id], [old.id])
    assert week.replaced.items[0].successor.id == new.id
    assert [(each.id, each.by) for each in week.edited.items] == [(rule.id, writer.name)]
    assert [(each.rule, each.count) for each in week.stopped.items] == [
        ("forbid_import `pickle`", 2)
    ]
    assert ids(week.most_used) == ids(week.most_dismissed) == [rule.id]
    assert ids(week.never_used) == [new.id]
    assert week.waiting == Waiting(candidates=1, inbox=0, review=0)
    ever = reader.report(here, since="2019-12-31", limit=1).decided
    assert (ever.total, ids(ever)) == (2, [new.id])
    with pytest.raises(Invalid, match="such as 7d"):
        reader.report(here, since="lately")

    shell.act_as(reader)
    assert "1 helpful" in shell.run("mark", rule.id, "helpful").stdout
    markdown = shell.run("report", "--since", "7d").stdout
    assert f"`{rule.id}` `<b>Plain` `@all`" in markdown and "\x1b" not in markdown
    assert shell.json("report")["usage"]["helpful"] == 1


def test_a_note_that_is_taken_from_the_team_leaves_no_trace_in_its_report(team, writer):
    reader = team.member("reader")
    note = writer.remember("We decided to sell the depot")
    writer.edit(note.id, title="Depot")
    reader.ask("depot"), reader.mark(note.id, "wrong"), writer.mark(note.id, "wrong")
    eventually(lambda: reader.report(team.namespace).most_used.total)

    writer.edit(note.id, scope="personal")

    for member in (reader, writer):
        assert note.id not in str(member.report(team.namespace))
    assert reader.report(team.namespace).usage == Usage()
    assert reader.inbox(team.namespace).items == []
    assert writer.memory(note.id).usage == Usage(recalled=1, wrong=2)
    with pytest.raises(NotFound):
        reader.mark(note.id, "helpful")


def test_counting_and_reporting_never_scan_the_store(backend, writer, monkeypatch):
    note, counter = writer.remember("Carts expire"), UsageCounter()
    caller, sent, rows = authenticate(backend, writer.token), {}, View.rows

    def recording(view, query, /, **parameters):
        if "Usage" in query or "$since" in query:
            sent[query] = parameters | {"readable": list(view.access.readable)}
        return rows(view, query, **parameters)

    monkeypatch.setattr(View, "rows", recording)
    counter.add("recalled", [note.id])
    counter.flush(backend.database)
    usage.of_memory(backend.database.view(caller.access), note.id)
    report(backend, caller, writer.namespace)

    with backend.database._session() as session:
        plans = {
            q: session.run(f"CYPHER 25 EXPLAIN {q}", p).consume().plan for q, p in sent.items()
        }
    assert [
        q for q, plan in plans.items() if re.search(r"'operatorType': '\w*Scan", str(plan))
    ] == []
