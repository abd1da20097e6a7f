"""The coding tools that `teamlore setup` knows, one row each.

A tool's other names are in `teamlore_core.names`, and its folders in `teamlore.local.tools`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from teamlore.agents.setup.editors import Json5Document, TomlDocument
from teamlore.agents.setup.entries import HookFormat, McpFormat
from teamlore.local import tools
from teamlore_core.errors import Invalid
from teamlore_core.names import tool_name


@dataclass(frozen=True)
class Tool:
    """`notes` are shown to the user after setup."""

    name: str
    title: str
    mcp: McpFormat | None = None
    hooks: HookFormat | None = None
    plugin: Callable[[], Path] | None = None
    notes: tuple[str, ...] = ()


# Codex gives a server only a short list of variables, and those that its entry names.
_FORWARDED = [
    "SSL_CERT_FILE",
    "TEAMLORE_URL",
    "TEAMLORE_TOKEN",
    "TEAMLORE_NAMESPACE",
    "TEAMLORE_DATA",
    "TEAMLORE_STATE_DIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
]
_IN_WORKSPACE = ("--project", "${workspaceFolder}")

_LOG_IN = "Run `teamlore login URL` if you have not: TEAMLORE_TOKEN may not reach Teamlore, as "
_FROM_DESKTOP = _LOG_IN + "a tool started from the desktop may lack your shell's variables."
_NO_HOOKS = "No hooks are set up for this tool: the agent recalls and saves only by calling MCP."
_NO_PROJECT = (
    "This tool does not tell MCP servers which project is open. To fix one, append "
    '"--project", "FOLDER" to the entry\'s `args`; setup keeps what you append.'
)

TOOLS = (
    Tool(
        "claude-code",
        "Claude Code",
        mcp=McpFormat(lambda: [tools.claude_state()], fields={"type": "stdio"}),
        hooks=HookFormat(
            lambda: tools.claude_folder() / "settings.json", quoted_on_windows="no shell"
        ),
    ),
    Tool(
        "codex",
        "Codex",
        mcp=McpFormat(
            lambda: [tools.codex_folder() / "config.toml"],
            servers=("mcp_servers",),
            document=TomlDocument,
            fields={"env_vars": _FORWARDED},
        ),
        hooks=HookFormat(lambda: tools.codex_folder() / "hooks.json"),
        notes=(
            "Trust the hooks with /hooks in Codex; until then they do not run.",
            "Older releases also need `codex_hooks = true` under [features] in config.toml.",
        ),
    ),
    Tool(
        "gemini",
        "Gemini CLI",
        mcp=McpFormat(lambda: [tools.gemini_folder() / "settings.json"]),
        hooks=HookFormat(
            lambda: tools.gemini_folder() / "settings.json", timeout_units_per_second=1000
        ),
        notes=(_LOG_IN + "Gemini CLI can withhold variables that look like secrets.",),
    ),
    Tool(
        "cursor",
        "Cursor",
        mcp=McpFormat(
            lambda: [tools.cursor_folder() / "mcp.json"],
            fields={"type": "stdio"},
            arguments=_IN_WORKSPACE,
        ),
        hooks=HookFormat(
            lambda: tools.cursor_folder() / "hooks.json",
            grouped=False,
            version=1,
            quoted_on_windows="called",
        ),
        notes=(
            "Cursor gets notes at a session's start and after tool calls, but not with a prompt.",
            _FROM_DESKTOP,
        ),
    ),
    Tool(
        "vscode",
        "VS Code",
        mcp=McpFormat(
            lambda: [tools.vscode_folder() / "mcp.json"],
            servers=("servers",),
            fields={"type": "stdio"},
            arguments=_IN_WORKSPACE,
        ),
        notes=(
            _NO_HOOKS,
            "In the default profile, open a folder, and trust the server when VS Code asks.",
            _FROM_DESKTOP,
        ),
    ),
    Tool(
        "opencode",
        "OpenCode",
        mcp=McpFormat(
            tools.opencode_files, servers=("mcp",), fields={"type": "local"}, command_is_list=True
        ),
        plugin=tools.opencode_plugin,
    ),
    Tool(
        "openclaw",
        "OpenClaw",
        mcp=McpFormat(
            lambda: [tools.openclaw_file()], servers=("mcp", "servers"), document=Json5Document
        ),
        notes=(_NO_HOOKS, _NO_PROJECT, _LOG_IN + "the gateway runs outside your shell."),
    ),
    Tool(
        "antigravity",
        "Antigravity",
        mcp=McpFormat(tools.antigravity_files),
        notes=(_NO_HOOKS, _NO_PROJECT, _FROM_DESKTOP),
    ),
    Tool(
        "aider",
        "Aider",
        notes=(
            "Aider has no MCP client and no hooks. To learn from its sessions, run "
            "`teamlore import transcript --follow .aider.chat.history.md` in the project.",
            "To give it the team's notes, run `teamlore sync --tool aider`.",
        ),
    ),
)


def find_tool(name: str) -> Tool:
    for tool in TOOLS:
        if tool.name == tool_name(name):
            return tool
    names = ", ".join(tool.name for tool in TOOLS)
    raise Invalid(f"There is no tool called {name!r}. The tools are {names}.")
