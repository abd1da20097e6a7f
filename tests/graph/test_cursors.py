import pytest

from teamlore_core.errors import Invalid
from teamlore_graph import cursors


def test_following_the_cursors_gives_each_item_once_and_in_order():
    pages, cursor = [], None
    while not pages or cursor:
        page = cursors.page_by_name(list("ebadc"), cursor, 2, str)
        pages.append("".join(page.items))
        cursor = page.next
    assert pages == ["ab", "cd", "e"]


@pytest.mark.parametrize("cursor", ["nonsense", "é", "WzFd", "Wzk5OTk5OTk5OTk5OTk5OTk5OTk5LCIiXQ"])
def test_a_cursor_from_elsewhere_is_refused(cursor):
    with pytest.raises(Invalid, match="did not come from this list"):
        cursors.position_of(cursor, cursors.FIRST)
