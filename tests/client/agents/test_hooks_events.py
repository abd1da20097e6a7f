"""What a hook makes of its payload and its folder, before it asks the server anything."""

import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.agents.hooks.events import HOOKS, Event, parse_payload
from teamlore.agents.hooks.injection import files_used, query_for, search_pattern
from teamlore.agents.hooks.repository import Repository
from tests.harness import Shell


def test_what_is_cached_of_a_folder_follows_its_changes(tmp_path, monkeypatch):
    shell = Shell(tmp_path)
    monkeypatch.setattr(os, "environ", shell.environment)

    def seen(folder=shell.folder):
        repository = Repository(str(folder))
        return repository.namespace, repository.task

    assert seen() == (None, None)
    shell.git("init", "--quiet", "--initial-branch", "main")
    assert seen() == (None, "main")
    first = shell.commit("Start", {"src/a.py": ""})
    assert seen() == (f"local/{first[:12]}", "main")
    shell.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    shell.git("worktree", "add", "--quiet", "-b", "fix/tax", str(tmp_path / "second"))
    assert seen(shell.folder / "src") == seen() == ("example.com/acme/shop", "main")
    assert seen(tmp_path / "second") == ("example.com/acme/shop", "fix/tax")
    shell.git("remote", "set-url", "origin", "git@example.com:acme/store.git")
    assert seen(tmp_path / "second") == ("example.com/acme/store", "fix/tax")
    (shell.folder / ".teamlore.toml").write_text('namespace = "pinned"')
    shell.git("checkout", "--quiet", "--detach")
    assert seen(shell.folder / "src") == ("pinned", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_payload_reads_the_same_from_any_shell(encoding):
    assert parse_payload('{"prompt": "Größe"}\r\n'.encode(encoding)) == {"prompt": "Größe"}


_JSON = st.recursive(
    st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=2)
)
_FIELDS = st.sampled_from(
    ["cwd", "workspace_roots", "agent_id", "prompt", "tool_name", "tool_input"]
)


@given(st.dictionaries(_FIELDS, _JSON))
def test_fields_of_any_type_make_an_event(payload):
    event = Event("cursor", HOOKS["cursor"][0], parse_payload(json.dumps(payload).encode()))
    assert isinstance(event.folder, str)
    assert files_used(event, sys.prefix) == []


@pytest.mark.parametrize(
    ("command", "pattern", "files"),
    [
        ("cd . && rg -n -g '*.py' 'charge|refund' | head", "charge|refund", []),
        ("git grep -C 3 refund", "refund", []),
        ("sed -n '1,80p' pay.py missing.py | grep refund", None, ["pay.py"]),
        ("*** Begin Patch\n*** Add File: new.py\n*** Update File: ../out.py", None, ["new.py"]),
    ],
)
def test_a_shell_command_tells_its_search_and_its_files(tmp_path, command, pattern, files):
    (tmp_path / "pay.py").touch()
    payload = {"cwd": str(tmp_path), "tool_name": "Bash", "tool_input": {"command": command}}
    event = Event("codex", HOOKS["codex"][2], payload)
    assert (search_pattern(event), files_used(event, str(tmp_path))) == (pattern, files)


@pytest.mark.parametrize(
    "prompt", ["/review the branch", "Ok, go on!", "<private>Marmot</private>"]
)
def test_a_command_or_small_talk_is_no_query(prompt):
    assert query_for(prompt) == ""


def test_the_digest_that_gemini_puts_before_a_prompt_is_no_part_of_it():
    digest = "&lt;team-notes&gt;\n" + "- A note.\n" * 300 + "&lt;/team-notes&gt;"
    payload = {"prompt": f"<hook_context>{digest}</hook_context>\n\nFlush the image cache."}
    event = Event("gemini", HOOKS["gemini"][1], payload)
    assert query_for(event.prompt) == "Flush the image cache."
