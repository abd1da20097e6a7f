"""Pagination. A cursor encodes the sort key of the last item on a page."""

import base64
from collections.abc import Callable, Sequence
from typing import TypeVar

import msgspec

from teamlore_core.errors import Invalid
from teamlore_core.models import Page

_Item = TypeVar("_Item")

Position = tuple[int, str]
NEWEST: Position = (2**62, "")
FIRST: Position = (0, "")


def position_of(cursor: str | None, start: Position) -> Position:
    """Decode a cursor, or return `start` for the first page."""
    if not cursor:
        return start
    try:
        position = msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=Position)
    except (ValueError, msgspec.DecodeError):
        position = None
    if position is None or abs(position[0]) > NEWEST[0]:
        raise Invalid("That `cursor` did not come from this list; pass a reply's `next`.")
    return position


def page(items: Sequence[_Item], limit: int, position: Callable[[_Item], Position]) -> Page[_Item]:
    """Make a page from up to `limit` + 1 items; the extra one shows that more follow."""
    if len(items) <= limit:
        return Page(list(items))
    last = msgspec.json.encode(position(items[limit - 1]))
    return Page(list(items[:limit]), base64.urlsafe_b64encode(last).decode().rstrip("="))


def page_by_name(
    items: Sequence[_Item], cursor: str | None, limit: int, name: Callable[[_Item], str]
) -> Page[_Item]:
    """Page through a list that is short enough to be read whole."""
    _, after = position_of(cursor, FIRST)
    rest = sorted((item for item in items if name(item) > after), key=name)
    return page(rest, limit, lambda item: (0, name(item)))
