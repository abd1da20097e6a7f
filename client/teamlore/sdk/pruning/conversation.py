"""Groups messages into steps and turns, and judges which of them matter.

A step stays or goes whole, so that a tool's call is never parted from its result.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from teamlore.sdk.pruning.messages import THINKING, Message, ToolCall, ToolOutput

_RECENT_EXCHANGES = 5
# With more replies than this, a request is an agent's run, and each reply is an exchange.
_REPLIES_PER_EXCHANGE = 5
# The parts of a step's importance, which add up to 100.
_RECENCY, _TOOL_OUTPUT, _USER_REQUEST, _CODE_WEIGHT, _LINK_WEIGHT = 30, 25, 20, 15, 10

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
_CODE = re.compile(
    r"```|^(?:@@ |diff --git )|\b(?:def|fn|func|function) \w+\(|\bclass \w+ ?[:({]|\) ?(?:=> ?)?\{",
    re.M,
)
_LINK = re.compile(r"\bhttps?://(?!localhost\b|127\.0\.0\.1\b)\w")


class Step:
    """A user's or a system message, or one reply of the model with the results of its calls."""

    def __init__(self, messages: list[Message]) -> None:
        self.messages, self.speaker = messages, messages[0].speaker
        self.calls = [call for message in messages for call in message.calls]
        self.outputs = [output for message in messages for output in message.outputs]
        self.kinds = {kind for message in messages for kind in message.kinds}
        self.has_request = any(message.has_request for message in messages)
        # A round ends in tool results. If it is dropped, the speakers still alternate.
        self.is_round = messages[-1].speaker == "tool"


# A user's request and all that answers it.
Turn = list[Step]


@dataclass(frozen=True)
class Protected:
    """`steps` are never dropped, and `outputs` never shortened."""

    steps: set[Step]
    outputs: set[ToolOutput]


def steps_of(messages: Sequence[Message]) -> list[Step]:
    last_results = _last_results(messages)
    groups: list[list[Message]] = []
    open_until = -1
    for message in messages:
        # One reply may be several items, as when reasoning comes before the call that it led to.
        continues = groups and groups[-1][-1].speaker == message.speaker == "model"
        if not (continues or message.index <= open_until):
            groups.append([])
        groups[-1].append(message)
        open_until = max(open_until, last_results.get(message.index, -1))
    return list(map(Step, groups))


def turns_of(steps: Sequence[Step]) -> list[Turn]:
    """Group the steps into turns. System messages belong to none."""
    turns: list[Turn] = []
    for step in steps:
        if step.speaker == "system":
            continue
        if not turns or (step.speaker == "user" and turns[-1][-1].speaker != "user"):
            turns.append([])
        turns[-1].append(step)
    return turns


def protect(steps: Sequence[Step], turns: Sequence[Turn], keep_thinking: bool) -> Protected:
    """Return what always stays: recent exchanges, instructions and the newest todos."""
    recent = [step for exchange in _exchanges(turns)[-_RECENT_EXCHANGES:] for step in exchange]
    kept = Protected(set(recent), {output for step in recent for output in step.outputs})
    kept.steps.update(filter(_is_structural, steps))
    kept.steps.update([step for step in steps if step.has_request][-1:])
    if turns and keep_thinking:
        # With thinking on, Anthropic wants the turn under way to begin with its thinking.
        kept.steps.update(step for step in _replies(turns[-1])[:1] if step.kinds & THINKING)

    newest = {topic: (step, call) for step in steps for topic, call in _lasting_topics(step)}
    for step, call in newest.values():
        kept.steps.add(step)
        kept.outputs.update(out for out in step.outputs if call and out.call_id == call.id)
    return kept


def importance(steps: Sequence[Step], length: int) -> float:
    """Weigh steps that would go together, in a list of `length` messages."""
    outputs = [output.text for step in steps for output in step.outputs]
    arguments = [call.arguments.replace("\\n", "\n") for step in steps for call in step.calls]
    prose = [message.prose for step in steps for message in step.messages]
    text = "\n".join([*prose, *arguments, *outputs])
    return (
        _RECENCY * (steps[-1].messages[-1].index + 1) / length
        + _TOOL_OUTPUT * bool(outputs)
        + _USER_REQUEST * any(step.has_request for step in steps)
        + _CODE_WEIGHT * bool(_CODE.search(text))
        + _LINK_WEIGHT * bool(_LINK.search(text))
    )


def _replies(turn: Turn) -> list[Step]:
    return [step for step in turn if step.speaker != "user"]


def _last_results(messages: Sequence[Message]) -> dict[int, int]:
    """Map where calls are made to where they are last answered. Some servers reuse their ids."""
    made_at: dict[str, int] = {}
    answered_at: dict[int, int] = {}
    for message in messages:
        made_at |= {call.id: message.index for call in message.calls}
        for output in message.outputs:
            if output.call_id in made_at:
                answered_at[made_at[output.call_id]] = message.index
    return answered_at


def _exchanges(turns: Sequence[Turn]) -> list[list[Step]]:
    exchanges: list[list[Step]] = []
    for turn in turns:
        if len(replies := _replies(turn)) > _REPLIES_PER_EXCHANGE:
            exchanges += [[reply] for reply in replies]
        elif replies or not exchanges:
            exchanges.append(list(turn))
        else:  # A request that awaits its answer does not push a whole exchange out.
            exchanges[-1] += turn
    return exchanges


def _is_structural(step: Step) -> bool:
    is_system = any(message.speaker == "system" for message in step.messages)
    return is_system or bool(step.kinds & _STRUCTURAL)


def _lasting_topics(step: Step) -> Iterator[tuple[Hashable, ToolCall | None]]:
    """Name the instructions and todos in a step. A later step on one topic replaces it."""
    for message in step.messages:
        if message.has_request and _INSTRUCTION_FILE.search(message.prose):
            yield message.prose, None
        outside_code = "\n".join(message.prose.split("```")[::2])
        if todos := _TODO_LINE.findall(outside_code):
            yield frozenset(todos), None
    for call in step.calls:
        if _TODO_TOOL.search(call.name):
            is_partial = _PARTIAL_TODO_TOOL.search(call.name) or '"merge": true' in call.arguments
            yield (call.name, call.arguments if is_partial else None), call
        elif _INSTRUCTION_FILE.search(call.arguments):
            yield (call.name, call.arguments), call
