"""A message list as it shrinks, and the record of what it lost."""

from collections.abc import Iterable, Sequence
from typing import Any

from teamlore.sdk.pruning.conversation import Step
from teamlore.sdk.pruning.formats import Message, ToolOutput
from teamlore.sdk.pruning.measuring import MESSAGE_TOKENS, Count, measure
from teamlore.sdk.pruning.report import Reason, Removal


class Draft:
    def __init__(self, entries: Sequence[Message], fixed_tokens: int, count: Count) -> None:
        self._count = count
        self._sizes = {entry: MESSAGE_TOKENS + measure(entry.fields, count) for entry in entries}
        self._shortened: dict[Message, list[Removal]] = {}
        self._dropped: list[Removal] = []
        self.tokens = fixed_tokens + sum(self._sizes.values())

    def size_of(self, output: ToolOutput) -> int:
        return measure(output.holder.get(output.key), self._count)

    def shorten(self, entry: Message, output: ToolOutput, text: str, reason: Reason) -> None:
        saved = self.size_of(output) - self._count(text)
        if entry not in self._sizes or saved <= 0:
            return
        output.holder[output.key] = text
        self._sizes[entry] -= saved
        self.tokens -= saved
        removal = Removal(index=entry.index, reason=reason, tokens=saved, call_id=output.call_id)
        self._shortened.setdefault(entry, []).append(removal)

    def drop(self, steps: Iterable[Step], reason: Reason) -> None:
        for entry in [entry for step in steps for entry in step.entries if entry in self._sizes]:
            size = self._sizes.pop(entry)
            self.tokens -= size
            size += sum(earlier.tokens for earlier in self._shortened.pop(entry, []))
            self._dropped.append(Removal(index=entry.index, reason=reason, tokens=size))

    def messages(self, originals: Sequence[Any]) -> list[Any]:
        return [
            entry.fields if entry in self._shortened else originals[entry.index]
            for entry in self._sizes
        ]

    def removals(self) -> list[Removal]:
        shortened = [removal for removals in self._shortened.values() for removal in removals]
        return sorted(self._dropped + shortened, key=lambda removal: removal.index)
