"""Logs whose format has moved on, and how `status` says so."""

from teamlore.agents.hooks import batch
from teamlore.agents.hooks.status import hook_status
from teamlore.agents.transcripts.capture import Project
from teamlore.agents.transcripts.unread import unread_work
from tests.client.agents.sample_logs import ClaudeLog, CodexLog

SCRIPT = 'text(await tools.exec_command({"cmd": "make"}))'


def test_a_script_that_ran_a_command_must_have_left_a_record_of_it(tmp_path):
    log = CodexLog(tmp_path).script(SCRIPT, "Script failed")
    assert unread_work(log.path) is None
    assert "commands" in unread_work(log.script(SCRIPT).path)
    assert unread_work(log.completed("CommandExecution", command=["make"]).path) is None


def test_a_renamed_shell_unknown_replies_and_an_unknown_format_are_noticed(tmp_path):
    log = ClaudeLog(tmp_path)
    assert unread_work(log.path) is None
    assert "format" in unread_work(log.write(kind="turn").path)
    log.record("assistant", [{"type": "speech"}], usage={"input_tokens": 9})
    assert "replies" in unread_work(log.path)
    assert unread_work(log.calls("mcp__db__run", command="vacuum").path) is None
    assert "commands" in unread_work(log.calls("Terminal", command="make").path)


def test_status_reports_unread_work_until_a_later_log_is_read(shell, monkeypatch, tmp_path):
    monkeypatch.setattr("os.environ", shell.environment)

    def problems_after(log):
        place = {"namespace": "a/b", "root": str(tmp_path), "task": None, "session": log.session}
        item = batch.QueueItem(**place, tool="codex", log=str(log.path), final=True)
        batch._capture(Project("http://lore.test", "a/b", tmp_path, None), item, is_latest=True)
        return [each for each in hook_status(str(shell.folder), None).problems if "codex" in each]

    (problem,) = problems_after(CodexLog(tmp_path).script(SCRIPT))
    assert "two.jsonl, shows commands that could not be read" in problem
    assert problems_after(CodexLog(tmp_path, "later").message("assistant", "Done.")) == []
