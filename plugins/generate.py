"""Writes each tool's plugin from the definitions of `teamlore setup`. `make docs` runs it."""

import json
from pathlib import Path

from teamlore.agents.setup.entries import HookEntries, McpEntry, McpFormat, OpenCodePlugin
from teamlore.agents.setup.program import Program
from teamlore.agents.setup.tools import find_tool
from teamlore_core import __version__

_HERE = Path(__file__).parent
# A plugin is the same on every machine, so it finds the command on the PATH.
_PROGRAM = Program(("teamlore",))
_ABOUT = {
    "name": "teamlore",
    "version": __version__,
    "description": "The team's decisions and dead ends, told to the agent when they matter",
}


def plugin_files():
    """Return the path of each file, and the text that it should have."""
    skill = (_HERE / "SKILL.md").read_text(encoding="utf-8")
    tools = ("claude-code", "codex", "gemini", "opencode")
    texts = {f"{tool}/skills/save-team-memory/SKILL.md": skill for tool in tools}
    texts["opencode/plugins/teamlore.js"] = OpenCodePlugin(_PROGRAM).add("")
    settings = {f"{tool}/hooks/hooks.json": _hooks(tool) for tool in tools[:3]} | {
        "../.claude-plugin/marketplace.json": _marketplace("./plugins/claude-code"),
        "claude-code/.claude-plugin/plugin.json": _ABOUT | _servers("claude-code"),
        "../.agents/plugins/marketplace.json": _marketplace("./plugins/codex"),
        "codex/.codex-plugin/plugin.json": _ABOUT | {"mcpServers": "./.mcp.json"},
        "codex/.mcp.json": _servers("codex"),
        "gemini/gemini-extension.json": _ABOUT | _servers("gemini"),
    }
    texts |= {name: json.dumps(each, indent=2) + "\n" for name, each in settings.items()}
    return {(_HERE / name).resolve(): text for name, text in texts.items()}


def _marketplace(source):
    plugin = {"name": "teamlore", "description": _ABOUT["description"], "source": source}
    return {"name": "teamlore", "owner": {"name": "Teamlore"}, "plugins": [plugin]}


def _hooks(tool):
    return json.loads(HookEntries(tool, find_tool(tool).hooks, _PROGRAM).add(""))


def _servers(tool):
    in_json = McpFormat(list, fields=find_tool(tool).mcp.fields)
    return json.loads(McpEntry(tool, in_json, _PROGRAM).add(""))


if __name__ == "__main__":
    for path, text in plugin_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
