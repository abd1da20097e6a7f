from concurrent.futures import ThreadPoolExecutor

import pytest

from teamlore import Conflict, Forbidden, NotFound
from teamlore_engine.memories import promotion
from tests.harness import stored_anywhere

DECISION = "We decided to keep prices in cents"


def in_session(member, content, session="s", worktree="here"):
    return member.save(
        member.namespace, content, lifetime="session", session=session, worktree=worktree
    )


def test_a_checkpoint_clears_one_worktree_and_sets_its_decisions_aside(team, writer, graph):
    colleague = team.member("writer")
    decision = in_session(writer, DECISION)
    in_session(writer, "Looking at the Zorilla module")
    left = [
        in_session(writer, "Elsewhere", "other", "there"),
        writer.save(team.namespace, "Lasting", session="s"),
    ]
    theirs = in_session(colleague, "A colleague's session")

    done = writer.checkpoint(team.namespace, worktree="here")

    assert (done.cleared, [each.id for each in done.kept]) == (1, [decision.id])
    assert stored_anywhere(graph, "Zorilla") == []
    assert all(writer.memory(each.id) for each in left) and colleague.memory(theirs.id)
    assert [each.id for each in writer.review(team.namespace).items] == [decision.id]
    assert DECISION not in colleague.texts("prices")


def test_what_comes_from_a_prompt_is_personal_until_accepted(team, writer):
    reader = team.member("reader")
    note = {"content": DECISION, "captured": "decision", "in_review": True}
    writer.send("notes", [note])
    [waiting] = writer.review(team.namespace).items
    assert reader.texts("prices") == [] and reader.review(team.namespace).items == []

    writer.accept(waiting.id)
    writer.send("notes", [note])
    assert reader.texts("prices") == [DECISION] and writer.review(team.namespace).items == []
    with pytest.raises(Conflict):
        writer.accept(waiting.id)


def test_accepting_what_the_team_knows_leaves_one_memory(team, writer):
    known = writer.save(team.namespace, DECISION)
    waiting = writer.save(team.namespace, DECISION, in_review=True)
    assert writer.accept(waiting.id).id == known.id
    assert [each.id for each in writer.listed()] == [known.id]


def test_a_reader_keeps_a_note_and_cannot_share_it(team):
    reader = team.member("reader")
    waiting = reader.save(team.namespace, DECISION, in_review=True)
    with pytest.raises(Forbidden):
        reader.accept(waiting.id)
    assert not reader.accept(waiting.id, scope="personal").in_review


def test_captures_reinforce_one_memory_and_stay_below_a_persons(team, writer):
    text = "The billing tests run with make test-billing"
    saves = [writer.save(team.namespace, text, captured="environment") for _ in range(8)]
    written = writer.remember("The billing tests run with make check-billing")
    assert len({each.id for each in saves}) == 1 and saves[-1].repeats == 7
    assert saves[0].confidence < saves[-1].confidence < written.confidence
    assert writer.ask("how do the billing tests run?")[0].id == written.id


def test_an_agent_does_not_retire_what_a_person_wrote(writer):
    written = writer.remember("Checkout uses Redis for carts")
    writer.remember("Checkout moved carts from Redis to Postgres", captured="decision")
    assert writer.memory(written.id).status == "current"


def test_promotion_only_lengthens(team, writer):
    memory = in_session(writer, DECISION)
    assert writer.promote(memory.id, "task", task="a").lifetime == "task"
    assert writer.promote(memory.id).lifetime == "persistent"
    assert team.member("reader").texts("prices") == [DECISION]
    with pytest.raises(Conflict, match="only lengthens"):
        writer.promote(memory.id, "task", task="a")


def test_closing_a_task_ends_its_memories_and_offers_its_decisions(team, writer, backend):
    def for_task(member, content, task="a", **fields):
        return member.save(team.namespace, content, lifetime="task", task=task, **fields)

    colleague = team.member("writer")
    decision, _ = for_task(writer, DECISION), for_task(writer, "The price column is half migrated")
    other = for_task(writer, "Prices on the other branch", "b")
    for_task(colleague, "My own list of prices", scope="personal")

    closing = writer.close_task(team.namespace, "a")
    promotion.expire(backend)

    assert (closing.ended, [each.id for each in closing.offered]) == (2, [decision.id])
    assert colleague.texts("price") == [other.content]
    assert [task.name for task in writer.tasks(team.namespace).items] == ["b"]
    assert [each.id for each in colleague.review(team.namespace).items] == [decision.id]
    colleague.promote(decision.id)
    assert DECISION in writer.texts("price") and writer.review(team.namespace).items == []
    assert not for_task(writer, "The price column is half migrated").duplicate


def test_an_abandoned_session_expires_whole(team, writer, backend, graph):
    abandoned, old = in_session(writer, "Abandoned", "gone"), in_session(writer, "Old", "alive")
    in_session(writer, "New", "alive")
    graph.run(
        "MATCH (m:Memory) WHERE m.id IN $ids SET m.updated_at = 0", ids=[abandoned.id, old.id]
    )
    promotion.expire(backend)
    assert writer.memory(old.id)
    with pytest.raises(NotFound):
        writer.memory(abandoned.id)


def test_a_request_sent_again_with_its_key_takes_effect_once(team, writer):
    notes = [{"content": DECISION}]
    first, again = (
        writer.ingest(team.namespace, "notes", notes, idempotency_key="k") for _ in range(2)
    )
    writer.wait(first.job_id)
    saves = [writer.save(team.namespace, "Refunds take a day", idempotency_key="s") for _ in "12"]
    assert first == again and saves[0].id == saves[1].id
    assert [each.repeats for each in writer.listed()] == [0, 0]
    with pytest.raises(Conflict, match="another request"):
        writer.ingest(team.namespace, "notes", [{"content": "Other"}], idempotency_key="k")
    colleague = team.member("writer")
    assert colleague.ingest(team.namespace, "notes", notes, idempotency_key="k") != first


def test_the_checkpoints_of_quick_commits_do_not_trip_each_other(team, writer):
    for unit in ("cents", "pence", "yen"):
        in_session(writer, f"We decided to keep prices in {unit}")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: writer.checkpoint(team.namespace, worktree="here"), range(3)))
    assert len(writer.review(team.namespace).items) == 3


def test_a_task_note_comes_back_when_it_is_saved_again_for_a_task_of_that_name(writer):
    note = {"content": "Use the ledger", "ref": "plan", "lifetime": "task", "task": "fix"}
    writer.remember(**note)
    writer.close_task(writer.namespace, "fix")
    writer.send("notes", [note])
    assert writer.texts("ledger", task="fix") == []
    writer.save(writer.namespace, **note)
    assert writer.texts("ledger", task="fix") == ["Use the ledger"]
