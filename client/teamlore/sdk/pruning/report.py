"""What pruning answers."""

from typing import Any, Literal

from msgspec import Struct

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
