"""Groups messages into steps and turns, and judges which of them matter.

A step stays or goes whole, so that a tool's call is never parted from its result.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from teamlore.sdk.pruning.messages import Message, Speaker, ToolCall, ToolOutput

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
_THINKING = frozenset({"thinking", "redacted_thinking"})
_CODE = re.compile(
    r"```|^(?:@@ |diff --git )|\b(?:def|fn|func|function) \w+\(|\bclass \w+ ?[:({]|\) ?(?:=> ?)?\{",
    re.M,
)
_LINK = re.compile(r"\bhttps?://(?!localhost\b|127\.0\.0\.1\b)\w")


@dataclass(eq=False)
class Step:
    """A user's or a system message, or one reply of the model with the results of its calls."""

    messages: list[Message]

    @property
    def speaker(self) -> Speaker:
        return self.messages[0].speaker

    @property
    def calls(self) -> list[ToolCall]:
        return [call for message in self.messages for call in message.calls]

    @property
    def outputs(self) -> list[tuple[Message, ToolOutput]]:
        return [(message, output) for message in self.messages for output in message.outputs]

    @property
    def kinds(self) -> set[str]:
        return {kind for message in self.messages for kind in message.kinds}

    @property
    def has_request(self) -> bool:
        return any(message.has_request for message in self.messages)

    @property
    def is_round(self) -> bool:
        """Whether it ends in tool results. Without such a step, the speakers still alternate."""
        return self.messages[-1].speaker == "tool"


@dataclass(eq=False)
class Turn:
    """A user's request and all that answers it."""

    steps: list[Step]

    @property
    def replies(self) -> list[Step]:
        return [step for step in self.steps if step.speaker != "user"]

    @property
    def rounds(self) -> list[Step]:
        return [step for step in self.steps if step.is_round]


@dataclass(frozen=True)
class Protected:
    """`steps` are never dropped, and `outputs` never shortened."""

    steps: set[Step]
    outputs: set[ToolOutput]


def steps_of(messages: Sequence[Message]) -> list[Step]:
    last_results = _last_results(messages)
    steps: list[Step] = []
    open_until = -1
    for message in messages:
        if steps and (message.index <= open_until or _continues(steps[-1].messages[-1], message)):
            steps[-1].messages.append(message)
        else:
            steps.append(Step([message]))
        open_until = max(open_until, last_results.get(message.index, -1))
    return steps


def turns_of(steps: Sequence[Step]) -> list[Turn]:
    """Group the steps into turns. System messages belong to none."""
    turns: list[Turn] = []
    for step in steps:
        if step.speaker == "system":
            continue
        if not turns or (step.speaker == "user" and turns[-1].steps[-1].speaker != "user"):
            turns.append(Turn([]))
        turns[-1].steps.append(step)
    return turns


def protect(steps: Sequence[Step], turns: Sequence[Turn]) -> Protected:
    """Return what always stays: recent exchanges, instructions and the newest todos."""
    recent = [step for exchange in _exchanges(turns)[-_RECENT_EXCHANGES:] for step in exchange]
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


def importance(steps: Sequence[Step], length: int) -> float:
    """Weigh steps that would go together, in a list of `length` messages."""
    outputs = [output.text for step in steps for _, output in step.outputs]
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


def _continues(previous: Message, message: Message) -> bool:
    """One reply may be several items, as when reasoning comes before the call that it led to."""
    return previous.speaker == message.speaker == "model"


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
        if len(replies := turn.replies) > _REPLIES_PER_EXCHANGE:
            exchanges += [[reply] for reply in replies]
        elif replies or not exchanges:
            exchanges.append(list(turn.steps))
        else:  # A request that awaits its answer does not push a whole exchange out.
            exchanges[-1] += turn.steps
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
