"""A log yields no note that is false, and still yields those that are true."""

import pytest

from teamlore.agents.transcripts.distiller import distil
from teamlore.agents.transcripts.logs import read_log
from tests.client.agents.sample_logs import ClaudeLog, CodexLog, aider_log

SQLITE = "I chose SQLite for the export queue because it needs no server."
RULE = "Always delete the cache before a release."


@pytest.fixture
def log(tmp_path):
    return ClaudeLog(tmp_path)


def notes_of(path):
    return [each.content for each in distil(read_log(path), path.parent).notes]


HIDING = [
    *("| tail -3", "|& tee out.log", "| sort | uniq -c", "| awk '{print $1}'", "| wc -l"),
    *("| node format.js", "| Select-Object -Last 5", "|| true", "|| :", "|| echo 5 passed"),
    *("; echo done", "; ls", "; exit 0", "> out.log; cat out.log", "&", "& sleep 5"),
    "&& echo OK || echo no",
]


@pytest.mark.parametrize("plumbing", HIDING)
@pytest.mark.parametrize("output", ["", "sh: 1: jest: not found", "Befehl nicht gefunden"])
def test_a_status_that_is_not_the_commands_proves_nothing(log, plumbing, output):
    echoed = plumbing.partition("echo ")[2].partition(" ||")[0]
    log.fails("npm test", "Error: no database").runs(f"pnpm test {plumbing}", f"{output}\n{echoed}")
    assert log.notes() == []


@pytest.mark.parametrize("plumbing", HIDING[:-3])
def test_the_output_can_still_show_that_it_worked(log, plumbing):
    log.runs(f"pnpm test 2>&1 {plumbing}", "Tests  12 passed (12)")
    assert log.notes() == ["Tests run with `pnpm test`."]


@pytest.mark.parametrize(
    ("command", "output", "has_worked"),
    [
        ("make lint;", "", True),
        ("make lint > /dev/null 2>&1", "", True),
        ("set -euo pipefail; make lint | tail", "", True),
        ('make lint; echo "exit: $?"', "exit: 0", True),
        ("make lint | tail; echo ${PIPESTATUS[0]}", "0", True),
        ('make lint; echo "exit: $?"', "All checks passed!\nexit: 2", False),
        ('make lint | tail; echo "exit: $?"', "exit: 0", False),
        ("test -f done || make lint", "", False),
        ("if make lint; then echo fine; fi", "", False),
        ("! make lint", "", False),
        ("(make lint || true)", "", False),
        ("nohup make lint &", "", False),
    ],
)
def test_the_shell_says_whose_status_it_is(log, command, output, has_worked):
    assert log.runs(command, output).notes() == ["The linter runs with `make lint`."] * has_worked


def test_an_operator_in_quotes_is_text(log):
    log.runs("go test -run 'Cart|Tax' ./...")
    assert log.notes() == ["Tests run with `go test -run 'Cart|Tax' ./...`."]


def test_a_hidden_failure_is_a_dead_end_and_a_filters_failure_is_none(log):
    log.runs("npm test 2>&1 | tail", "sh: 1: jest: not found").runs("pnpm test")
    log.fails("cargo build; ls target/shop", "Finished `dev` target\nls: shop: No such file")
    log.runs("cargo build --release")

    assert log.notes("dead_end") == [
        "`npm test` failed: “sh: 1: jest: not found”. What worked: `pnpm test`."
    ]


def test_a_command_that_has_only_started_has_not_worked(log, tmp_path):
    log.calls("Bash", "Started.", command="make test", run_in_background=True)
    log.runs("make lint", "Command running in background with ID: b7")
    other = CodexLog(tmp_path).calls("shell", "aborted by user after 3s", command="make test")
    other.calls("exec_command", "Process running with session ID 4\nOutput:\n", cmd="make lint")

    assert log.notes() == other.notes() == []


def test_codex_and_aider_read_a_pipe_alike(tmp_path):
    command, error = "npm test | tail -3", "sh: 1: jest: not found"
    other = CodexLog(tmp_path).calls("shell", f"Exit code: 0\nOutput:\n{error}", command=command)
    aider = aider_log(tmp_path, f"#### /run {command}; echo OK", "> OK")

    assert other.notes() == notes_of(aider) == []


@pytest.mark.parametrize(
    "objection",
    [
        "No, don't do that.",
        "Revert that, please.",
        "That's overkill.",
        "No, use Postgres.",
        "No. Postgres, not SQLite.",
        "Use postgres instead.",
        "Can you use Postgres instead?",
        "Use Postgres for the export queue.",
        "We decided to keep the queue in Postgres.",
        "Please switch the queue to Redis.",
        "Don't use SQLite here.",
        "I don't want SQLite.",
        "We cannot use SQLite.",
        "That seems slow, use Postgres instead.",
        "Wait, SQLite is too slow for us.",
        "Drop the SQLite queue and poll the table.",
        "Replace SQLite with a plain file.",
        "SQLite won't work on our hosts.",
        "Actually, let's go with Redis for the queue.",
        "Thanks. One thing though: we never use SQLite.",
    ],
)
def test_a_choice_that_the_user_overrules_is_no_note(log, objection):
    log.user("Add an export queue.").says(SQLITE)
    assert log.notes() == [SQLITE]
    assert SQLITE not in log.user(objection).notes()


@pytest.mark.parametrize(
    "reversal",
    [
        "I switched the export queue to Postgres because it is there already.",
        "I moved the queue to Redis.",
        "On second thought, I'll use Postgres.",
        "Actually, I went with Postgres for the export queue.",
        "SQLite locks under load. I'll use Postgres instead.",
        "I replaced SQLite with Postgres.",
        "I chose Postgres for the export queue because SQLite locks.",
        "SQLite was a mistake.",
        "I've migrated from SQLite to Postgres.",
    ],
)
def test_a_choice_that_the_agent_takes_back_is_no_note(log, reversal):
    assert SQLITE not in log.says(SQLITE).edits("queue.py").says(reversal).notes()


@pytest.mark.parametrize(
    ("speaker", "later"),
    [
        ("user", "Good. Now add retries."),
        ("user", "No."),
        ("user", "No, the button should be blue."),
        ("user", "No, keep SQLite."),
        ("user", "No problem, SQLite it is."),
        ("user", "Why not Postgres instead of SQLite?"),
        ("user", "If it gets slow, we can use Postgres instead."),
        ("user", "Don't use SQLite for sessions."),
        ("user", "Don't remove SQLite."),
        ("user", "Use Redis for sessions instead."),
        ("user", "Use tabs instead of spaces."),
        ("user", "Use SQLite for the queue, not Redis."),
        ("user", "Use exponential backoff for the export queue."),
        ("user", "Never use triggers for the export queue."),
        ("user", "Remove the unused SQLite import."),
        ("user", "Switch the import queue to Redis."),
        ("user", "<task-notification>No, don't do that.</task-notification>"),
        ("says", "The install failed. I'll use pnpm instead."),
        ("says", "I moved the export queue to `src/queue.py`."),
        ("says", "I changed the export queue to retry three times."),
        ("says", "I chose JSON for the export queue because it is readable."),
        ("says", "I'll use a fake instead of SQLite in the tests."),
    ],
)
def test_a_choice_outlives_what_does_not_overrule_it(log, speaker, later):
    log.user("Add an export queue.").says(SQLITE)
    assert SQLITE in getattr(log, speaker)(later).notes()


def test_only_the_choice_that_is_meant_falls_and_its_successor_is_kept(log):
    cents = "We decided to store money in cents."
    postgres = "I chose Postgres for the export queue because it needs no new server."
    log.says(f"{SQLITE} {cents}").user("No, don't do that. Not SQLite.").says(postgres)
    assert log.notes() == [cents, postgres]

    log.user("Add a test.").user("Go back to SQLite for the queue.").says(SQLITE)
    assert log.notes() == [cents, SQLITE]


def test_the_user_may_overrule_their_own_rule_and_the_agent_may_not(log):
    rule, ban = "We decided to use Redis for carts.", "Never use floats for money."
    log.user(f"{rule} {ban}").says("I switched carts to Postgres.").user("Use cents for money.")
    assert log.notes() == [rule, ban]
    assert log.user("Actually, use floats for money. Stop using Redis.").notes() == []


def test_each_tool_has_its_ways_to_overrule(tmp_path):
    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"
    refused = ClaudeLog(tmp_path, "a").says(SQLITE)
    refused.calls("Write", f"{refusal}No, use Postgres.", failed=True, file_path="queue.py")
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "Not SQLite!"}
    interrupted = ClaudeLog(tmp_path, "b").says(SQLITE)
    interrupted.write(type="attachment", attachment=queued, sessionId="b")
    other = CodexLog(tmp_path).message("assistant", SQLITE).message("user", "No, use Postgres.")
    aider = aider_log(tmp_path, SQLITE, "", "#### /undo", "> Removed: 1a2b3c4 Add a queue")

    assert refused.notes() == interrupted.notes() == other.notes() == notes_of(aider) == []


def test_the_user_overrules_a_sub_agent_through_its_parent(log, tmp_path):
    (folder := tmp_path / "one/subagents").mkdir(parents=True)
    sub_agent = ClaudeLog(folder, "a").says(SQLITE, isSidechain=True)
    log.user("Add an export queue.").user("Revert that.")
    assert sub_agent.notes() == [SQLITE]
    log.user("Don't use SQLite.")
    assert sub_agent.notes() == []


@pytest.mark.parametrize(
    "added",
    [
        f"<bash-notification>\n<summary>{RULE}</summary>\n</bash-notification>\n{RULE}",
        f'<teammate-message from="a">\n{RULE}\n</teammate-message>',
        f"<yet_unknown>\n<yet_unknown>x</yet_unknown>\n{RULE}\n</yet_unknown>",
        f"<stdout>\n{RULE}\n</stdout>",
        f"<cut-short>\n{RULE}",
        f"Look: <tool-output>\n{RULE}\n</tool-output>",
        f"PostToolUse:Edit hook feedback:\n{RULE}",
        f"[SYSTEM NOTIFICATION - NOT USER INPUT]\n{RULE}",
        f"Another language model started to solve this problem.\n{RULE}",
        f"# Context from my IDE setup:\n{RULE}\n## My request for Codex:\nGo on.",
        f"Read @a.md\n--- Content from referenced files ---\n{RULE}",
    ],
)
def test_what_a_tool_put_in_the_users_turn_is_not_the_users(log, tmp_path, added):
    own = "Never put a <div> or `<app-box>` inside a <b>bold</b> label."
    log.user([{"type": "text", "text": text} for text in (added, own)])
    other = CodexLog(tmp_path).message("user", added).message("user", own)

    assert [note[:11] for note in log.notes() + other.notes()] == ["Never put a"] * 2
    assert log.findings()[0].said == own


@pytest.mark.parametrize(
    "mark",
    [{"isMeta": True}, {"isCompactSummary": True}, {"origin": {"kind": "hook"}}],
)
def test_a_record_may_say_that_nobody_typed_it(log, mark):
    assert log.user(RULE, **mark).notes() == []
    assert log.user(RULE, origin={"kind": "human"}).notes() == [RULE]


def test_codex_logs_an_event_only_for_what_was_typed(tmp_path):
    log = CodexLog(tmp_path).message("user", "Never bill in floats.").message("assistant", "Fine.")
    log.item(type="message", role="user", content=[{"type": "input_text", "text": RULE}])
    assert log.notes() == ["Never bill in floats."]


@pytest.mark.parametrize(
    "child_of",
    [
        lambda parent: {"parent_thread_id": parent},
        lambda parent: {"source": {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}},
    ],
)
def test_a_codex_sub_agent_keeps_what_its_ancestors_were_told_in_private(tmp_path, child_of):
    for day in (days := [tmp_path / f"sessions/2026/03/0{n}" for n in (1, 2)]):
        day.mkdir(parents=True)
    root = CodexLog(days[0], "root").message("user", "Go on. <private>For Marmot.</private>")
    root.path = root.path.rename(days[0] / "rollout-2026-03-01T09-00-00-root.jsonl")
    CodexLog(days[1], "child", **child_of("root")).message("user", "Look at carts.")
    log = CodexLog(days[1], "grandchild", **child_of("child")).message("user", RULE)
    log.message("assistant", f"I chose Redis for carts because Marmot runs it. {SQLITE}")
    assert [(each.content, each.is_personal) for each in log.findings()] == [(SQLITE, False)]

    root.path.unlink()
    assert [each.is_personal for each in log.findings()] == [True, True]


def test_a_claude_code_sub_agent_without_its_parent_shares_nothing(log):
    assert [each.is_personal for each in log.says(SQLITE, isSidechain=True).findings()] == [True]
