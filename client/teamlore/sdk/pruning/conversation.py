"""Groups messages into the steps that stay or go whole, and those into turns."""

from collections.abc import Sequence
from dataclasses import dataclass

from teamlore.sdk.pruning.formats import Message, Speaker, ToolCall, ToolOutput


@dataclass(eq=False)
class Step:
    """A user's or a system message, or one reply of the model with the results of its calls."""

    entries: list[Message]

    @property
    def speaker(self) -> Speaker:
        return self.entries[0].speaker

    @property
    def calls(self) -> list[ToolCall]:
        return [call for entry in self.entries for call in entry.calls]

    @property
    def outputs(self) -> list[tuple[Message, ToolOutput]]:
        return [(entry, output) for entry in self.entries for output in entry.outputs]

    @property
    def kinds(self) -> set[str]:
        return {kind for entry in self.entries for kind in entry.kinds}

    @property
    def has_request(self) -> bool:
        return any(entry.has_request for entry in self.entries)

    @property
    def is_round(self) -> bool:
        """A round ends in tool results, so the speakers around it still alternate without it."""
        return self.entries[-1].speaker == "tool"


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


def steps_of(entries: Sequence[Message]) -> list[Step]:
    last_results = _last_results(entries)
    steps: list[Step] = []
    open_until = -1
    for entry in entries:
        if steps and (entry.index <= open_until or _continues(steps[-1].entries[-1], entry)):
            steps[-1].entries.append(entry)
        else:
            steps.append(Step([entry]))
        open_until = max(open_until, last_results.get(entry.index, -1))
    return steps


def turns_of(steps: Sequence[Step]) -> list[Turn]:
    """System messages belong to no turn."""
    turns: list[Turn] = []
    for step in steps:
        if step.speaker == "system":
            continue
        if not turns or (step.speaker == "user" and turns[-1].steps[-1].speaker != "user"):
            turns.append(Turn([]))
        turns[-1].steps.append(step)
    return turns


def _continues(previous: Message, entry: Message) -> bool:
    """One reply may be several items, as when reasoning comes before the call that it led to."""
    return previous.speaker == entry.speaker == "model"


def _last_results(entries: Sequence[Message]) -> dict[int, int]:
    """Map where calls are made to where they are last answered. Some servers reuse their ids."""
    made_at: dict[str, int] = {}
    answered_at: dict[int, int] = {}
    for entry in entries:
        made_at |= {call.id: entry.index for call in entry.calls}
        for output in entry.outputs:
            if output.call_id in made_at:
                answered_at[made_at[output.call_id]] = entry.index
    return answered_at
