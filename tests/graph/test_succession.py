import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.times import UNDATED
from teamlore_graph.records import OPEN_ENDED, Record
from teamlore_graph.succession import Claim, bridges, validities


def memory(name, at, **fields):
    times = dict.fromkeys(("valid_from", "recorded_at", "updated_at", "submitted_at"), at)
    texts = dict.fromkeys(
        ("id", "content", "author", "saved_by", "job_id", "digest", "fingerprint"), name
    )
    return Record(
        **{"space": "s", "kind": "notes", "tags": [], "files": []} | times | texts | fields
    )


def settle(records, *claims, now=100):
    return validities({each.id: each for each in records}, claims, now)


def test_a_chain_ends_each_interval_and_points_to_the_living_successor():
    result = settle(
        [memory("a", 1), memory("b", 2), memory("c", 3)],
        Claim("b", "a", False),
        Claim("c", "b", False),
    )
    assert [(s.status, s.valid_to, s.successor_id) for s in result.values()] == [
        ("superseded", 2, "c"),
        ("superseded", 3, "c"),
        ("current", OPEN_ENDED, None),
    ]


@pytest.mark.parametrize(
    "successor",
    [
        {"stated_status": "proposed"},
        {"stated_status": "rejected"},
        {"space": "private"},
        {"scope": "coding"},
        {"lifetime": "task", "task": "fix-carts"},
    ],
)
def test_a_successor_that_not_every_reader_gets_retires_nothing(successor):
    result = settle([memory("old", 1), memory("new", 2, **successor)], Claim("new", "old", False))
    assert result["old"].status == "current"


def test_one_mention_of_in_part_keeps_the_target_until_a_person_says_otherwise():
    records = [memory("old", 1), memory("new", 2)]
    claims = [Claim("new", "old", False), Claim("new", "old", True, by_target=True)]
    assert settle(records, *claims)["old"].status == "current"
    confirmed = Claim("new", "old", False, by_person=True)
    assert settle(records, *claims, confirmed)["old"].status == "superseded"


def test_a_target_may_retire_itself_in_favour_of_a_proposal():
    records = [memory("old", 1), memory("new", 2, stated_status="proposed")]
    assert settle(records, Claim("new", "old", False, by_target=True))["old"].successor_id == "new"


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), unique=True), st.randoms())
def test_any_tangle_leaves_a_living_successor_whatever_the_order(pairs, random):
    records = [memory(str(number), number) for number in range(6)]
    claims = [Claim(str(a), str(b), False) for a, b in pairs]
    result = settle(records, *claims)
    assert result == settle(records, *random.sample(claims, len(claims)))
    for standing in result.values():
        assert standing.status == "current" or result[standing.successor_id].status == "current"


@pytest.mark.parametrize("stated", ["current", "superseded"])
def test_a_successor_waits_for_its_date_whichever_side_names_it(stated):
    records = [memory("a", 1), memory("b", 2, stated_status=stated), memory("c", 200)]
    claims = Claim("b", "a", False), Claim("c", "b", False)
    assert list(settle(records, *claims).values()) == [
        ("superseded", 2, "b"),
        ("current", 200, None),
        ("proposed", OPEN_ENDED, None),
    ]
    assert [each.successor_id for each in settle(records, *claims, now=200).values()] == [
        "c",
        "c",
        None,
    ]


@pytest.mark.parametrize("successor_date", [UNDATED, 3, 5])
@pytest.mark.parametrize(("retired_at", "end"), [(None, OPEN_ENDED), (2, OPEN_ENDED), (9, 9)])
def test_a_record_retired_on_an_unknown_day_held_when_it_was_written(
    successor_date, retired_at, end
):
    old = memory("old", 5, stated_status="superseded", retired_at=retired_at)
    result = settle([old, memory("new", successor_date)], Claim("new", "old", False))
    assert result["old"] == ("superseded", end, "new")


@given(st.sets(st.integers(0, 4)))
def test_whatever_leaves_a_chain_only_its_last_survivor_is_current(leaving):
    records = {str(n): memory(str(n), n + 1) for n in range(5)}
    claims = [Claim(str(n + 1), str(n), False) for n in range(4)]
    gone = {str(n) for n in leaving}
    claims += [Claim(new.id, old.id, False) for new, old in bridges(records, claims, gone)]
    left = [each for name, each in records.items() if name not in gone]
    result = settle(left, *(each for each in claims if not gone & {each.successor, each.target}))
    assert [name for name, each in result.items() if each.status == "current"] == list(result)[-1:]
