import threading

import pytest

from teamlore import Conflict
from teamlore_core.times import DAY
from teamlore_graph.outages import Outage, Throttled
from teamlore_graph.store import jobs
from teamlore_workers.jobs import runner
from teamlore_workers.jobs.runner import RETRIES, run_job
from teamlore_workers.jobs.worker import prune_history
from tests.harness import eventually, record, stored_anywhere


def run(backend, job_id):
    run_job(backend, job_id, threading.Event())


def test_a_bad_item_fails_alone_and_is_named(writer):
    items = [
        {"content": "Builds use Node 22"},
        {"ref": "b", "content": 5},
        "text",
        {"content": " "},
    ]
    items += [{"content": "Deploys wait for review", "valid_from": "soon"}]
    items += [{"content": "Linked", "relations": [{"type": "DEPENDS_ON", "target": "nothing"}]}]
    job = writer.send("notes", items)
    assert (job.state, job.progress.created, job.progress.failed) == ("completed", 1, 5)
    errors = {error.index: error for error in job.errors}
    assert errors[1].ref == "b" and "content" in errors[1].error
    assert "valid_from" in errors[4].error and "no memory" in errors[5].error
    assert writer.texts("Node") == ["Builds use Node 22"]


def test_a_note_with_a_misspelt_field_is_not_quoted_to_the_team(writer, graph):
    job = writer.send("notes", [{"content": "I am leaving for Dibblerton", "Scope": "personal"}])
    assert [error.text for error in job.errors] == [None]
    assert stored_anywhere(graph, "Dibblerton") == []


def test_forgotten_text_does_not_return_in_a_refused_note(writer, graph):
    writer.forget(writer.remember("The merger is called Dunnart").id)
    job = writer.send("notes", [{"content": "The merger is called Dunnart", "confidence": 2}])
    assert job.progress.failed == 1 and stored_anywhere(graph, "Dunnart") == []


def test_a_job_that_keeps_failing_says_why_keeps_the_note_and_can_be_retried(
    backend, writer, held_back, monkeypatch
):
    job_id = held_back("Invoices are numbered per year")
    with monkeypatch.context() as broken:
        broken.setattr(runner.Linker, "extract", lambda *_: 1 / 0)
        for _ in range(RETRIES):
            run(backend, job_id)
            assert writer.job(job_id).state == "pending"
        run(backend, job_id)
    failed = writer.job(job_id)
    assert failed.state == "failed" and "ZeroDivisionError" in failed.error
    assert writer.texts("invoices") == ["Invoices are numbered per year"]

    writer.retry_job(job_id)
    run(backend, job_id)
    done = writer.job(job_id)
    assert (done.state, done.errors, done.progress.linked) == ("completed", [], 1)


def test_outages_use_up_no_attempts(backend, writer, held_back, monkeypatch):
    def away(*_):
        raise Outage("Neo4j is not answering.")

    job_id = held_back("Invoices are numbered per year")
    with monkeypatch.context() as broken:
        broken.setattr(runner, "embed", away)
        for _ in range(RETRIES + 2):
            run(backend, job_id)
    waiting = writer.job(job_id)
    assert (waiting.state, waiting.attempts) == ("pending", 0) and "Neo4j" in waiting.error
    run(backend, job_id)
    done = writer.job(job_id)
    assert (done.state, done.error, done.progress.linked) == ("completed", None, 1)


def test_a_rate_limit_fails_a_job_only_after_an_hour_without_progress(
    backend, writer, held_back, graph, monkeypatch
):
    def refuse(*_):
        raise Throttled("The embedding API answered 429 Too Many Requests.")

    def run_an_hour_later():
        query = "MATCH (j:Job {id: $id}) SET j.throttled_at = j.throttled_at - $hour"
        graph.run(query, id=job_id, hour=DAY // 24 + 1)
        run(backend, job_id)
        return writer.job(job_id)

    job_id = held_back("Invoices are numbered per year")
    with monkeypatch.context() as linking:
        linking.setattr(runner.Linker, "extract", refuse)
        with monkeypatch.context() as storing:
            storing.setattr(runner, "embed", refuse)
            for _ in range(RETRIES + 2):
                run(backend, job_id)
        waiting = run_an_hour_later()  # It stores the note, which starts the hour anew.
        assert (waiting.state, waiting.progress.created) == ("pending", 1)
        assert "429" in waiting.error
        failed = run_an_hour_later()
        assert failed.state == "failed" and "for an hour" in failed.error
        writer.retry_job(job_id)
        assert run_an_hour_later().state == "pending"
    assert run_an_hour_later().state == "completed"


def test_old_jobs_are_pruned_unless_a_retry_has_work_left(
    backend, writer, held_back, graph, monkeypatch
):
    old, recent = (writer.remember(f"Port {port} is open").job_id for port in (80, 443))
    dangling = {"content": "Linked", "relations": [{"type": "DEPENDS_ON", "target": "nothing"}]}
    with_input = writer.send("notes", [dangling]).id
    unlinked, waiting = (
        held_back("Invoices are numbered per year"),
        held_back("Releases are weekly"),
    )
    monkeypatch.setattr(runner.Linker, "extract", lambda *_: 1 / 0)
    for _ in range(RETRIES + 1):
        run(backend, unlinked)
    graph.run(
        "MATCH (j:Job) WHERE j.id IN $ids SET j.finished_at = j.finished_at - $age",
        ids=[old, with_input, unlinked, waiting],
        age=int((backend.settings.job_history_days + 1) * DAY),
    )

    list(prune_history(backend))
    kept = {job.id for job in writer.jobs(writer.namespace).items}
    assert kept == {recent, with_input, unlinked, waiting}
    assert len(writer.listed()) == 3
    assert jobs.failed_count(graph) >= 2 and jobs.backlog(graph)["unserved"].unfinished >= 1


def test_a_cancelled_job_stores_nothing_and_drops_its_input(backend, writer, held_back, graph):
    job_id = held_back("The codename is Potoroo")
    assert writer.cancel_job(job_id).state == "cancelled"
    run(backend, job_id)
    assert writer.listed() == [] and stored_anywhere(graph, "Potoroo") == []
    with pytest.raises(Conflict):
        writer.retry_job(job_id)


def test_a_queued_job_does_not_bring_back_what_was_forgotten(backend, writer, held_back, graph):
    job_id = held_back("The codename is Dunnart", "Releases are weekly")
    writer.forget(writer.remember("The codename is Dunnart").id)
    assert stored_anywhere(graph, "Dunnart") == []
    run(backend, job_id)
    assert [memory.content for memory in writer.listed()] == ["Releases are weekly"]
    assert writer.job(job_id).progress.skipped == 1


def test_a_slow_job_does_not_undo_a_newer_one_that_changed_nothing(backend, writer, held_back):
    kept = {"ref": "a", "content": "Port 80"}
    writer.send("notes", [kept])
    slow = held_back(kept | {"content": "Port 81"})
    writer.send("notes", [kept])
    run(backend, slow)
    assert writer.by_ref()["a"].content == "Port 80"


def test_input_is_redacted_before_it_is_committed(held_back, graph):
    held_back("staging is at postgres://app:tulip-7730@db.example/app")
    assert stored_anywhere(graph, "tulip-7730") == []


def test_running_a_job_twice_at_once_stores_each_item_once(backend, writer, held_back):
    job_id = held_back(*(f"Shard {number} holds region {number}" for number in range(20)))
    runs = [threading.Thread(target=run, args=(backend, job_id)) for _ in range(2)]
    for each in runs:
        each.start()
    for each in runs:
        each.join()
    assert (len(writer.listed()), writer.job(job_id).progress.created) == (20, 20)


@pytest.mark.alone
def test_a_job_outlives_its_worker_and_redis(server, writer):
    notes = [{"ref": str(n), "content": f"Queue {n} drains into table t{n}."} for n in range(500)]
    job_id = writer.ingest(writer.namespace, "notes", notes).job_id
    eventually(lambda: writer.job(job_id).progress.done)
    for name in ("bulk-worker", "redis"):
        server.children()[name].kill()

    writer.remember("Saves go on meanwhile")
    job = writer.wait(job_id, timeout=300)
    assert (job.state, job.progress.created, job.progress.linked) == ("completed", 500, 500)
    assert len(writer.listed()) == 501


def test_an_item_sent_again_is_skipped_or_updated_in_place(writer):
    writer.send("notes", [{"ref": "a", "content": "Port 80"}, {"ref": "b", "content": "Port 80"}])
    before = writer.by_ref()
    job = writer.send(
        "notes", [{"ref": "a", "content": "Port 80"}, {"ref": "b", "content": "Port 81"}]
    )
    assert (job.progress.unchanged, job.progress.updated) == (1, 1)
    after = writer.by_ref()
    assert after["a"] == before["a"]
    assert (after["b"].id, after["b"].content) == (before["b"].id, "Port 81")


def test_only_a_manifest_removes_items_and_only_from_its_source(writer):
    for source in ("wiki", "tickets"):
        writer.send("notes", [{"ref": r, "content": f"{source} {r}"} for r in "ab"], source=source)
    writer.send("notes", [], source="wiki")
    assert len(writer.listed()) == 4
    assert writer.send("notes", [], source="wiki", manifest=["a"]).progress.removed == 1
    assert {memory.content for memory in writer.listed()} == {"wiki a", "tickets a", "tickets b"}


def test_a_removed_record_is_not_taken_for_renamed_to_an_old_namesake(writer):
    texts = {ref: record("Carts", f"Carts are in {ref}.") for ref in ("a.md", "b.md")}
    writer.send_documents(texts, source="adr", manifest=list(texts))
    kept = writer.by_ref()["b.md"].id
    writer.send_documents({"b.md": texts["b.md"]}, source="adr", manifest=["b.md"])
    assert [memory.id for memory in writer.listed()] == [kept]


def test_a_manifest_that_names_no_source_spares_saves_and_captures(writer):
    writer.remember("Saved by hand", ref="mine")
    capture = {"ref": "dead-end/1", "content": "Pickle failed", "captured": "dead_end"}
    writer.send("notes", [capture, *({"ref": r, "content": f"Imported {r}"} for r in "ab")])
    assert writer.send("notes", [], manifest=["a"]).progress.removed == 1
    assert set(writer.by_ref()) == {"mine", "dead-end/1", "a"}


def test_an_idempotency_key_covers_the_manifest(writer):
    writer.send("notes", [], source="wiki", manifest=["a"], idempotency_key="once")
    with pytest.raises(Conflict):
        writer.send("notes", [], source="wiki", manifest=["b"], idempotency_key="once")


def test_a_rewording_does_not_bring_back_the_forgotten_note_that_it_merged_into(writer):
    notes = [{"content": "We store sessions in Redis"}, {"content": "Sessions are kept in Redis"}]
    writer.send("notes", notes)
    (merged,) = writer.listed()
    writer.forget(merged.id)
    assert writer.send("notes", notes).progress.skipped == 2


def test_turns_are_chained_in_order_across_jobs_and_around_a_forgotten_one(writer, team, graph):
    def turn(number):
        at = f"2026-01-0{number}T10:00:00Z"
        return {"ref": f"t{number}", "thread": "x", "speaker": "dev", "text": "ok", "at": at}

    def chain():
        query = "MATCH (a:Memory {space: $space})-[:NEXT]->(b) RETURN a.ref + b.ref"
        return sorted(graph.column(query, space=team.space))

    writer.send("conversation", [turn(1), turn(4)])
    writer.send("conversation", [turn(2), turn(3), turn(5)])
    assert chain() == ["t1t2", "t2t3", "t3t4", "t4t5"]
    writer.forget(writer.by_ref()["t3"].id)
    assert chain() == ["t1t2", "t2t4", "t4t5"]
    writer.send("conversation", [turn(6)])
    writer.forget_all(writer.namespace, job=writer.by_ref()["t2"].job_id)
    assert chain() == ["t1t4", "t4t6"]
