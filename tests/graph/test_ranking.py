import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_engine.recall.query import Query
from teamlore_engine.recall.ranking import in_precedence


def test_a_chain_comes_newest_first_where_its_best_match_stood():
    ahead_of = {"old": ["middle"], "middle": ["new"]}
    order = in_precedence(["first", "old", "other", "new"], ahead_of)
    assert order == ["first", "new", "middle", "old", "other"]


ids = st.sampled_from("abcde")


@given(st.permutations("abcde"), st.dictionaries(ids, st.lists(ids)))
def test_nothing_is_lost_or_repeated_even_in_a_cycle(order, ahead_of):
    assert sorted(in_precedence(order, ahead_of)) == sorted(order)


@pytest.mark.parametrize(
    ("query", "author", "is_bot", "matched", "is_named"),
    [
        ("admin panel", "admin", False, [], False),
        ("panel notes by admin", "admin", False, [], True),
        ("@Admin panel", "admin", False, [], True),
        ("mail to root@admin", "admin", False, [], False),
        ("what admin decided", "admin", False, [], True),
        ("max upload size", "max weber", False, [], False),
        ("Max Weber on uploads", "max weber", False, [], True),
        ("renovate schedule", "renovate", True, [], False),
        ("saved by renovate", "renovate", True, [], True),
        ("billing retries", "billing", False, ["Retries in billing are capped"], False),
        ("backup policy", "backup", False, ["Backup policy: nightly"], False),
        ("qa checklist", "qa", False, ["The QA list is in the wiki"], False),
        ("priya caching", "priya rao", False, ["Cache prices for a minute"], True),
        ("When did Priya leave?", "priya", False, ["Thanks, Priya! I leave at noon"], True),
    ],
)
def test_a_name_that_may_be_a_mere_word_needs_a_cue(query, author, is_bot, matched, is_named):
    question = Query(query)
    assert question.mentions(author)
    assert question.names(author, is_bot=is_bot, matched=matched) == is_named
