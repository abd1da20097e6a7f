"""Fits what is on offer into a budget. Pure: everything it knows comes in as arguments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from teamlore_core.quoting import framed
from teamlore_core.tokens import count_tokens


@dataclass(frozen=True)
class ContextItem:
    """One thing to say, at one or more `sizes`, shortest first. `key` names it in `exclude`."""

    key: str
    sizes: Sequence[str]
    is_memory: bool = False
    # The most that it takes while others still wait for room.
    first_size: int = 0


def assemble(offers: Sequence[ContextItem], budget: int) -> tuple[str, list[ContextItem]]:
    given = fitted(offers, budget)
    return framed(offer.sizes[-1] for offer in given) if given else "", given


def fitted(offers: Sequence[ContextItem], budget: int) -> list[ContextItem]:
    """Return the offers that fit, each without the sizes that do not.

    Each gets its first size, in order, if there is room. Then they grow in turns.
    """
    room = budget - count_tokens(framed([]))
    costs = [[count_tokens(text) for text in offer.sizes] for offer in offers]
    chosen: dict[int, int] = {}
    for place, offer in enumerate(offers):
        fitting = [n for n, cost in enumerate(costs[place][: offer.first_size + 1]) if cost <= room]
        if fitting:
            chosen[place] = fitting[-1]
            room -= costs[place][fitting[-1]]
    for _ in range(max(map(len, costs), default=0)):
        for place, size in chosen.items():
            if size + 1 < len(costs[place]):
                more = costs[place][size + 1] - costs[place][size]
                if more <= room:
                    chosen[place], room = size + 1, room - more
    return [replace(offers[at], sizes=offers[at].sizes[: size + 1]) for at, size in chosen.items()]
