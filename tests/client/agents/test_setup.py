import json
import os
import shlex
import subprocess
import sys
import tomllib

import pytest

from teamlore.agents.hooks.events import HOOKS
from teamlore.agents.setup.entries import TIMEOUT_SECONDS
from teamlore.agents.setup.install import set_up
from teamlore.agents.setup.program import Program
from teamlore.agents.setup.tools import TOOLS
from teamlore.local.textfiles import TextFile
from teamlore_core.errors import Invalid
from tests.harness import COMMAND

HERE = Program(("/opt/bin/teamlore",))
MOVED = Program(("/new place/python", "-P", "-m", "teamlore"))
MCP_FILES = {
    "claude-code": (".claude.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".config/Code/User/mcp.json", "servers"),
    "opencode": (".config/opencode/opencode.json", "mcp"),
    "openclaw": (".openclaw/openclaw.json", "mcp.servers"),
    "antigravity": (".gemini/config/mcp_config.json", "mcpServers"),
}
HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}


@pytest.fixture(autouse=True)
def home(shell, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENCLAW_")):
            monkeypatch.delenv(name)
            shell.environment.pop(name, None)
    monkeypatch.setenv("HOME", str(shell.home))
    monkeypatch.setattr(sys, "platform", "linux")
    return shell.home


def place(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def read(file):
    return (tomllib if file.suffix == ".toml" else json).loads(file.read_text())


def handlers(home, tool, event):
    entries = read(home / HOOK_FILES[tool])["hooks"][event]
    return [handler for entry in entries for handler in entry.get("hooks", [entry])]


def test_the_command_previews_wires_and_unwires_a_tool(shell, home):
    shell.environment["TEAMLORE_TOKEN"] = "tulip-8841"
    preview = shell.run("setup", "Codex CLI", "--dry-run").stdout
    assert "+[mcp_servers.teamlore]" in preview and "/hooks" in preview
    assert snapshot(home) == {}

    report = shell.json("setup", "codex")
    assert [file["action"] for file in report["files"]] == ["create", "create"]
    entry = read(home / ".codex/config.toml")["mcp_servers"]["teamlore"]
    assert entry["command"] == COMMAND and "TEAMLORE_TOKEN" in entry["env_vars"]
    assert not any(b"tulip" in data for data in snapshot(home).values() if data)

    assert "Deleted" in shell.run("setup", "codex", "--undo").stdout
    assert snapshot(home) == snapshot(shell.folder) == {}


@pytest.mark.parametrize("tool", MCP_FILES)
def test_each_tool_gets_one_entry_that_follows_the_program(home, tool):
    def launched():
        name, keys = MCP_FILES[tool]
        entry = read(home / name)
        for key in (*keys.split("."), "teamlore"):
            entry = entry[key]
        return shlex.join(
            [entry["command"], *entry["args"]] if "args" in entry else entry["command"]
        )

    set_up(tool, HERE)
    assert launched().startswith(f"/opt/bin/teamlore mcp --tool {tool}")
    wired = snapshot(home)
    assert not set_up(tool, HERE).changed and snapshot(home) == wired

    set_up(tool, MOVED)
    assert launched().startswith(f"'/new place/python' -P -m teamlore mcp --tool {tool}")
    assert not any(b"/opt/bin" in data for data in snapshot(home).values() if data)
    set_up(tool, HERE, undo=True)
    assert snapshot(home) == {}


def test_folders_that_tools_share_go_with_the_last_of_them(home):
    for undo in (False, True):
        for tool in TOOLS:
            set_up(tool.name, HERE, undo=undo)
    assert snapshot(home) == {}


@pytest.mark.parametrize("tool", HOOK_FILES)
def test_hooks_run_from_an_awkward_path_and_pass_when_it_is_gone(home, tmp_path, tool):
    script = place(tmp_path / "o'dd $HOME `x`/teamlore", '#!/bin/sh\necho "$@"; cat\n')
    script.chmod(0o755)
    set_up(tool, Program((str(script),)))
    for hook in HOOKS[tool]:
        [handler] = handlers(home, tool, hook.event)
        seconds = 3 if (tool, hook.event) == ("codex", "SessionEnd") else TIMEOUT_SECONDS
        assert handler["timeout"] == seconds * (1000 if tool == "gemini" else 1)
        as_cursor_runs_it = handler["command"] + " <<'END'\n{}\nEND"
        printed = subprocess.check_output(as_cursor_runs_it, shell=True, text=True)
        assert printed == f"hook {tool} {hook.event}\n{{}}\n"
    script.unlink()
    done = subprocess.run(handler["command"], shell=True, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


def test_windows_paths_are_quoted_for_the_shell_that_each_tool_uses(home):
    def first(tool, path):
        set_up(tool, Program((path,), on_windows=True))
        [handler] = handlers(home, tool, HOOKS[tool][0].event)
        return handler["command"], handler.get("args")

    spaced, plain = "C:/Users/d' e/teamlore.exe", "C:/bin/teamlore.exe"
    assert first("claude-code", spaced) == (spaced, ["hook", "claude-code", "SessionStart"])
    assert first("claude-code", plain) == (f"{plain} hook claude-code SessionStart", None)
    assert first("codex", spaced)[0] == "& 'C:/Users/d'' e/teamlore.exe' hook codex SessionStart"
    assert first("cursor", spaced)[0] == "'C:/Users/d'' e/teamlore.exe' hook cursor sessionStart"


def test_without_the_script_python_runs_the_package_and_not_a_folder_of_that_name(
    shell, monkeypatch
):
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(shell.home))
    place(shell.folder / "teamlore/__init__.py", "raise SystemExit('the project')")
    words = Program.running().words
    assert words[0] == sys.executable
    assert subprocess.check_output([*words, "--version"], cwd=shell.folder).startswith(b"teamlore")


def test_the_users_hooks_stay_first_and_outlast_ours(home):
    mine = {"type": "command", "command": "notify-send teamlore"}
    stale = {"type": "command", "command": "/old/teamlore hook claude-code Notification"}
    hooks = {"Stop": [{"hooks": [mine]}], "Notification": [{"hooks": [stale, mine]}]}
    file = place(home / ".claude/settings.json", json.dumps({"hooks": hooks}, indent="\t"))
    set_up("claude", HERE)
    assert handlers(home, "claude-code", "Stop")[0] == mine
    assert handlers(home, "claude-code", "Notification") == [mine]
    assert file.read_text() == json.dumps(read(file), indent="\t")

    file.write_text(json.dumps(read(file) | {"model": "small"}))
    set_up("claude", HERE, undo=True)
    kept = [{"hooks": [mine]}]
    assert read(file) == {"hooks": {"Stop": kept, "Notification": kept}, "model": "small"}


def test_what_the_user_adds_to_our_toml_entry_or_after_it_is_kept(home):
    file = place(home / ".codex/config.toml", "model = 'small'  # cheap\n")
    set_up("codex", HERE)
    later = "\n# For work.\n[projects.shop]\ntrust_level = 'trusted'\n"
    edited = file.read_text().replace('"codex"]', '"codex", "-n", "shop"]')
    file.write_text(edited + "\n[mcp_servers.teamlore.env]\nNO_PROXY = '*'\n" + later)
    set_up("codex", MOVED)
    entry = read(file)["mcp_servers"]["teamlore"]
    assert (entry["args"][-2:], entry["env"]) == (["-n", "shop"], {"NO_PROXY": "*"})
    set_up("codex", MOVED, undo=True)
    assert file.read_text() == "model = 'small'  # cheap\n" + later


def test_a_table_whose_name_begins_like_ours_outlasts_an_undo(home):
    own = '[mcp_servers."teamlore.example.com"]\nurl = "https://lore.example.com/mcp"\n'
    file = place(home / ".codex/config.toml", own)
    set_up("codex", HERE)
    file.write_text("model = 'small'\n" + file.read_text())
    set_up("codex", HERE, undo=True)
    assert file.read_text() == "model = 'small'\n" + own


def test_commands_that_the_user_built_around_ours_are_theirs(home):
    hook = {"type": "command", "command": "~/notify.sh && teamlore hook claude-code Stop"}
    server = {"command": "op", "args": ["run", "--", "teamlore", "mcp", "--tool", "claude-code"]}
    place(home / ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    servers = place(home / ".claude.json", json.dumps({"mcpServers": {"teamlore": server}}))
    before = snapshot(home)
    set_up("claude", HERE)
    assert handlers(home, "claude-code", "Stop") == [hook]
    assert servers.read_bytes() == before[servers]
    set_up("claude", HERE, undo=True)
    assert snapshot(home) == before


def test_an_entry_of_the_users_own_under_our_name_is_left_alone(home):
    own = '{"mcpServers": {"teamlore": {"url": "https://lore.example.com/mcp"}}}'
    file = place(home / ".cursor/mcp.json", own)
    assert any("left alone" in note for note in set_up("cursor", HERE).notes)
    set_up("cursor", HERE, undo=True)
    assert file.read_text() == own


@pytest.mark.parametrize(
    ("tool", "name", "content", "problem"),
    [
        ("claude-code", ".claude/settings.json", '{\n"a": 1\n"b": 2}', "line 3: expected `,`"),
        ("claude-code", ".claude/settings.json", '{\n"hooks": []}', "line 2: `hooks` must be"),
        ("claude-code", ".claude/settings.json", "{a: 1}", "line 1: expected a key"),
        ("cursor", ".cursor/hooks.json", '{"hooks": {},\n"hooks": {}}', "line 2: `hooks` is given"),
        ("cursor", ".cursor/hooks.json", b"\x89PNG\0\0\0\r\x81\0\0", "not valid UTF-8"),
        ("gemini", ".gemini/settings.json", "[]", "line 1: expected `{`"),
        ("codex", ".codex/config.toml", "a = 1\nb =\n", "line 2"),
        ("codex", ".codex/config.toml", "a = 1\nmcp_servers = 2\n", "line 2: `mcp_servers` must"),
    ],
)
def test_one_bad_file_stops_every_change(home, tool, name, content, problem):
    file = place(home / name, content)
    before = snapshot(home)
    with pytest.raises(Invalid) as refusal:
        set_up(tool, HERE)
    assert str(file) in str(refusal.value) and problem in str(refusal.value)
    assert snapshot(home) == before


def test_a_write_that_fails_takes_the_earlier_ones_back(home, monkeypatch):
    def write_but_for_hooks(file, text, **options):
        if file.path.name == "settings.json":
            raise Invalid("The disk is full.")
        write(file, text, **options)

    file, write = place(home / ".claude.json", "{ }"), TextFile.write
    monkeypatch.setattr(TextFile, "write", write_but_for_hooks)
    with pytest.raises(Invalid, match="disk is full"):
        set_up("claude-code", HERE)
    assert snapshot(home) == {file: b"{ }"}


@pytest.mark.parametrize("indent", [None, 2])
def test_neither_the_preview_nor_the_receipt_holds_the_users_secrets(home, indent):
    settings = {"mcpServers": {}, "login": "tulip one", "hooks": {}, "last": "tulip-two"}
    file = place(home / ".gemini/settings.json", json.dumps(settings, indent=indent))
    [preview] = set_up("gemini", HERE, dry_run=True).files
    assert "/opt/bin/teamlore hook gemini" in preview.diff and "tulip" not in preview.diff
    set_up("gemini", HERE)
    assert [path for path, data in snapshot(home).items() if data and b"tulip" in data] == [file]


@pytest.mark.parametrize(
    ("tool", "variable", "expected"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", {".claude.json", "settings.json"}),
        ("codex", "CODEX_HOME", {"config.toml", "hooks.json"}),
        ("gemini", "GEMINI_CLI_HOME", {".gemini/settings.json"}),
        ("openclaw", "OPENCLAW_STATE_DIR", {"openclaw.json"}),
        ("VS Code", "XDG_CONFIG_HOME", {"Code/User/mcp.json"}),
    ],
)
def test_settings_that_were_moved_are_found(tmp_path, monkeypatch, tool, variable, expected):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    paths = {file.path for file in set_up(tool, HERE).files}
    assert paths == {str(tmp_path / "moved" / name) for name in expected}


def test_a_linked_file_with_comments_is_edited_where_it_lies(home, tmp_path):
    original = '// Mine.\r\n{\r\n\t"theme": "dark", // easy\r\n}'.encode("utf-16")
    real = place(tmp_path / "dotfiles/opencode", original)
    real.chmod(0o640)
    link = home / ".config/opencode/opencode.jsonc"
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    set_up("opencode", HERE)
    assert '"dark", // easy\r\n\t"mcp": {\r\n\t\t"teamlore"' in real.read_bytes().decode("utf-16")
    assert sorted(link.parent.iterdir()) == [link, link.parent / "plugins"] and link.is_symlink()
    set_up("opencode", HERE, undo=True)
    assert list(link.parent.iterdir()) == [link]
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (original, 0o640)


def test_aider_gets_advice_and_an_unknown_tool_a_list(home):
    assert "import transcript --follow" in set_up("AIDER", HERE).notes[0]
    with pytest.raises(Invalid, match="claude-code, codex"):
        set_up("emacs", HERE)
    assert snapshot(home) == {}


def test_setup_lowers_a_timeout_that_codex_would_warn_of(home):
    program = Program(("/bin/teamlore",))
    set_up("codex", program)
    file = home / HOOK_FILES["codex"]
    file.write_text(file.read_text().replace('"timeout": 3', '"timeout": 5'))
    assert set_up("codex", program).changed
    assert [each["timeout"] for each in handlers(home, "codex", "SessionEnd")] == [3]
