import json
import subprocess
from pathlib import Path

import pytest

from teamlore.agents.transcripts.capture import (
    Project,
    capture_exchange,
    capture_log,
    retire_overruled,
)
from teamlore.local.spool import Spool
from teamlore_core.quoting import framed, quoted
from tests.client.agents.sample_logs import ClaudeLog, CodexLog, aider_log
from tests.client.machine import Machine
from tests.harness import COMMAND, eventually

DECISION = "I chose a queue for invoices because rendering is slow."
FAILURE = "E   AssertionError: assert 3 == 4"


@pytest.fixture
def project(writer, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(tmp_path / "state"))
    return Project(writer.url, writer.namespace, tmp_path / "shop", "export")


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """A project for tests that look only at what is spooled."""
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(tmp_path / "state"))
    return Project("http://teamlore.invalid", "shop", tmp_path / "shop", "export")


@pytest.fixture
def log(tmp_path):
    return ClaudeLog(tmp_path)


def deliver(member):
    replayed = Spool(member.url).replay(member)
    assert (replayed.refusals, replayed.stopped_by) == ([], None)
    for reply in replayed.replies:
        if "job_id" in reply:
            job = member.wait(reply["job_id"], timeout=120)
            assert (job.state, job.errors) == ("completed", [])
    return member.listed()


def test_a_colleague_who_starts_the_same_task_is_told_the_dead_end(team, writer, project, log):
    prompt = "Let customers download invoices as PDF."
    log.user(f"{prompt} We decided to drop the fax option.").plans("Add PDF export for invoices")
    log.fails("npm install puppeteer", "Error: Chromium download is not supported on arm64")
    assert capture_log(log.path, project) == 1
    log.runs("npm install pdfkit")
    assert capture_log(log.path, project) == 1
    deliver(writer)

    told = team.member("reader").context(team.namespace, prompt, budget=300).text
    assert "Chromium download is not supported" in told and "npm install pdfkit" in told
    assert "fax" not in str(team.member("reader").listed())
    assert ["fax" in each.content for each in writer.review(team.namespace).items] == [True]


def test_another_session_reinforces_and_another_reading_does_not(writer, project, tmp_path):
    first, second = (ClaudeLog(tmp_path, name).runs("make test") for name in ("a", "b"))
    assert [capture_log(first.path, project, final=final) for final in (False, True)] == [1, 0]
    [once] = deliver(writer)
    assert capture_log(second.path, project) == 1

    assert [(each.id, each.repeats) for each in deliver(writer)] == [(once.id, once.repeats + 1)]
    state = "".join(file.read_text() for file in tmp_path.glob("state/logs/*"))
    assert "make test" not in state


def test_a_crash_after_spooling_sends_nothing_twice(writer, project, log, monkeypatch):
    add = Spool.add

    def add_and_crash(spool, call):
        add(spool, call)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Spool, "add", add_and_crash)
        capture_log(log.runs("make test").path, project)
    capture_log(log.says(DECISION).path, project)

    memories = deliver(writer)
    assert len(memories) == 2 and len({memory.repeats for memory in memories}) == 1


def test_a_reply_that_the_log_lacked_counts_once(offline, log):
    note = "Carts are stored in Postgres, as checkout needs transactions."
    log.injected(framed([quoted(note, "ada")])).user("Never bill in floats, only in cents.")
    reply = f"{DECISION} I kept carts in Postgres because checkout needs transactions."

    assert capture_log(log.path, offline, session="one") == 1
    assert (
        capture_exchange("Never bill in floats, only in cents.", reply, offline, session="one") == 1
    )
    assert capture_log(log.says(reply).path, offline, session="one") == 0
    assert [capture_exchange("", DECISION, offline, session="new") for _ in range(2)] == [1, 0]


def test_choices_that_an_earlier_release_stored_can_be_overruled(offline, tmp_path):
    file = tmp_path / "choices"
    stored = {"finding": {"kind": "decision", "content": DECISION}, "by_user": False, "age": 0}
    file.write_text(json.dumps([stored]))
    capture_exchange("No, don't do that.", "", offline, session="one", choices=file)
    assert file.read_text() == "[]"


def test_memory_does_not_feed_on_itself(writer, project, tmp_path):
    known = writer.remember("We decided to keep carts in Redis because reads dominate.")
    briefing = writer.context(writer.namespace, "carts", budget=200).text
    for session in "abcde":
        log = CodexLog(tmp_path, session).message("developer", "Always use the patch tool.")
        log.message("user", briefing).message("user", "ok thanks")
        log.message("assistant", f"{known.content} We chose Redis for carts, as reads dominate.")
        capture_log(log.message("assistant", DECISION).path, project, final=True)

    after = {memory.content: memory for memory in deliver(writer)}
    assert set(after) == {known.content, DECISION}
    assert after[known.content].repeats == known.repeats


def test_decisions_at_the_start_middle_and_end_of_a_huge_log_are_recalled(writer, project, log):
    decisions = {
        "How are invoices rendered?": DECISION,
        "How is money stored?": "We decided to store money in cents.",
        "What does search run on?": "I went with Meilisearch for product search.",
    }
    for number, decision in enumerate(decisions.values()):
        for _ in range(50 if number else 0):
            log.reads("src/big.py", "total = total + 1\n" * 3_000).says("Let me look further.")
        log.says(decision)
    assert log.path.stat().st_size > 5_000_000

    assert capture_log(log.path, project) == 3
    deliver(writer)
    assert {question: writer.texts(question)[0] for question in decisions} == decisions


def test_a_todo_fails_when_a_fix_leaves_the_same_error(writer, project, log):
    def failures():
        capture_log(log.path, project)
        deliver(writer)
        [task] = writer.tasks(writer.namespace).items
        return {todo.content: todo.failures for todo in task.todos}

    log.plans("Fix the totals", "Ship").fails("pytest", FAILURE).fails("pytest", FAILURE)
    log.edits("a.py").fails("pytest", "E   KeyError: 'total'")
    assert failures() == {"Fix the totals": 0, "Ship": 0}
    log.edits("a.py").fails("pytest", FAILURE)
    assert failures() == failures() == {"Fix the totals": 1, "Ship": 0}
    log.edits("a.py").fails("pytest", FAILURE).edits("b.py").runs("pytest")
    assert failures() == {"Fix the totals": 1, "Ship": 0}


def test_importing_a_folder_shows_then_sends_then_skips(writer, shell, tmp_path):
    shell.act_as(writer)
    log = (
        ClaudeLog(shell.folder, cwd=shell.folder)
        .plans("Fix it")
        .runs("rg -n TAX", "src/tax.py:3:TAX = 19")
    )
    for _ in range(3):
        log.edits("src/tax.py").fails("pytest", FAILURE)
    (shell.folder / "README.md").write_text("No log.")
    command = ("import", "transcript", ".", "--task", "export")

    assert 'trace: Search for "TAX"' in shell.run(*command, "--dry-run").stdout
    assert writer.listed() == []
    assert len(shell.json(*command)["notes"]) == 2
    assert "Nothing new in 1 log." in shell.run(*command).stdout
    assert {(each.captured, each.lifetime, *each.files) for each in writer.listed()} >= {
        ("trace", "persistent", "src/tax.py")
    }
    assert writer.tasks(writer.namespace).items[0].todos[0].failures == 0
    assert "README.md is not a log" in shell.run(*command[:2], "README.md", expect=1).stderr


def test_only_this_projects_logs_are_taken_whatever_names_the_namespace(shell, monkeypatch):
    desk = Machine(shell, monkeypatch)
    shell.git("remote", "add", "origin", "https://example.com/acme/shop")
    shell.git("init", str(hobby := shell.home / "hobby"))
    shell.git("-C", str(hobby), "remote", "add", "origin", "https://example.com/me/hobby")
    places = {"ours": shell.folder, "worktree": shell.folder / "gone", "hobby": hobby}
    for name, cwd in (places | {"diary": shell.home, "lost": "/srv/gone", "bare": ""}).items():
        ClaudeLog(shell.home, name, cwd=cwd).says(DECISION)
    aider_log(hobby, DECISION)

    def taken(*arguments):
        done = desk.run("import", "transcript", "--dry-run", "--json", *map(str, arguments))
        return {Path(log).stem for log in json.loads(done.stdout)["logs"]}

    monkeypatch.setenv("TEAMLORE_NAMESPACE", "example.com/acme/shop")
    assert taken(shell.home) == taken(shell.home, "--namespace", "team") == {"ours", "worktree"}
    assert taken(shell.home / "lost.jsonl", shell.home / "hobby.jsonl") == {"lost"}
    assert len(taken(shell.home, "--all-projects")) == 7
    monkeypatch.setenv("TEAMLORE_NAMESPACE", "example.com/acme/other")
    assert taken(shell.home) == set()


def test_a_choice_that_was_sent_is_retired_once_it_is_overruled(writer, project, log):
    def standing():
        capture_log(log.path, project, session="one")
        Spool(writer.url).replay(writer)
        retire_overruled(writer, writer.namespace)
        for job in writer.jobs(writer.namespace).items:
            writer.wait(job.id, timeout=120)
        return [each.status for each in writer.listed()]

    capture_log(log.says(DECISION).path, project, session="one")
    log.user("No, don't do that.")
    assert capture_exchange("", DECISION, project, session="one") == 0, "a hook that came late"
    assert standing() == standing() == ["superseded"]
    log.user("I was wrong.").says(DECISION)
    assert sorted(standing()) == ["current", "superseded"]


def test_a_choice_that_another_session_made_too_stays(writer, project, log, tmp_path):
    for each in (log, ClaudeLog(tmp_path, "other")):
        capture_log(each.says(DECISION).path, project)
    capture_log(log.user("No, don't do that.").path, project)
    deliver(writer)
    assert retire_overruled(writer, writer.namespace) == 0
    assert [each.status for each in writer.listed()] == ["current"]


def test_following_picks_up_what_is_added(writer, shell):
    shell.act_as(writer)
    log = ClaudeLog(shell.folder).fails("npm test", "jest: not found")
    command = [COMMAND, "import", "transcript", log.path, "--follow", "--json"]
    with subprocess.Popen(
        command, cwd=shell.folder, env=shell.environment, stdout=subprocess.PIPE
    ) as following:
        try:
            assert json.loads(following.stdout.readline())["notes"] == []
            log.runs("pnpm test")
            assert eventually(lambda: writer.listed(captured="dead_end"))
        finally:
            following.terminate()


def test_a_sub_agent_keeps_what_the_user_told_its_parent_in_private(offline, log, tmp_path):
    log.user("Speed up invoices. <private>The customer is Marmot.</private>")
    (folder := tmp_path / "one/subagents").mkdir(parents=True)
    sub_agent = ClaudeLog(folder, "agent-a")
    sub_agent.says("I chose Redis for carts because Marmot runs it already.", isSidechain=True)
    assert capture_log(sub_agent.path, offline) == 0
    assert capture_log(sub_agent.says(DECISION, isSidechain=True).path, offline) == 1
