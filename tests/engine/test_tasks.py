from datetime import UTC, datetime

import pytest

from teamlore import Invalid
from teamlore_core.models.tasks import Failure
from teamlore_engine import tasks
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.memories import promotion

TODOS = [
    {"content": "Add the refund route", "status": "completed"},
    {"content": "Migrate the ledger table", "status": "in_progress"},
    {"content": "Write the changelog"},
]


def test_a_colleague_resumes_a_task(team, writer):
    writer.update_task(team.namespace, "refunds", todos=TODOS, phase="implementation")
    writer.next_iteration(team.namespace, "refunds")
    reader = team.member("reader")
    told = reader.context(team.namespace, task="refunds", budget=300)
    assert "phase implementation; 1 of 3 todos done; iteration 1 of 100" in told.text
    assert "“Migrate the ledger table” (in progress)" in told.text
    again = reader.context(team.namespace, task="refunds", budget=300, exclude=told.delivered)
    assert "ledger table" not in again.text


@pytest.mark.parametrize(
    ("reply", "is_promise"),
    [
        ("DONE", True),
        ("The tests pass.\n\n**DONE**", True),
        ("It is <promise>DONE</promise> now", True),
        ("I am not DONE yet", False),
        ("I will say DONE when the tests pass", False),
        ("ABANDONED", False),
    ],
)
def test_the_promise_counts_only_in_its_tag_or_alone(reply, is_promise):
    assert tasks.has_promise(reply, "DONE") is is_promise


def test_the_promise_ends_the_loop(team, writer):
    writer.update_task(team.namespace, "loop", promise="DONE")
    replies = ["I am not DONE yet", "", "DONE", ""]
    verdicts = [writer.next_iteration(team.namespace, "loop", reply) for reply in replies]
    assert [each.go_on for each in verdicts] == [True, True, False, False]


def test_the_limit_ends_the_loop_until_a_restart(team, writer):
    writer.update_task(team.namespace, "loop", limit=2)
    verdicts = [writer.next_iteration(team.namespace, "loop") for _ in range(3)]
    assert [each.go_on for each in verdicts] == [True, True, False]
    writer.update_task(team.namespace, "loop", restart=True)
    assert writer.next_iteration(team.namespace, "loop").task.iteration == 1


def test_the_third_failure_is_a_dead_end_and_stops_the_agent(team, writer):
    verdicts = []
    for _ in range(3):
        # The agent's list is sent again between failures, and must not reset the count.
        writer.update_task(team.namespace, "refunds", todos=TODOS, good_commit="0ddba11")
        error = "lock timeout on postgres://app:tulip-8841@db.example/app"
        verdicts.append(writer.fail_todo(team.namespace, "refunds", error))

    assert [each.go_on for each in verdicts] == [True, True, False]
    assert "escalate" in verdicts[2].reason and "0ddba11" in verdicts[2].reason
    assert not writer.next_iteration(team.namespace, "refunds").go_on
    told = team.member("reader").context(team.namespace, "migrate the ledger table", budget=300)
    assert verdicts[2].dead_end in told.memory_ids
    assert "lock timeout" in told.text and "tulip" not in told.text


def test_a_late_replay_does_not_undo_newer_todos(team, writer):
    writer.update_task(team.namespace, "refunds", todos=TODOS)
    task = writer.update_task(team.namespace, "refunds", todos=TODOS[:1], at="2020-01-01")
    assert len(task.todos) == 3


def test_captured_todos_survive_a_commit_made_while_they_waited(team, writer):
    written = datetime.now(UTC)
    writer.update_task(team.namespace, "refunds", head="0ddba11")
    writer.next_iteration(team.namespace, "refunds")
    assert len(writer.update_task(team.namespace, "refunds", todos=TODOS, at=written).todos) == 3


def test_what_was_spooled_before_a_merge_leaves_the_task_closed(team, writer, backend):
    written = datetime.now(UTC)
    writer.close_task(team.namespace, "refunds")
    assert writer.update_task(team.namespace, "refunds", todos=TODOS, at=written).closed
    assert not writer.fail_todo(team.namespace, "refunds", "timeout", todo="Migrate").go_on
    late = {"captured": "dead_end", "lifetime": "task", "task": "refunds", "valid_from": written}
    writer.save(team.namespace, "`make refunds` failed. No fix was found.", **late)
    promotion.expire(backend)
    assert writer.tasks(team.namespace).items == []


def test_a_failure_sent_again_with_its_key_counts_once(team, writer, backend):
    caller = authenticate(backend, writer.token)
    failure = Failure(namespace=team.namespace, task="refunds", message="timeout", todo="Migrate")
    verdicts = [tasks.fail_todo(backend, caller, failure, key) for key in "aab"]
    assert [each.task.todos[0].failures for each in verdicts] == [1, 1, 2]


def test_a_number_that_no_todo_has_is_refused(team, writer):
    writer.update_task(team.namespace, "refunds", todos=TODOS)
    with pytest.raises(Invalid, match="has 3 todos, so none is 7"):
        writer.fail_todo(team.namespace, "refunds", "timeout", todo="7")


def test_new_todos_after_a_kept_promise_are_resumed(team, writer):
    writer.update_task(team.namespace, "main", promise="DONE")
    writer.next_iteration(team.namespace, "main", "DONE")
    writer.update_task(team.namespace, "main", todos=TODOS)
    assert "ledger table" in writer.context(team.namespace, task="main", budget=300).text
