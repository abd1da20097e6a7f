"""Reads each tool's payload into one kind of event, and words the answer as that tool wants it."""

import json
import os
import re

from teamlore.agents.hooks.events import HOOKS, PROMPT, Hook
from teamlore.local.disk import name_for
from teamlore_core.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Cursor and VS Code run the hooks in Claude Code's settings too, and send these.
_FOREIGN_FIELDS = ("cursor_version", "conversation_id", "hookEventName", "sessionId")
_READABLE_LOGS = ("claude-code", "codex")


class Event:
    """`session` is the main agent's; `agent` is the sub-agent's own if one is acting."""

    def __init__(self, tool: str, wire: Hook, payload: "dict[str, Any]") -> None:
        self.tool = tool
        self.wire = wire
        self._payload = payload
        self.session = self._text("conversation_id", "session_id")
        sub_agent = self._text("agent_id")
        self.agent = f"{self.session}/{sub_agent}" if sub_agent else self.session
        self.folder = self._workspace() or self._text("cwd") or os.getcwd()
        self.source = self._text("source")
        self.prompt = self._text("prompt")
        self.reply = self._text("prompt_response", "last_assistant_message", "text")
        self.log = self._path("transcript_path")
        self.agent_log = self._path("agent_transcript_path")
        self.tool_name = self._text("tool_name")
        given = payload.get("tool_input")
        self.tool_input: dict[str, Any] = given if isinstance(given, dict) else {}

    def has_readable_log(self) -> bool:
        return self.tool in _READABLE_LOGS and os.path.isfile(self.agent_log or self.log)

    def fingerprint(self) -> str:
        """The same for both runs of a hook that is wired twice."""
        return name_for(self.wire.event, self.source, self.prompt, self.tool_name, self.tool_input)

    def _text(self, *names: str) -> str:
        values = (self._payload.get(name) for name in names)
        return next((value for value in values if value and isinstance(value, str)), "")

    def _path(self, name: str) -> str:
        path = os.path.expanduser(self._text(name))
        return path and os.path.abspath(os.path.join(self.folder, path))

    def _workspace(self) -> str:
        """Cursor runs a user's hooks in its own folder, and writes `C:\\x` as `/c:/x`."""
        roots = self._payload.get("workspace_roots")
        if not (isinstance(roots, list) and roots and isinstance(roots[0], str)):
            return ""
        return re.sub(r"^/(?=[A-Za-z]:/)", "", roots[0])


def find_wire(arguments: list[str]) -> Hook:
    tool, event = [*arguments, "", ""][:2]
    if tool not in HOOKS:
        raise Invalid(f"TOOL must be one of {', '.join(HOOKS)}. Run `teamlore setup TOOL` again.")
    for wire in HOOKS[tool]:
        if wire.event == event:
            return wire
    raise Invalid(f"EVENT must be one of {', '.join(wire.event for wire in HOOKS[tool])}.")


def parse_payload(data: bytes) -> "dict[str, Any] | None":
    """Return None for what is not, or not yet, a whole JSON object."""
    try:
        payload = json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
    except ValueError:
        return None
    return payload if isinstance(payload, dict) else None


def read_event(tool: str, wire: Hook, payload: "dict[str, Any]") -> Event | None:
    """Return None for an event that is not this hook's to answer."""
    if tool != "cursor" and any(name in payload for name in _FOREIGN_FIELDS):
        return None
    if tool == "cursor" and payload.get("workspace_roots") == []:
        return None
    event = Event(tool, wire, payload)
    if not event.session:
        raise Invalid("The payload names no session.")
    return event


class Answer:
    """What there is to say so far: `context` to the agent, and `notices` to the user."""

    def __init__(self) -> None:
        self.context: list[str] = []
        self.notices: list[str] = []

    def for_tool(self, tool: str, wire: Hook) -> "dict[str, Any]":
        output: dict[str, Any] = {}
        if tool == "cursor":
            if wire.moment == PROMPT:
                return {"continue": True}
            # Cursor shows a hook's message only when the hook blocks something.
            told = [*self.context, *(f"For the user to know: {each}" for each in self.notices)]
            return {"additional_context": "\n".join(told)} if told else {}
        if self.context:
            context = {"hookEventName": wire.event, "additionalContext": "\n".join(self.context)}
            output["hookSpecificOutput"] = context
        if self.notices:
            output["systemMessage"] = "\n".join(self.notices)
        return output
