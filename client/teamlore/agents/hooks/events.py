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


class Hook:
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

HOOKS: dict[str, tuple[Hook, ...]] = {
    "claude-code": (
        Hook("SessionStart", None, START, takes_context=True),
        Hook("UserPromptSubmit", None, PROMPT, takes_context=True),
        Hook("PostToolUse", _CLAUDE_TOOLS, TOOL_USED, takes_context=True),
        Hook("PostToolUseFailure", "Bash", TOOL_FAILED, takes_context=True),
        Hook("SubagentStart", None, START, takes_context=True),
        Hook("SubagentStop", None, END),
        Hook("Stop", None, REPLIED),
        Hook("PreCompact", None, COMPACTING),
        Hook("SessionEnd", None, END),
    ),
    "codex": (
        Hook("SessionStart", None, START, takes_context=True),
        Hook("UserPromptSubmit", None, PROMPT, takes_context=True),
        Hook("PostToolUse", None, TOOL_USED, takes_context=True),
        Hook("SubagentStart", None, START, takes_context=True),
        Hook("SubagentStop", None, END),
        Hook("Stop", None, REPLIED),
        Hook("PreCompact", None, COMPACTING),
        Hook("SessionEnd", None, END),
    ),
    "gemini": (
        Hook("SessionStart", None, START, takes_context=True),
        Hook("BeforeAgent", None, PROMPT, takes_context=True),
        Hook("AfterTool", _GEMINI_TOOLS, TOOL_USED, takes_context=True),
        Hook("AfterAgent", None, REPLIED),
        # With the trigger `auto` it fires on every turn, whether anything is compressed or not.
        Hook("PreCompress", "manual", COMPACTING),
        Hook("SessionEnd", None, END),
    ),
    "cursor": (
        Hook("sessionStart", None, START, takes_context=True),
        Hook("beforeSubmitPrompt", None, PROMPT),
        Hook("postToolUse", None, TOOL_USED, takes_context=True),
        Hook("afterAgentResponse", None, REPLIED),
        Hook("preCompact", None, COMPACTING),
        Hook("sessionEnd", None, END),
    ),
}
