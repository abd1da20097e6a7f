from concurrent.futures import ThreadPoolExecutor

import pytest

from teamlore import Conflict, Forbidden, Invalid, NotFound
from teamlore_core import limits
from teamlore_core.models.memories import NewMemory
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.memories.save import save
from teamlore_engine.pipeline.vectors import embed
from tests.harness import record, stored_anywhere


def test_a_save_answers_201_and_its_duplicate_200_with_the_same_memory(writer):
    def post(content):
        return writer.http.post(
            "/v1/memories", json={"namespace": writer.namespace, "content": content}
        )

    first, again, reworded = map(
        post, ["The timeout is 30 s", "the  timeout is 30 s.", "Timeout is set to 30 seconds"]
    )
    assert (first.status_code, again.status_code, reworded.status_code) == (201, 200, 200)
    assert first.json()["id"] == again.json()["id"] == reworded.json()["id"]
    assert first.json()["tags"] == ["config"]
    assert post("The timeout is 60 s").status_code == 201


def test_ten_equal_saves_at_once_make_one_memory_and_one_entity(team, writer, graph):
    with ThreadPoolExecutor(10) as pool:
        saved = list(pool.map(writer.remember, ["Builds use Node 22"] * 10))
    assert {each.id for each in saved} == {memory.id for memory in writer.listed()}
    assert sum(not each.duplicate for each in saved) == 1
    entities = graph.column("MATCH (e:Entity {group_id: $space}) RETURN e.name", space=team.space)
    assert entities.count("Node.js") == 1


def test_a_duplicate_is_looked_for_only_among_the_same_readers(team, writer):
    placed = [
        writer.remember("Builds use Node 22", **place)
        for place in (
            {},
            {"scope": "personal"},
            {"scope": "coding"},
            {"lifetime": "task", "task": "x"},
        )
    ]
    placed.append(team.member("writer").remember("Builds use Node 22", scope="personal"))
    assert len({each.id for each in placed}) == 5


def test_secrets_sent_by_any_client_reach_neither_the_store_nor_the_logs(server, writer, graph):
    url = "postgres://app:tulip-8841@db.example/app"
    note = {
        "content": f"staging is at {url}",
        "title": url,
        "tags": [url],
        "files": [url, "logo@2x.png"],
    }
    saved = writer.http.post("/v1/memories", json={"namespace": writer.namespace, **note}).json()
    assert saved["content"] == "staging is at postgres://app:[REDACTED_PASSWORD]@db.example/app"
    assert saved["files"][1] == "logo@2x.png"
    writer.http.patch(f"/v1/memories/{saved['id']}", json={"content": f"now {url}", "task": url})
    for kind, item in (
        ("notes", note | {"ref": url}),
        ("documents", {"ref": "a.md", "text": url}),
        ("conversation", {"ref": "1", "text": url, "speaker": url, "thread": url}),
    ):
        body = {"namespace": writer.namespace, "kind": kind, "items": [item], "source": url}
        assert writer.wait(writer.http.post("/v1/ingest", json=body).json()["job_id"]).errors == []
    assert stored_anywhere(graph, "tulip-8841") == []
    assert not any("tulip-8841" in log.read_text() for log in (server.data / "logs").iterdir())


def test_a_session_memory_is_seen_by_that_session_alone(team):
    reader = team.member("reader")
    reader.remember("The flaky test is test_refunds", lifetime="session", session="one")
    assert len(reader.texts("flaky test", session="one")) == len(reader.listed(session="one")) == 1
    assert reader.texts("flaky test") == reader.texts("flaky test", session="two") == []
    assert team.member("writer").texts("flaky test", session="one") == []


def test_a_reader_keeps_personal_memories_even_in_global_but_writes_nothing_shared(team):
    reader = team.member("reader")
    kept = reader.save("global", "I prefer tabs", scope="personal")
    assert [result.id for result in reader.ask("tabs")][:1] == [kept.id]
    for attempt in (
        lambda: reader.save("global", "Tabs"),
        lambda: reader.edit(kept.id, scope="shared"),
    ):
        with pytest.raises(Forbidden):
            attempt()


def test_an_edit_is_what_recall_finds_from_then_on(writer):
    saved = writer.remember("Invoices are sent on Mondays", tags=["Billing"])
    edited = writer.edit(saved.id, content="Receipts are sent on Fridays", title="Receipts")
    assert (edited.id, edited.tags) == (saved.id, ["billing"])
    assert writer.texts("invoices", mode="keyword") == []
    assert writer.texts("receipts", mode="keyword") == ["Receipts are sent on Fridays"]
    with pytest.raises(Conflict):
        writer.edit(
            writer.remember("Refunds take a week").id, content="Receipts are sent on Fridays"
        )


def test_making_a_memory_personal_takes_all_of_it_from_the_team(team, writer, graph):
    colleague = team.member("writer")
    old = writer.remember("Reports are built by the Dingo service")
    new = writer.remember(
        "The Tapir service sends reports", relations=[{"type": "DEPENDS_ON", "target": old.id}]
    )
    with pytest.raises(Forbidden):
        colleague.edit(new.id, scope="personal")
    writer.edit(new.id, scope="personal")

    assert "Tapir" not in repr([colleague.ask("Tapir reports"), colleague.memory(old.id)])
    assert colleague.memory(old.id).status == "current"
    shared = graph.column(
        "MATCH (n {group_id: $space}) RETURN n.name + coalesce(n.content, '')", space=team.space
    )
    assert "Tapir" not in repr(shared)
    assert writer.ask("Tapir")[0].id == new.id


def test_forgetting_leaves_nothing_behind_and_spares_the_rest(writer, graph):
    kept = writer.remember("The Atlas service runs on Postgres")
    secret = writer.remember(
        "The Atlas service ships under the codename Pangolin",
        relations=[{"type": "DEPENDS_ON", "target": kept.id}],
    )
    writer.edit(secret.id, title="Codename Pangolin")
    writer.send_documents(
        {"plan.md": record("Plan", "We launch with Pangolin in `pangolin/plan.py`.")}
    )
    assert {"Memory", "Chunk", "Episodic", "Entity", "DEPENDS_ON"} <= set(
        stored_anywhere(graph, "Pangolin")
    )
    assert "Pangolin" in repr(writer.ask("codename"))

    writer.forget(secret.id)
    writer.forget(writer.by_ref()["plan.md"].id)
    assert stored_anywhere(graph, "Pangolin") == []
    assert writer.texts("codename") == [kept.content]
    assert graph.value("MATCH (:Memory {id: $id})-[:ABOUT]->(e) RETURN count(e)", id=kept.id) == 2


def test_an_import_does_not_bring_back_a_forgotten_item_until_its_text_changes(writer):
    writer.send_documents({"a.md": "Use tabs."})
    writer.forget(writer.by_ref()["a.md"].id)
    assert writer.send_documents({"a.md": "Use tabs.\r\n"}).progress.skipped == 1
    assert writer.send_documents({"a.md": "Use spaces."}).progress.created == 1


def test_all_from_a_session_author_or_job_is_forgotten_after_a_preview(team, writer):
    colleague = team.member("writer")
    writer.remember("Tried the cache", session="one")
    colleague.remember("Tried the index")
    colleague.remember("My own note", scope="personal")
    job = writer.send("notes", [{"content": "Imported one"}, {"content": "Imported two"}])

    preview = writer.forget_all(writer.namespace, job=job.id, preview=True)
    assert {each.title for each in preview.memories} == {"Imported one", "Imported two"}
    assert len(writer.listed()) == 4
    for chosen, count in (
        ({"job": job.id}, 2),
        ({"session": "one"}, 1),
        ({"author": colleague.name}, 1),
    ):
        assert writer.forget_all(writer.namespace, **chosen).count == count
    assert [memory.content for memory in colleague.listed()] == ["My own note"]
    with pytest.raises(Invalid):
        writer.forget_all(writer.namespace)


def test_a_list_pages_without_gaps_or_repeats(writer):
    writer.send("notes", [{"content": f"Fact {number}"} for number in range(7)])
    seen, cursor = [], None
    for _ in range(3):
        page = writer.memories(writer.namespace, limit=3, cursor=cursor)
        seen, cursor = seen + [memory.content for memory in page.items], page.next
    assert (seen, cursor) == ([f"Fact {number}" for number in reversed(range(7))], None)
    with pytest.raises(Invalid, match="cursor"):
        writer.memories(writer.namespace, cursor="nonsense")
    with pytest.raises(Invalid, match="no filter 'tag'"):
        writer.memories(writer.namespace, tag="typo")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"content": " \n"}, "blank"),
        ({"content": "x", "scope": "public"}, "scope"),
        ({"content": "x", "tag": "typo"}, "tag"),
        ({"content": "x", "lifetime": "task"}, "needs `task`"),
        ({"content": "x", "valid_from": "March"}, "valid_from"),
        ({"content": "x" * (limits.CONTENT_CHARS + 1)}, f"{limits.CONTENT_CHARS:,}"),
        ({}, "content"),
    ],
)
def test_bad_input_gets_a_problem_document_that_names_the_cause(writer, fields, cause):
    reply = writer.http.post("/v1/memories", json={"namespace": writer.namespace, **fields})
    assert reply.headers["content-type"].startswith("application/problem+json")
    assert reply.json()["status"] == reply.status_code == 422
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b'{"query": "\\ud800"}'])
def test_a_body_that_is_not_a_request_is_refused(writer, body):
    assert writer.http.post("/v1/recall", content=body).status_code == 422


def test_an_oversized_request_is_refused_with_the_limit(writer):
    reply = writer.http.post("/v1/ingest", content=b" " * (limits.REQUEST_BYTES + 1))
    assert reply.status_code == 413 and "16 MB" in reply.json()["detail"]


def test_a_relation_to_nothing_saves_nothing(writer):
    with pytest.raises(NotFound):
        writer.remember("Orphan", relations=[{"type": "DEPENDS_ON", "target": "nothing"}])
    assert writer.listed() == []


def test_sharing_a_cleaned_memory_does_not_share_its_old_text_as_evidence(team, writer):
    base = writer.remember("The ledger is append-only")
    links = [{"type": "DEPENDS_ON", "target": base.id}]
    mine = writer.remember("Audits rely on it, says the Quoll", scope="personal", relations=links)
    writer.edit(mine.id, content="Audits rely on it", scope="shared")
    assert team.member("reader").memory(base.id).relations[0].evidence == "Audits rely on it"


def test_an_item_that_was_edited_and_then_forgotten_stays_forgotten(writer):
    items = [{"ref": "a", "content": "Use tabs"}]
    writer.send("notes", items)
    writer.forget(writer.edit(writer.by_ref()["a"].id, content="Use tabs, mostly").id)
    assert writer.send("notes", items).progress.skipped == 1


def test_forgetting_a_job_spares_what_it_only_updated(writer):
    writer.send_documents({"old.md": "First."})
    job = writer.send_documents({"old.md": "Second.", "new.md": "New."})
    writer.forget_all(writer.namespace, job=job.id)
    assert list(writer.by_ref()) == ["old.md"]


def test_a_rejected_memory_may_have_the_text_of_a_current_one(writer):
    taken, other = writer.remember("Use tabs"), writer.remember("Lunch is at noon")
    assert writer.edit(other.id, content=taken.content, status="rejected").status == "rejected"


def test_a_repeat_that_is_tagged_as_a_decision_enters_the_log(writer):
    saved = writer.remember("Carts live in Postgres")
    writer.save(writer.namespace, saved.content, tags=["decision"])
    log = writer.http.get("/v1/decisions", params={"namespace": writer.namespace}).json()
    assert [each["id"] for each in log["items"]] == [saved.id]


def test_a_superseded_note_can_be_edited_after_its_text_has_come_back(writer):
    old = writer.remember("Builds use Node 20")
    writer.remember("Builds use Node 22", relations=[{"type": "SUPERSEDES", "target": old.id}])
    assert writer.remember(old.content).id != old.id
    assert writer.edit(old.id, tags=["ci"]).tags == ["ci"]


def test_a_save_that_a_later_one_overtakes_answers_with_what_is_stored(
    backend, writer, monkeypatch
):
    def overtaken(*arguments):
        writer.save(writer.namespace, "Port 81", ref="port")
        return embed(*arguments)

    monkeypatch.setattr("teamlore_engine.memories.save.embed", overtaken)
    caller = authenticate(backend, writer.token)
    slow = NewMemory(namespace=writer.namespace, content="Port 80", ref="port")
    assert writer.memory(save(backend, caller, slow).id).content == "Port 81"
