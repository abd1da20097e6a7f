"""`prune`: when a list of messages is compacted, and in which order its parts go."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal

from msgspec import Struct

from teamlore.sdk.pruning.conversation import Step, importance, protect, steps_of, turns_of
from teamlore.sdk.pruning.messages import Count, Message, ToolOutput, as_text, measure, plain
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
Reason = Literal["duplicate", "verbose", "unimportant", "thinking"]


class Removal(Struct, kw_only=True):
    """A message that was dropped or, if `call_id` is set, a tool's output that was shortened.

    With the reason `thinking`, the message lost only its thinking blocks. `index` is its place in
    the list that was given, and `tokens` is what was saved.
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
    keep_thinking: bool = False,
) -> Pruned:
    """Warn at 70% of a `window` of tokens, and compact the messages at 85%.

    They may be Anthropic messages, OpenAI chat messages or Responses items, and are not changed.
    `system` and `tools` are counted but not returned. `count` gives the tokens in a text.
    Thinking blocks after the first cut are removed, unless `keep_thinking` is set.
    """
    if isinstance(window, bool) or not isinstance(window, int) or window < 1:
        raise Invalid(f"The window must be a whole number of tokens above 0, not {window!r}.")
    if isinstance(messages, str | bytes) or not isinstance(messages, Sequence):
        raise Invalid(f"The messages must be a list, not {type(messages).__name__}.")
    parsed = [Message(index, message) for index, message in enumerate(messages)]
    fixed = measure(plain(system), count) + (count(as_text(plain(tools))) if tools else 0)
    draft = _Draft(parsed, fixed, window, count)
    before = draft.tokens
    if draft.reaches(_COMPACT_PERCENT):
        _Compaction(draft, parsed, keep_thinking).run()
        if not keep_thinking:
            draft.remove_stale_thinking()
    removed = draft.removals()
    state: State = "warn" if draft.reaches(_WARN_PERCENT) else "ok"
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

    def __init__(self, messages: list[Message], fixed: int, window: int, count: Count) -> None:
        self._window, self._count = window, count
        self._sizes = {each: _MESSAGE_TOKENS + measure(each.fields, count) for each in messages}
        self._shortened: dict[Message, list[Removal]] = {}
        self._dropped: list[Removal] = []
        self.tokens = fixed + sum(self._sizes.values())

    def reaches(self, percent: int) -> bool:
        return self.tokens * 100 >= percent * self._window

    def size_of(self, output: ToolOutput) -> int:
        return measure(output.content, self._count)

    def shorten(self, output: ToolOutput, text: str, reason: Reason) -> None:
        message, saved = output.message, self.size_of(output) - self._count(text)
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

    def remove_stale_thinking(self) -> None:
        """Claude refuses a thinking block if anything before it has changed."""
        cuts = self.removals()
        stale = [each for each in self._sizes if cuts and each.index >= cuts[0].index]
        for message in (each for each in stale if each.has_thinking):
            before = self._sizes[message]
            message.remove_thinking()
            self._sizes[message] = _MESSAGE_TOKENS + measure(message.fields, self._count)
            if not message.fields["content"]:  # It refuses an empty message too.
                del self._sizes[message]
            saved = before - self._sizes.get(message, 0)
            self.tokens -= saved
            removal = Removal(index=message.index, reason="thinking", tokens=saved)
            self._shortened.setdefault(message, []).append(removal)

    def messages(self, originals: Sequence[Any]) -> list[Any]:
        return [
            message.fields if message in self._shortened else originals[message.index]
            for message in self._sizes
        ]

    def removals(self) -> list[Removal]:
        shortened = [removal for removals in self._shortened.values() for removal in removals]
        return sorted(self._dropped + shortened, key=lambda removal: removal.index)


class _Compaction:
    """Makes one cut after another, the least harmful first, until the target is met."""

    def __init__(self, draft: _Draft, messages: list[Message], keep_thinking: bool) -> None:
        self._draft, self._length = draft, len(messages)
        self._steps = steps_of(messages)
        self._turns = turns_of(self._steps)
        self._kept = protect(self._steps, self._turns, keep_thinking)

    def run(self) -> None:
        for cut in chain(self._duplicate_calls(), self._verbose_outputs(), self._least_important()):
            cut()
            if not self._draft.reaches(_TARGET_PERCENT):
                return
        # The opening request usually states the task, so it goes only if it must.
        may_go = self._turns and self._kept.steps.isdisjoint(self._turns[0])
        if may_go and self._draft.reaches(_COMPACT_PERCENT):
            self._draft.drop(self._turns[0], "unimportant")

    def _duplicate_calls(self) -> Iterator[_Cut]:
        """Drop a round that only made calls that were made again; otherwise, just their output."""
        newest = {(call.name, call.arguments): call for step in self._steps for call in step.calls}
        for step in self._steps:
            calls = step.calls
            repeated = {call.id for call in calls if newest[call.name, call.arguments] is not call}
            is_all = calls and all(call.id in repeated for call in calls)
            is_silent = not any(message.prose for message in step.messages)
            if is_all and is_silent and step.is_round and step not in self._kept.steps:
                yield partial(self._draft.drop, [step], "duplicate")
                continue
            for output in filter(self._may_shorten, step.outputs):
                if output.call_id in repeated:
                    yield partial(self._draft.shorten, output, _REPEATED, "duplicate")

    def _verbose_outputs(self) -> Iterator[_Cut]:
        for output in (output for step in self._steps for output in step.outputs):
            tokens = self._draft.size_of(output) if self._may_shorten(output) else 0
            if tokens > _VERBOSE_TOKENS:
                yield partial(self._draft.shorten, output, _excerpt(output, tokens), "verbose")

    def _least_important(self) -> Iterator[_Cut]:
        """Drop steps by importance. A request goes with its answer, after the rounds between."""
        ranked: list[tuple[float, list[Step]]] = []
        for turn in self._turns:
            loose = [step for step in turn if step.is_round and step not in self._kept.steps]
            rounds = [(importance([step], self._length), [step]) for step in loose]
            ranked += rounds
            if turn is not self._turns[0] and self._kept.steps.isdisjoint(turn):
                own = importance([step for step in turn if not step.is_round], self._length)
                ranked.append((max([own, *(weight for weight, _ in rounds)]), turn))
        for _, steps in sorted(ranked, key=lambda each: each[0]):
            yield partial(self._draft.drop, steps, "unimportant")

    def _may_shorten(self, output: ToolOutput) -> bool:
        return output.is_replaceable and output not in self._kept.outputs


def _excerpt(output: ToolOutput, tokens: int) -> str:
    """Keep both ends, where a command says what it does and how it ended."""
    start, rest = output.text[:_EXCERPT_CHARS], output.text[_EXCERPT_CHARS:]
    note = f"[Pruned from {tokens} tokens of old output.]"
    return "\n".join(filter(None, (start, note, rest[-_EXCERPT_CHARS:])))
