"""Puts a memory ahead of those that it overrides, however well each of them matched."""

from collections.abc import Iterable, Mapping


def in_precedence(order: Iterable[str], ahead_of: Mapping[str, Iterable[str]]) -> list[str]:
    """Return the ids in order, each moved up to just before the first that it must be ahead of."""
    placed: dict[str, None] = {}
    seen: set[str] = set()
    waiting = [(each, False) for each in reversed(list(order))]
    while waiting:
        each, is_due = waiting.pop()
        if is_due:
            placed[each] = None
        elif each not in seen:
            seen.add(each)
            waiting.append((each, True))
            waiting += [(other, False) for other in reversed(list(ahead_of.get(each, ())))]
    return list(placed)
