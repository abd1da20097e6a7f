"""When a list is compacted, and in which order its parts go."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from teamlore.sdk.pruning.conversation import Step, Turn, steps_of, turns_of
from teamlore.sdk.pruning.formats import Message, ToolOutput, read_message
from teamlore.sdk.pruning.importance import importance
from teamlore.sdk.pruning.ledger import Draft
from teamlore.sdk.pruning.measuring import Count, as_text, measure, plain
from teamlore.sdk.pruning.protection import Protected, protect
from teamlore.sdk.pruning.report import Pruned, State
from teamlore_core.errors import Invalid
from teamlore_core.tokens import count_tokens

WARN_PERCENT, COMPACT_PERCENT = 70, 85
# Well under the warning, because each compaction also empties the provider's prompt cache.
TARGET_PERCENT = 60
VERBOSE_TOKENS = 300

_EXCERPT_CHARS = 160
_REPEATED = "[Pruned: this call was made again later.]"

Cut = Callable[[], None]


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
    entries = [read_message(index, message) for index, message in enumerate(messages)]
    fixed = measure(plain(system), count) + (count(as_text(plain(tools))) if tools else 0)
    ledger = Draft(entries, fixed, count)
    before = ledger.tokens
    if _reaches(ledger, COMPACT_PERCENT, window):
        _compact(ledger, entries, window)
    removed = ledger.removals()
    state: State = "warn" if _reaches(ledger, WARN_PERCENT, window) else "ok"
    return Pruned(
        messages=ledger.messages(messages),
        state="compacted" if removed else state,
        fits=ledger.tokens <= window,
        window=window,
        tokens_before=before,
        tokens_after=ledger.tokens,
        removed=removed,
    )


def _reaches(ledger: Draft, percent: int, window: int) -> bool:
    return ledger.tokens * 100 >= percent * window


def _compact(ledger: Draft, entries: Sequence[Message], window: int) -> None:
    steps = steps_of(entries)
    turns = turns_of(steps)
    kept = protect(steps, turns)
    for cut in chain(
        _duplicate_calls(ledger, steps, kept),
        _verbose_outputs(ledger, steps, kept),
        _least_important(ledger, turns, kept, len(entries)),
    ):
        cut()
        if not _reaches(ledger, TARGET_PERCENT, window):
            return
    # The opening request usually states the task, so it goes only if it must.
    if (
        turns
        and _reaches(ledger, COMPACT_PERCENT, window)
        and kept.steps.isdisjoint(turns[0].steps)
    ):
        ledger.drop(turns[0].steps, "unimportant")


def _duplicate_calls(ledger: Draft, steps: Sequence[Step], kept: Protected) -> Iterator[Cut]:
    """Drop a round that only made calls that were made again; otherwise, just their output."""
    newest = {(call.name, call.arguments): call for step in steps for call in step.calls}
    for step in steps:
        calls = step.calls
        repeated = {call.id for call in calls if newest[call.name, call.arguments] is not call}
        is_all = calls and all(call.id in repeated for call in calls)
        is_silent = not any(entry.prose for entry in step.entries)
        if is_all and is_silent and step.is_round and step not in kept.steps:
            yield partial(ledger.drop, [step], "duplicate")
            continue
        for entry, output in _open_outputs(step, kept):
            if output.call_id in repeated:
                yield partial(ledger.shorten, entry, output, _REPEATED, "duplicate")


def _verbose_outputs(ledger: Draft, steps: Sequence[Step], kept: Protected) -> Iterator[Cut]:
    for step in steps:
        for entry, output in _open_outputs(step, kept):
            if (tokens := ledger.size_of(output)) > VERBOSE_TOKENS:
                yield partial(ledger.shorten, entry, output, _excerpt(output, tokens), "verbose")


def _least_important(
    ledger: Draft, turns: Sequence[Turn], kept: Protected, messages: int
) -> Iterator[Cut]:
    """A request and its answer go together, and never before the rounds between them."""
    ranked: list[tuple[float, list[Step]]] = []
    for turn in turns:
        loose = [step for step in turn.rounds if step not in kept.steps]
        rounds = [(importance([step], messages), [step]) for step in loose]
        ranked += rounds
        if turn is not turns[0] and kept.steps.isdisjoint(turn.steps):
            own = importance([step for step in turn.steps if not step.is_round], messages)
            ranked.append((max([own, *(weight for weight, _ in rounds)]), turn.steps))
    for _, steps in sorted(ranked, key=lambda each: each[0]):
        yield partial(ledger.drop, steps, "unimportant")


def _open_outputs(step: Step, kept: Protected) -> list[tuple[Message, ToolOutput]]:
    return [(e, out) for e, out in step.outputs if out.is_replaceable and out not in kept.outputs]


def _excerpt(output: ToolOutput, tokens: int) -> str:
    """Keep both ends, where a command says what it does and how it ended."""
    start, rest = output.text[:_EXCERPT_CHARS], output.text[_EXCERPT_CHARS:]
    note = f"[Pruned from {tokens} tokens of old output.]"
    return "\n".join(filter(None, (start, note, rest[-_EXCERPT_CHARS:])))
