"""Notices when a tool's log has changed so that work in it goes unread."""

import re
from pathlib import Path

from teamlore.agents.transcripts.events import Reply, ToolCall, Usage
from teamlore.agents.transcripts.logs import NotALog, read_log

# The arguments of a shell under a new name, or of a script that calls one.
_RUNS_COMMAND = re.compile(r'"(?:command|cmd)": |\btools\.exec_command\(')
_NOT_A_SHELL = re.compile(r"mcp__|(?:Monitor|Skill|SlashCommand)$")


def unread_work(log: Path) -> str | None:
    """Say what a finished session's log shows that its reader did not understand."""
    if not (log.is_file() and log.stat().st_size):
        return None
    try:
        events = list(read_log(log))
    except NotALog:
        return "is in an unknown format"
    calls = [event for event in events if isinstance(event, ToolCall)]
    kinds = set(map(type, events))
    if Usage in kinds and kinds.isdisjoint({Reply, ToolCall}):
        return "shows replies that could not be read"
    if any(map(_hides_command, calls)) and not any(call.command for call in calls):
        return "shows commands that could not be read"
    return None


def _hides_command(call: ToolCall) -> bool:
    is_unknown = call.action == "other" and not _NOT_A_SHELL.match(call.tool)
    return bool(is_unknown and call.succeeded and _RUNS_COMMAND.search(call.arguments))
