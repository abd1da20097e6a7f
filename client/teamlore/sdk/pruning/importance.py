"""How much a part of a conversation is worth, from 0 to 100."""

import re
from collections.abc import Sequence

from teamlore.sdk.pruning.conversation import Step

RECENCY, TOOL_OUTPUT, USER_REQUEST, CODE, EXTERNAL_REFERENCE = 30, 25, 20, 15, 10

_CODE = re.compile(
    r"```|^(?:@@ |diff --git )|\b(?:def|fn|func|function) \w+\(|\bclass \w+ ?[:({]|\) ?(?:=> ?)?\{",
    re.M,
)
_LINK = re.compile(r"\bhttps?://(?!localhost\b|127\.0\.0\.1\b)\w")


def importance(steps: Sequence[Step], messages: int) -> float:
    """Weigh steps that would go together, in a list of that many `messages`."""
    outputs = [output.text for step in steps for _, output in step.outputs]
    arguments = [call.arguments.replace("\\n", "\n") for step in steps for call in step.calls]
    prose = [entry.prose for step in steps for entry in step.entries]
    text = "\n".join([*prose, *arguments, *outputs])
    return (
        RECENCY * (steps[-1].entries[-1].index + 1) / messages
        + TOOL_OUTPUT * bool(outputs)
        + USER_REQUEST * any(step.has_request for step in steps)
        + CODE * bool(_CODE.search(text))
        + EXTERNAL_REFERENCE * bool(_LINK.search(text))
    )
