import pytest

from teamlore_core.errors import Invalid
from teamlore_core.times import DAY, parse_time


def test_a_bare_date_can_stand_for_its_whole_day():
    start = parse_time("2026-03-01", "since")
    assert start == parse_time("2026-03-01T01:00+01:00", "since")
    assert parse_time("2026-03-01", "until", end_of_day=True) == start + DAY - 1
    with pytest.raises(Invalid, match="`since` must be an ISO 8601"):
        parse_time("last week", "since")
