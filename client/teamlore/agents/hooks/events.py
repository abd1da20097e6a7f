"""How tools' hooks differ: the events that each sends, their payloads, and the output it takes."""

import json
import os
import re

from teamlore.local.state_files import name_for
from teamlore_core.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The kinds of event. Each tool has its own names for them.
START = "start"
PROMPT = "prompt"
EDITING = "editing"
TOOL_USED = "tool used"
TOOL_FAILED = "tool failed"
REPLIED = "replied"
COMPACTING = "compacting"
END = "end"


class Hook:
    """An event that `setup` subscribes to. `event` and `matcher` are in the tool's own words.

    `max_seconds` is the longest timeout that the tool accepts for it.
    """

    def __init__(
        self,
        event: str,
        kind: str,
        matcher: str | None = None,
        *,
        ignores_output: bool = False,
        max_seconds: int | None = None,
    ) -> None:
        self.event, self.kind, self.matcher = event, kind, matcher
        self.max_seconds = max_seconds
        # Whether the tool passes the hook's output on to the agent.
        self.takes_context = kind in (START, PROMPT, TOOL_USED, TOOL_FAILED) and not ignores_output


_CLAUDE_TOOLS = "Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob|Bash|TodoWrite|TaskUpdate"
_GEMINI_TOOLS = (
    "read_file|write_file|replace|glob|grep_search|search_file_content|run_shell_command"
)

HOOKS: dict[str, tuple[Hook, ...]] = {
    "claude-code": (
        Hook("SessionStart", START),
        Hook("UserPromptSubmit", PROMPT),
        Hook("PreToolUse", EDITING, "Edit|MultiEdit|Write"),
        Hook("PostToolUse", TOOL_USED, _CLAUDE_TOOLS),
        Hook("PostToolUseFailure", TOOL_FAILED, "Bash"),
        Hook("SubagentStart", START),
        Hook("SubagentStop", END),
        Hook("Stop", REPLIED),
        Hook("PreCompact", COMPACTING),
        Hook("SessionEnd", END),
    ),
    "codex": (
        Hook("SessionStart", START),
        Hook("UserPromptSubmit", PROMPT),
        Hook("PreToolUse", EDITING, "apply_patch"),
        Hook("PostToolUse", TOOL_USED),
        Hook("SubagentStart", START),
        Hook("SubagentStop", END),
        Hook("Stop", REPLIED),
        Hook("PreCompact", COMPACTING),
        Hook("SessionEnd", END, max_seconds=3),
    ),
    "gemini": (
        Hook("SessionStart", START),
        Hook("BeforeAgent", PROMPT),
        Hook("BeforeTool", EDITING, "write_file|replace"),
        Hook("AfterTool", TOOL_USED, _GEMINI_TOOLS),
        Hook("AfterAgent", REPLIED),
        # With the trigger `auto` it fires on every turn, whether anything is compressed or not.
        Hook("PreCompress", COMPACTING, "manual"),
        Hook("SessionEnd", END),
    ),
    "opencode": (
        Hook("session.created", START, ignores_output=True),
        Hook("chat.message", PROMPT),
        Hook("tool.execute.before", EDITING, "edit|write|apply_patch"),
        Hook("tool.execute.after", TOOL_USED, "read|edit|write|apply_patch|grep|bash"),
        Hook("session.idle", REPLIED),
        Hook("session.compacted", COMPACTING),
    ),
    "cursor": (
        Hook("sessionStart", START),
        Hook("beforeSubmitPrompt", PROMPT, ignores_output=True),
        Hook("postToolUse", TOOL_USED),
        Hook("afterAgentResponse", REPLIED),
        Hook("preCompact", COMPACTING),
        Hook("sessionEnd", END),
    ),
}

_TOOLS_WITH_READABLE_LOGS = ("claude-code", "codex")
# Cursor and VS Code also run the hooks in Claude Code's settings. These fields give them away.
_FOREIGN_FIELDS = ("cursor_version", "conversation_id", "hookEventName", "sessionId")
# `gemini -p` puts what the start hook gave in front of the prompt, with its `<` escaped.
_HOOK_CONTEXT = r"\A<hook_context>[^<]*</hook_context>\s*"
_LOG_TAIL_BYTES = 256 * 1024


def find_hook(tool: str, event: str) -> Hook:
    if tool not in HOOKS:
        raise Invalid(f"TOOL must be one of {', '.join(HOOKS)}. Run `teamlore setup TOOL` again.")
    for hook in HOOKS[tool]:
        if hook.event == event:
            return hook
    raise Invalid(f"EVENT must be one of {', '.join(hook.event for hook in HOOKS[tool])}.")


def parse_payload(data: bytes) -> "dict[str, Any] | None":
    """Return None if the data is not, or not yet, a complete JSON object."""
    try:
        payload = json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)
    except ValueError:
        return None
    return payload if isinstance(payload, dict) else None


def read_event(tool: str, hook: Hook, payload: "dict[str, Any]") -> "Event | None":
    """Return None for an event that another tool sent, or that has no project."""
    if tool != "cursor" and any(name in payload for name in _FOREIGN_FIELDS):
        return None
    if tool == "cursor" and payload.get("workspace_roots") == []:
        return None
    event = Event(tool, hook, payload)
    if not event.session:
        raise Invalid("The payload names no session.")
    return event


class Event:
    """A payload in the same terms for every tool.

    `session` is the main agent's id. `agent` is the same, unless a sub-agent is acting.
    """

    def __init__(self, tool: str, hook: Hook, payload: "dict[str, Any]") -> None:
        self.tool, self.hook, self.kind = tool, hook, hook.kind
        self._payload = payload
        self.session = self._text("conversation_id", "session_id")
        sub_agent = self._text("agent_id")
        self.agent = f"{self.session}/{sub_agent}" if sub_agent else self.session
        self.folder = self._workspace() or self._text("cwd") or os.getcwd()
        self.source = self._text("source")
        self.prompt = re.sub(_HOOK_CONTEXT, "", self._text("prompt"))
        self.reply = self._text("prompt_response", "last_assistant_message", "text")
        self.log = self._path("transcript_path")
        self.agent_log = self._path("agent_transcript_path")
        self.tool_name = self._text("tool_name")
        given = payload.get("tool_input")
        self.tool_input: dict[str, Any] = given if isinstance(given, dict) else {}

    def fingerprint(self) -> str:
        """Return a digest that is the same for both runs of a hook that was set up twice."""
        return name_for(self.hook.event, self.source, self.prompt, self.tool_name, self.tool_input)

    def has_readable_log(self) -> bool:
        return self.tool in _TOOLS_WITH_READABLE_LOGS and os.path.isfile(self.agent_log or self.log)

    def window_tokens(self) -> int:
        """Return the size of Gemini CLI's last request, as its log gives it, or else 0."""
        if self.tool != "gemini":
            return 0
        try:
            with open(self.log, "rb") as stream:
                stream.seek(max(0, os.fstat(stream.fileno()).st_size - _LOG_TAIL_BYTES))
                tail = stream.read(_LOG_TAIL_BYTES)
        except OSError:
            return 0
        sizes = re.findall(rb'"tokens":\s*\{\s*"input":\s*(\d{1,9})', tail)
        return int(sizes[-1]) if sizes else 0

    def tool_loads(self, root: str, path: str) -> bool:
        """Say whether the tool reads this instruction file of the repository by itself."""
        folder, name = os.path.split(os.path.join(root, *path.split("/")))
        if self.tool == "cursor":
            return path.startswith(".cursor/") or name == "AGENTS.md"
        if self.tool == "codex":
            working = os.path.join(os.path.realpath(self.folder), "")
            return name.startswith("AGENTS.") and working.startswith(os.path.join(folder, ""))
        if self.tool == "opencode":
            has_own = os.path.exists(os.path.join(folder, "AGENTS.md"))
            return name == ("AGENTS.md" if has_own else "CLAUDE.md")
        if self.tool == "gemini":
            return _includes(os.path.join(folder, "GEMINI.md"), name)
        own = [os.path.join(folder, each) for each in ("CLAUDE.md", "CLAUDE.local.md")]
        is_fallback = path == "AGENTS.md" and not any(map(os.path.exists, own))
        return is_fallback or path.startswith(".claude/") or _includes(own[0], name)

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


class Output:
    """What a hook has to say so far: `context` to the agent, and `warnings` to the user."""

    def __init__(self) -> None:
        self.context: list[str] = []
        self.warnings: list[str] = []
        # Why the pending edit must not be made.
        self.denial: str | None = None

    def for_tool(self, tool: str, hook: Hook) -> "dict[str, Any]":
        if self.denial and tool in ("gemini", "opencode"):
            return {"decision": "deny", "reason": self.denial}
        if self.denial:
            denial = {"permissionDecision": "deny", "permissionDecisionReason": self.denial}
            return {"hookSpecificOutput": {"hookEventName": hook.event, **denial}}
        if tool == "cursor":
            if hook.kind == PROMPT:
                return {"continue": True}
            # Cursor shows a hook's message only when the hook blocks something.
            lines = [*self.context, *(f"For the user to know: {each}" for each in self.warnings)]
            return {"additional_context": "\n".join(lines)} if lines else {}
        output: dict[str, Any] = {}
        if self.context:
            context = {"hookEventName": hook.event, "additionalContext": "\n".join(self.context)}
            output["hookSpecificOutput"] = context
        if self.warnings:
            output["systemMessage"] = "\n".join(self.warnings)
        return output


def _includes(file: str, neighbour: str) -> bool:
    """Say whether an instruction file is a link to its neighbour, or imports it with `@`."""
    try:
        if os.path.samefile(file, os.path.join(os.path.dirname(file), neighbour)):
            return True
        with open(file, "rb") as stream:
            text = stream.read()
    except OSError:
        return False
    return f"@{neighbour}".encode() in text or f"@./{neighbour}".encode() in text
