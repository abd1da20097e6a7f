"""Reads a list that the API returns a page at a time."""

from collections.abc import Callable
from typing import Any, TypeVar

from teamlore_core import limits
from teamlore_core.models import Page

T = TypeVar("T")


def fetch_all(
    method: Callable[..., Page[T]], *args: Any, most: int | None = None, **kwargs: Any
) -> Page[T]:
    """Call a client's list method page by page, to the end or until there are `most` items."""
    whole: Page[T] = Page([])
    while True:
        wanted = min(limits.PAGE_ITEMS, most - len(whole.items)) if most else limits.PAGE_ITEMS
        page = method(*args, cursor=whole.next, limit=wanted, **kwargs)
        whole = Page(whole.items + page.items, page.next)
        if page.next is None or len(whole.items) == most:
            return whole
