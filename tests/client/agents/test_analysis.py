import json

from teamlore.agents.analysis import Lookup, analyze
from teamlore.agents.transcripts.events import Boilerplate, Prompt, ToolCall, Usage
from tests.client.machine import Machine


def call(action, path, tokens, **fields):
    paths = (f"/shop/{path}",)
    return ToolCall(
        tool=action, action=action, paths=paths, output="w " * tokens, cwd="/shop", **fields
    )


def test_tokens_are_split_by_what_they_were_for():
    first = [
        Boilerplate(text="w " * 1, kind="notes"),
        Prompt(text="w " * 2),
        call("search", "src", 4, pattern="refund"),
        call("read", "notes.md", 8),
        call("read", "api.py", 16),
        call("read", "api.py", 32, line_range=(5, 9)),
        call("edit", "api.py", 64),
        call("read", "api.py", 128),
        Usage(input_tokens=900, output_tokens=50),
    ]
    second = [call("search", "src", 256, pattern="refund")]

    run = analyze([first, second])

    assert run.tokens == {
        "task": 2 + 16 + 64 + 128,
        "navigation": 4 + 8,
        "rediscovery": 32 + 256,
        "boilerplate": 1,
    }
    assert (run.reads_before_first_edit, run.memory_injections, run.billed_input) == (3, 1, 900)
    assert run.repeated_lookups == [Lookup("read api.py", 3), Lookup("search refund", 2)]


def test_two_runs_are_compared(shell, monkeypatch):
    desk = Machine(shell, monkeypatch)
    for name, words in (("without", 40), ("with", 10)):
        message = {"role": "user", "content": "w " * words}
        line = {"type": "user", "uuid": "1", "sessionId": name, "message": message}
        (shell.folder / f"{name}.jsonl").write_text(json.dumps(line) + "\n")
    printed = desk.run("analyze", "without.jsonl", "with.jsonl").stdout
    assert "Task tokens 40 (100%) 10 (100%) -75%" in " ".join(printed.split())
    assert "none.jsonl" in shell.run("analyze", "none.jsonl", expect=2).stderr
