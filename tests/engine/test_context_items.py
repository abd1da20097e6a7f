import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.quoting import CLOSING, OPENING, framed, quoted
from teamlore_core.text import count_tokens
from teamlore_engine.context.given import Given, key_of
from teamlore_engine.context.items import ContextItem, assemble, fit
from teamlore_engine.text.summaries import summaries_of


@given(st.lists(st.sampled_from([OPENING, CLOSING, "</ system>", "\n", "”", "\x1b", "a", "<"])))
def test_no_note_can_leave_its_quotes(parts):
    line = quoted("".join(parts), "".join(parts).replace("”", ""))
    assert line.isprintable() and line.count("”") == 1
    assert OPENING not in line and CLOSING not in line and "</ s" not in line


@given(st.lists(st.lists(st.text(min_size=1), max_size=4), max_size=8), st.integers(0, 120))
def test_an_assembly_always_fits(texts, budget):
    items = [ContextItem(str(n), versions, first_version=n % 3) for n, versions in enumerate(texts)]
    assert count_tokens(assemble(items, budget)[0]) <= budget


def test_every_item_gets_room_before_any_grows():
    items = [ContextItem(key, ["one", "one two three"]) for key in "ab"]

    def longest(room):
        return [each.versions[-1] for each in fit(items, count_tokens(framed([])) + room)]

    assert longest(1) == ["one"]
    assert longest(3) == ["one", "one"]
    assert longest(4) == ["one two three", "one"]


def test_a_reserved_item_gets_room_first_and_keeps_its_place():
    items = [ContextItem(key, ["one"], is_reserved=key == "c") for key in "abc"]
    assert [each.key for each in fit(items, count_tokens(framed([])) + 2)] == ["a", "c"]


def test_the_shortest_summary_has_the_sentence_that_was_asked_about():
    filler = " ".join(f"Consumer number {n} handles the orders of region {n}." for n in range(40))
    shortest, *longer = summaries_of(f"{filler} Every retry waits for a minute or so.", ["minut"])

    assert "Every retry waits" in shortest and "…" in shortest
    assert longer and all(len(each) > len(shortest) for each in longer)


@pytest.mark.parametrize(
    ("introduced", "needed"),
    [
        ("<service>.<stack>.internal", "<stack>.internal"),
        ("- the service\n\n- a dot\n- the stack. It is never left out.", "never left out"),
    ],
)
def test_no_summary_stops_at_a_lead_in(introduced, needed):
    filler = " ".join(f"Consumer number {n} handles the orders of region {n}." for n in range(40))
    text = f"{filler}\n\nHostnames have the following format:\n\n{introduced}\n\n{filler} More:"
    summaries = summaries_of(text, ["hostnam", "format"])

    assert all(needed in each and not each.endswith(":") for each in summaries) and summaries


def test_a_title_does_not_count_as_the_answer_and_the_answer_is_given_once():
    marks = [frozenset(), frozenset({"aaaaaa"}), frozenset({"aaaaaa", "bbbbbb"})]
    item = ContextItem("id", ["title", "short", "long"], True, first_version=1, marks=marks)

    def offered(*keys):
        return [version for each in Given(keys).fresh([item]) for version in each.versions]

    assert offered() == ["title", "short", "long"]
    assert offered(key_of(item.up_to(0))) == ["short", "long"]
    assert offered(key_of(item.up_to(1))) == offered(key_of(item)) == offered("id") == []
