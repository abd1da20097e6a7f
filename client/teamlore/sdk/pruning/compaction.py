"""`prune`: when a list of messages is compacted, and in which order its parts go."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal

from msgspec import Struct

from teamlore.sdk.pruning.conversation import (
    Protected,
    Step,
    Turn,
    importance,
    protect,
    steps_of,
    turns_of,
)
from teamlore.sdk.pruning.messages import (
    Count,
    Message,
    ToolOutput,
    as_text,
    measure,
    plain,
    read_message,
)
from teamlore_core.errors import Invalid
from teamlore_core.text import count_tokens

_WARN_PERCENT, _COMPACT_PERCENT = 70, 85
# Well under the warning, because each compaction also empties the provider's prompt cache.
_TARGET_PERCENT = 60
_VERBOSE_TOKENS = 300
_MESSAGE_TOKENS = 4
_EXCERPT_CHARS = 160
_REPEATED = "[Pruned: this call was made again later.]"

_Cut = Callable[[], None]
State = Literal["ok", "warn", "compacted"]
Reason = Literal["duplicate", "verbose", "unimportant"]


class Removal(Struct, kw_only=True):
    """A message that was dropped or, if `call_id` is set, a tool's output that was shortened.

    `index` is its place in the list that was given, and `tokens` is what was saved.
    """

    index: int
    reason: Reason
    tokens: int
    call_id: str | None = None


class Pruned(Struct, kw_only=True):
    """`fits` is false when what must stay is, by itself, larger than the window."""

    messages: list[Any]
    state: State
    fits: bool
    window: int
    tokens_before: int
    tokens_after: int
    removed: list[Removal]


def prune(
    messages: Sequence[Any],
    window: int,
    *,
    system: object = None,
    tools: object = None,
    count: Count = count_tokens,
) -> Pruned:
    """Warn at 70% of a `window` of tokens, and compact the messages at 85%.

    They may be Anthropic messages, OpenAI chat messages or Responses items, and are not changed.
    `system` and `tools` are counted but not returned. `count` gives the tokens in a text.
    """
    if isinstance(window, bool) or not isinstance(window, int) or window < 1:
        raise Invalid(f"The window must be a whole number of tokens above 0, not {window!r}.")
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise Invalid(f"The messages must be a list, not {type(messages).__name__}.")
    parsed = [read_message(index, message) for index, message in enumerate(messages)]
    fixed = measure(plain(system), count) + (count(as_text(plain(tools))) if tools else 0)
    draft = _Draft(parsed, fixed, count)
    before = draft.tokens
    if _reaches(draft, _COMPACT_PERCENT, window):
        _compact(draft, parsed, window)
    removed = draft.removals()
    state: State = "warn" if _reaches(draft, _WARN_PERCENT, window) else "ok"
    return Pruned(
        messages=draft.messages(messages),
        state="compacted" if removed else state,
        fits=draft.tokens <= window,
        window=window,
        tokens_before=before,
        tokens_after=draft.tokens,
        removed=removed,
    )


class _Draft:
    """A list of messages as it shrinks, with the record of what it has lost."""

    def __init__(self, messages: Sequence[Message], fixed_tokens: int, count: Count) -> None:
        self._count = count
        self._sizes = {each: _MESSAGE_TOKENS + measure(each.fields, count) for each in messages}
        self._shortened: dict[Message, list[Removal]] = {}
        self._dropped: list[Removal] = []
        self.tokens = fixed_tokens + sum(self._sizes.values())

    def size_of(self, output: ToolOutput) -> int:
        return measure(output.holder.get(output.key), self._count)

    def shorten(self, message: Message, output: ToolOutput, text: str, reason: Reason) -> None:
        saved = self.size_of(output) - self._count(text)
        if message not in self._sizes or saved <= 0:
            return
        output.holder[output.key] = text
        self._sizes[message] -= saved
        self.tokens -= saved
        removal = Removal(index=message.index, reason=reason, tokens=saved, call_id=output.call_id)
        self._shortened.setdefault(message, []).append(removal)

    def drop(self, steps: Iterable[Step], reason: Reason) -> None:
        for message in [each for step in steps for each in step.messages if each in self._sizes]:
            size = self._sizes.pop(message)
            self.tokens -= size
            size += sum(earlier.tokens for earlier in self._shortened.pop(message, []))
            self._dropped.append(Removal(index=message.index, reason=reason, tokens=size))

    def messages(self, originals: Sequence[Any]) -> list[Any]:
        return [
            message.fields if message in self._shortened else originals[message.index]
            for message in self._sizes
        ]

    def removals(self) -> list[Removal]:
        shortened = [removal for removals in self._shortened.values() for removal in removals]
        return sorted(self._dropped + shortened, key=lambda removal: removal.index)


def _reaches(draft: _Draft, percent: int, window: int) -> bool:
    return draft.tokens * 100 >= percent * window


def _compact(draft: _Draft, messages: Sequence[Message], window: int) -> None:
    """Make one cut after another, the least harmful first, until the target is met."""
    steps = steps_of(messages)
    turns = turns_of(steps)
    kept = protect(steps, turns)
    for cut in chain(
        _duplicate_calls(draft, steps, kept),
        _verbose_outputs(draft, steps, kept),
        _least_important(draft, turns, kept, len(messages)),
    ):
        cut()
        if not _reaches(draft, _TARGET_PERCENT, window):
            return
    # The opening request usually states the task, so it goes only if it must.
    may_go = turns and kept.steps.isdisjoint(turns[0].steps)
    if may_go and _reaches(draft, _COMPACT_PERCENT, window):
        draft.drop(turns[0].steps, "unimportant")


def _duplicate_calls(draft: _Draft, steps: Sequence[Step], kept: Protected) -> Iterator[_Cut]:
    """Drop a round that only made calls that were made again; otherwise, just their output."""
    newest = {(call.name, call.arguments): call for step in steps for call in step.calls}
    for step in steps:
        calls = step.calls
        repeated = {call.id for call in calls if newest[call.name, call.arguments] is not call}
        is_all = calls and all(call.id in repeated for call in calls)
        is_silent = not any(message.prose for message in step.messages)
        if is_all and is_silent and step.is_round and step not in kept.steps:
            yield partial(draft.drop, [step], "duplicate")
            continue
        for message, output in _shortenable_outputs(step, kept):
            if output.call_id in repeated:
                yield partial(draft.shorten, message, output, _REPEATED, "duplicate")


def _verbose_outputs(draft: _Draft, steps: Sequence[Step], kept: Protected) -> Iterator[_Cut]:
    for step in steps:
        for message, output in _shortenable_outputs(step, kept):
            if (tokens := draft.size_of(output)) > _VERBOSE_TOKENS:
                yield partial(draft.shorten, message, output, _excerpt(output, tokens), "verbose")


def _least_important(
    draft: _Draft, turns: Sequence[Turn], kept: Protected, length: int
) -> Iterator[_Cut]:
    """Drop steps by importance. A request goes with its answer, after the rounds between them."""
    ranked: list[tuple[float, list[Step]]] = []
    for turn in turns:
        loose = [step for step in turn.rounds if step not in kept.steps]
        rounds = [(importance([step], length), [step]) for step in loose]
        ranked += rounds
        if turn is not turns[0] and kept.steps.isdisjoint(turn.steps):
            own = importance([step for step in turn.steps if not step.is_round], length)
            ranked.append((max([own, *(weight for weight, _ in rounds)]), turn.steps))
    for _, steps in sorted(ranked, key=lambda each: each[0]):
        yield partial(draft.drop, steps, "unimportant")


def _shortenable_outputs(step: Step, kept: Protected) -> list[tuple[Message, ToolOutput]]:
    return [(m, out) for m, out in step.outputs if out.is_replaceable and out not in kept.outputs]


def _excerpt(output: ToolOutput, tokens: int) -> str:
    """Keep both ends, where a command says what it does and how it ended."""
    start, rest = output.text[:_EXCERPT_CHARS], output.text[_EXCERPT_CHARS:]
    note = f"[Pruned from {tokens} tokens of old output.]"
    return "\n".join(filter(None, (start, note, rest[-_EXCERPT_CHARS:])))
