"""The events that each tool is to send, and what each of them means to Teamlore."""

# What a tool's settings should allow a hook. It gives up by itself well before.
TIMEOUT_SECONDS = 5

START = "start"
PROMPT = "prompt"
TOOL_USED = "tool used"
TOOL_FAILED = "tool failed"
REPLIED = "replied"
COMPACTING = "compacting"
END = "end"


class Wire:
    """`event` and `matcher` are in the tool's own words; `moment` is in ours."""

    def __init__(
        self, event: str, matcher: str | None, moment: str, *, takes_context: bool = False
    ) -> None:
        self.event = event
        self.matcher = matcher
        self.moment = moment
        self.takes_context = takes_context


_CLAUDE_TOOLS = "Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob|Bash|TodoWrite|TaskUpdate"
_GEMINI_TOOLS = (
    "read_file|write_file|replace|glob|grep_search|search_file_content|run_shell_command"
)

WIRED: dict[str, tuple[Wire, ...]] = {
    "claude-code": (
        Wire("SessionStart", None, START, takes_context=True),
        Wire("UserPromptSubmit", None, PROMPT, takes_context=True),
        Wire("PostToolUse", _CLAUDE_TOOLS, TOOL_USED, takes_context=True),
        Wire("PostToolUseFailure", "Bash", TOOL_FAILED, takes_context=True),
        Wire("SubagentStart", None, START, takes_context=True),
        Wire("SubagentStop", None, END),
        Wire("Stop", None, REPLIED),
        Wire("PreCompact", None, COMPACTING),
        Wire("SessionEnd", None, END),
    ),
    "codex": (
        Wire("SessionStart", None, START, takes_context=True),
        Wire("UserPromptSubmit", None, PROMPT, takes_context=True),
        Wire("PostToolUse", None, TOOL_USED, takes_context=True),
        Wire("SubagentStart", None, START, takes_context=True),
        Wire("SubagentStop", None, END),
        Wire("Stop", None, REPLIED),
        Wire("PreCompact", None, COMPACTING),
        Wire("SessionEnd", None, END),
    ),
    "gemini": (
        Wire("SessionStart", None, START, takes_context=True),
        Wire("BeforeAgent", None, PROMPT, takes_context=True),
        Wire("AfterTool", _GEMINI_TOOLS, TOOL_USED, takes_context=True),
        Wire("AfterAgent", None, REPLIED),
        # With the trigger `auto` it fires on every turn, whether anything is compressed or not.
        Wire("PreCompress", "manual", COMPACTING),
        Wire("SessionEnd", None, END),
    ),
    "cursor": (
        Wire("sessionStart", None, START, takes_context=True),
        Wire("beforeSubmitPrompt", None, PROMPT),
        Wire("postToolUse", None, TOOL_USED, takes_context=True),
        Wire("afterAgentResponse", None, REPLIED),
        Wire("preCompact", None, COMPACTING),
        Wire("sessionEnd", None, END),
    ),
}
