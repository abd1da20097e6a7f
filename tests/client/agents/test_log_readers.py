import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teamlore.agents.transcripts import shell
from teamlore.agents.transcripts.distiller import distil
from teamlore.agents.transcripts.events import Boilerplate, Prompt, Reply, ToolCall, Usage
from teamlore.agents.transcripts.logs import find_logs, read_log
from teamlore.agents.transcripts.readers import claude_code, codex
from teamlore.agents.transcripts.readers.aider import read as read_aider
from teamlore_core.errors import Invalid
from teamlore_core.quoting import framed
from tests.client.agents.sample_logs import CWD, ClaudeLog, CodexLog, aider_log


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def test_a_claude_code_log_parts_the_user_from_the_tool(tmp_path):
    log = ClaudeLog(tmp_path).injected(framed(["- “Carts live in Redis” (ada)"]))
    log.user("<system-reminder>Be brief.</system-reminder>Fix the export")
    log.user("Review the code in six steps.", isMeta=True)
    log.calls("Read", "1→x<system-reminder>Careful.</system-reminder>", file_path="a.py", limit=9)
    log.write(type="system", subtype="compact_boundary", sessionId="one")
    log.says("Done", usage={"input_tokens": 5, "output_tokens": 1})
    log.says("now.", usage={"input_tokens": 5, "cache_read_input_tokens": 90, "output_tokens": 7})
    events = log.events()

    [prompt], [call], [usage] = (only(kind, events) for kind in (Prompt, ToolCall, Usage))
    assert (prompt.text, prompt.cwd) == ("Fix the export", CWD)
    assert (call.action, call.paths, call.line_range) == ("read", (f"{CWD}/a.py",), (1, 9))
    assert (call.output, call.succeeded) == ("1→x", True)
    assert (usage.input_tokens, usage.output_tokens) == (95, 7)
    kinds = [each.kind for each in only(Boilerplate, events)]
    assert kinds == ["notes", "system", "system", "system"]


def test_tasks_that_are_created_one_by_one_make_up_a_todo_list(tmp_path):
    log = ClaudeLog(tmp_path)
    for number, subject in [(4, "Write it"), (5, "Ship it"), (6, "Oops")]:
        log.calls("TaskCreate", f"Task #{number} created successfully", subject=subject)
    log.calls("TaskUpdate", taskId="4", status="in_progress")
    log.calls("TaskUpdate", taskId="6", status="deleted")

    todos = [(todo.content, todo.status) for todo in log.events()[-1].todos]
    assert todos == [("Write it", "in_progress"), ("Ship it", "pending")]


@pytest.mark.parametrize(
    ("tool", "arguments", "output"),
    [
        (
            "shell",
            {"command": ["bash", "-lc", "make test"]},
            json.dumps({"output": "broken", "metadata": {"exit_code": 2}}),
        ),
        ("shell_command", {"command": "make test"}, "Exit code: 2\nWall time: 1s\nOutput:\nbroken"),
        (
            "exec_command",
            {"cmd": "make test"},
            "Chunk ID: a\nProcess exited with code 2\nOutput:\nbroken",
        ),
    ],
)
def test_each_of_codexs_shell_tools_reads_alike(tmp_path, tool, arguments, output):
    log = CodexLog(tmp_path).message("user", "<environment_context>bash</environment_context>")
    events = log.message("user", "Test it").calls(tool, output, **arguments).events()

    [call] = only(ToolCall, events)
    assert (call.command, call.output, call.succeeded) == ("make test", "broken", False)
    assert [prompt.text for prompt in only(Prompt, events)] == ["Test it"]


def test_a_models_headings_and_quotes_are_not_aiders(tmp_path):
    log = aider_log(
        tmp_path,
        "#### add a total",
        "",
        "~#### The plan",
        "~> Applied edit to nothing.py",
        "",
        "> Tokens: 5.2k sent, 1,604 received.",
        "> Applied edit to cart.py",
        "> Commit 1a2b3c4 feat: Add a total",
    )
    events = list(read_log(log))

    assert [prompt.text for prompt in only(Prompt, events)] == ["add a total"]
    assert "The plan" in only(Reply, events)[0].text
    assert [(c.paths, c.summary) for c in only(ToolCall, events)] == [
        (("cart.py",), "feat: Add a total")
    ]
    assert [(u.input_tokens, u.output_tokens) for u in only(Usage, events)] == [(5200, 1604)]


@pytest.mark.parametrize(
    ("command", "action", "pattern", "paths"),
    [
        ("sed -n '1,40p' a.py", "read", None, ["a.py"]),
        ("cd src && nl -ba 'a b.py' | head -n 5", "read", None, ["src/a b.py"]),
        ("rg -n -g '*.py' 'a|b' src 2>/dev/null | head", "search", "a|b", ["src"]),
        ("git grep -e total", "search", "total", []),
        ("find src -name '*.py'", "search", "*.py", ["src"]),
        ("find src -name '*.pyc' -delete", "shell", None, []),
        ("cat > a.py <<'EOF'\nit's | here\nEOF", "edit", None, ["a.py"]),
        ("sed -i 's/a/b/' a.py", "edit", None, ["a.py"]),
        ("cat a.py && pytest", "shell", None, []),
        ("pytest |\n  tail -n 5", "shell", None, []),
        ("cat a.py\n(cd src && pytest)", "shell", None, []),
        ("rg ';' src", "search", ";", ["src"]),
        ("teamlore recall carts", "memory", None, []),
        ("echo 'unclosed", "shell", None, []),
    ],
)
def test_a_shell_command_counts_as_what_it_does(command, action, pattern, paths):
    call = shell.classify(ToolCall(tool="Bash", action="shell", command=command))
    assert (call.action, call.pattern, list(call.paths)) == (action, pattern, paths)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_log_reads_alike_however_it_was_saved_and_wherever_it_breaks_off(
    tmp_path, encoding, line_end
):
    log = ClaudeLog(tmp_path).user("Café?").write(type="new-kind", message=7).runs("ls", "a.py")
    clean = log.events()
    text = log.path.read_text("utf-8").replace("\n", line_end) + '{"type": "user", "mess'
    log.path.write_bytes(text.encode(encoding)[:-1])

    assert log.events() == clean


def test_a_log_in_an_old_encoding_is_refused_by_name(tmp_path):
    log = ClaudeLog(tmp_path).user("Always write café with its accent.")
    log.path.write_bytes(log.path.read_text("utf-8").encode("cp1252"))

    with pytest.raises(Invalid, match=r"one\.jsonl is not valid UTF-8"):
        log.events()


def test_no_event_holds_private_text(tmp_path):
    hidden = "a <private>marmot</private> b"
    claude = ClaudeLog(tmp_path).user(hidden).says(hidden).injected(hidden).plans(hidden)
    claude.runs(f"echo '{hidden}'", hidden)
    output = json.dumps({"output": "<private>marmot", "metadata": {"exit_code": 1}})
    other = CodexLog(tmp_path).message("assistant", hidden).calls("shell", output, command=hidden)
    aider = aider_log(tmp_path, "#### <private>", "#### marmot</private>", hidden, f"> {hidden}")

    assert "marmot" not in repr([claude.events(), other.events(), list(read_log(aider))])


def test_what_is_no_log_is_named(tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"hello": 1}\n')
    with pytest.raises(Invalid, match=r"notes\.jsonl is not a log of Claude Code"):
        read_log(tmp_path / "notes.jsonl")


def test_a_folders_logs_are_found_oldest_first(tmp_path):
    (tmp_path / "README.md").write_text("No log.")
    with pytest.raises(Invalid, match="There is no log"):
        find_logs([tmp_path])
    later, earlier = (ClaudeLog(tmp_path, name).user("Hi").path for name in ("aa", "b"))

    assert [log.path for log in find_logs([tmp_path])] == [earlier, later]


def _with_one_value_replaced(value, chosen, other):
    """Follow the choices down into a record, and put something else where they end."""
    if not chosen or not value or not isinstance(value, dict | list):
        return other
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, copy = keys[chosen[0] % len(keys)], value.copy()
    copy[key] = _with_one_value_replaced(value[key], chosen[1:], other)
    return copy


@pytest.fixture(scope="module")
def sample_records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    claude = ClaudeLog(folder).plans("Ship").fails("make", "error: no").edits("a.py").runs("make")
    other = CodexLog(folder).message("user", "Hi").calls("shell", "a.py:1:x", command=["rg", "xyz"])
    lines = claude.path.read_text().splitlines() + other.path.read_text().splitlines()
    return folder, [json.loads(line) for line in lines]


@settings(max_examples=200)
@given(
    st.lists(st.integers(0, 50), min_size=2, max_size=6),
    st.sampled_from([None, 7, -1.5, True, "", "\ud83d", "\0", [], [[]], [{}], {}, {"text": 1}]),
)
def test_no_value_of_an_unexpected_type_stops_a_reader(sample_records, chosen, other):
    folder, records = sample_records
    lines = [json.dumps(record) for record in _with_one_value_replaced(records, chosen, other)]
    for reader in (claude_code, codex):
        distil(reader.read(lines), folder)


_PIECES = ["rg ", "sed ", "cd ", "git ", "find ", "pytest ", "-e ", "-i ", "a=b ", "x.py ", "''"]
_PIECES += ["'", "|", "&&", "> ", "<<E\n", "\n", "\\", "#### ", "/test ", "  \n", "```", "Tokens: "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(_PIECES)).map("".join))
def test_no_command_or_chat_stops_a_reader(sample_records, text):
    call = shell.classify(ToolCall(tool="Bash", action="shell", command=text, output=text))
    calls = [replace(call, succeeded=succeeded) for succeeded in (False, True)]
    distil([*calls, *read_aider(text.split("\n"))], sample_records[0])


def test_what_codex_calls_from_a_script_is_read_and_a_direct_call_only_once(tmp_path):
    log = CodexLog(tmp_path)
    ran = {"command": ["/bin/bash", "-lc", "npm test"], "cwd": f"file://{CWD}/my%20app"}
    log.completed("CommandExecution", **ran, exit_code=127, aggregated_output="jest: not found")
    log.completed("FileChange", changes={f"{CWD}/a.py": {"type": "update"}}, status="completed")
    result = {"content": [{"type": "text", "text": "A note."}]}
    log.completed("McpToolCall", server="teamlore", tool="recall", result=result)
    log.item(type="function_call", name="exec_command", arguments='{"cmd": "make"}', call_id="c1")
    log.completed("CommandExecution", "c1", command=["make"], exit_code=0)

    command, edit, recall, direct = only(ToolCall, log.events())
    assert (command.command, command.workdir) == ("npm test", f"{CWD}/my app")
    assert (command.succeeded, command.output) == (False, "jest: not found")
    assert (edit.action, edit.paths, edit.succeeded) == ("edit", (f"{CWD}/a.py",), True)
    assert (recall.action, recall.output, direct.command) == ("memory", "A note.", "make")


def test_a_plan_in_a_script_counts_if_it_ran_and_is_written_out(tmp_path):
    steps = r"""{step: 'Al\'s [list]', status: "completed"}, {"status":"pending","step":"Go"},"""
    log = CodexLog(tmp_path).script(f"await tools.update_plan({{plan: [\n{steps}\n]}})")
    log.script(f"await tools.update_plan({{plan: [{steps}]}})", "Script failed")
    log.script(f"await tools.update_plan({{plan: [{steps} ...more]}})")
    (todos,) = [call.todos for call in only(ToolCall, log.events()) if call.todos]
    listed = [(todo.content, todo.status) for todo in todos]
    assert listed == [("Al's [list]", "completed"), ("Go", "pending")]
