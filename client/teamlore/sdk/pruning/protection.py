"""What always stays."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from teamlore.sdk.pruning.conversation import Step, Turn
from teamlore.sdk.pruning.formats import ToolCall, ToolOutput

RECENT_EXCHANGES = 5
# With more replies than this, a request is an agent's run, and each reply is an exchange.
REPLIES_PER_EXCHANGE = 5

_INSTRUCTION_FILE = re.compile(r"\b(?:AGENTS(?:\.override)?|CLAUDE|GEMINI|TODOS?)\.md\b", re.I)
_TODO_TOOL = re.compile(r"todo|update_plan|^Task(?:Create|Update)$", re.I)
_PARTIAL_TODO_TOOL = re.compile(r"add|create|update(?!_plan)|complete|delete|remove", re.I)
_TODO_LINE = re.compile(
    r"^[ \t]*(?:[-*+]|\d+[.)]) \[[ x]\] (.+)|^[ \t#*<\[-]*((?:\w+ )?to-?dos?\b.*)", re.I | re.M
)
# These stand for earlier messages, or set up the rest of the conversation.
_STRUCTURAL = frozenset(
    {"compaction", "configuration_update"}
    | {"additional_tools", "mcp_list_tools", "tool_addition", "tool_removal"}
)
_THINKING = frozenset({"thinking", "redacted_thinking"})


@dataclass(frozen=True)
class Protected:
    """`steps` are never dropped, and `outputs` never shortened."""

    steps: set[Step]
    outputs: set[ToolOutput]


def protect(steps: Sequence[Step], turns: Sequence[Turn]) -> Protected:
    recent = [step for exchange in _exchanges(turns)[-RECENT_EXCHANGES:] for step in exchange]
    kept = Protected(set(recent), {output for step in recent for _, output in step.outputs})
    kept.steps.update(filter(_is_structural, steps))
    kept.steps.update([step for step in steps if step.has_request][-1:])
    if turns:
        # With thinking on, Anthropic wants the turn under way to begin with its thinking.
        kept.steps.update(step for step in turns[-1].replies[:1] if step.kinds & _THINKING)

    newest = {topic: (step, call) for step in steps for topic, call in _lasting_topics(step)}
    for step, call in newest.values():
        kept.steps.add(step)
        kept.outputs.update(out for _, out in step.outputs if call and out.call_id == call.id)
    return kept


def _exchanges(turns: Sequence[Turn]) -> list[list[Step]]:
    exchanges: list[list[Step]] = []
    for turn in turns:
        if len(replies := turn.replies) > REPLIES_PER_EXCHANGE:
            exchanges += [[reply] for reply in replies]
        elif replies or not exchanges:
            exchanges.append(list(turn.steps))
        else:  # A request that awaits its answer does not push a whole exchange out.
            exchanges[-1] += turn.steps
    return exchanges


def _is_structural(step: Step) -> bool:
    is_system = any(entry.speaker == "system" for entry in step.entries)
    return is_system or bool(step.kinds & _STRUCTURAL)


def _lasting_topics(step: Step) -> Iterator[tuple[Hashable, ToolCall | None]]:
    """Name the instructions and todos in a step. A later step on one topic replaces it."""
    for entry in step.entries:
        if entry.has_request and _INSTRUCTION_FILE.search(entry.prose):
            yield entry.prose, None
        outside_code = "\n".join(entry.prose.split("```")[::2])
        if todos := _TODO_LINE.findall(outside_code):
            yield frozenset(todos), None
    for call in step.calls:
        if _TODO_TOOL.search(call.name):
            is_partial = _PARTIAL_TODO_TOOL.search(call.name) or '"merge": true' in call.arguments
            yield (call.name, call.arguments if is_partial else None), call
        elif _INSTRUCTION_FILE.search(call.arguments):
            yield (call.name, call.arguments), call
