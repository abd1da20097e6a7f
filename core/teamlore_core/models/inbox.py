"""The inbox, and how much waits in it."""

from msgspec import Struct

from teamlore_core.models.graph import Concern


class InboxCounts(Struct, kw_only=True):
    """How many of each kind wait, whatever page was asked for. Each number stops at 1,000."""

    contradiction: int
    foundation: int
    stale: int
    wrong: int
    review: int
    candidate: int


class Inbox(Struct, kw_only=True):
    """A page of concerns. `counts` also covers the review and the candidates."""

    items: list[Concern]
    next: str | None
    counts: InboxCounts
