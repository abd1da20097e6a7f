import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.errors import Misconfigured
from teamlore_core.times import DAY
from teamlore_engine.recall import ranking
from teamlore_engine.recall.query import Query
from teamlore_engine.recall.ranking import Candidate, Matches, RankingContext, in_precedence
from teamlore_engine.recall.weights import Weights
from teamlore_graph.store.search import ChunkMatch, Link, MemoryNode
from teamlore_graph.vectors import Calibration

NOW = 900 * DAY
CALIBRATION = Calibration(unrelated=0.7, answering=0.9, between_passages=0.7)


def fused(query="carts", by_vector=(), by_words=(), weights=""):
    """Each match is a memory's id, a chunk's position, a score and perhaps the chunk's text."""
    lists = ([ChunkMatch(*each) for each in found] for found in (by_vector, by_words))
    return ranking.fuse(Query(query), Matches(*lists, 40, CALIBRATION), Weights.parse(weights))


def node(name, **fields):
    return MemoryNode(name, "team", "current", None, 0, 1.0, "dev", name)._replace(**fields)


def ranked(strengths, *described, weights="", **context):
    """Rank memories that matched so strongly. Those that are not `described` are ordinary."""
    nodes = {name: node(name) for name in strengths} | {each.id: each for each in described}
    matched = [Candidate(name, strength=s, why=["matched"]) for name, s in strengths.items()]
    found = ranking.rank(matched, nodes, Weights.parse(weights), RankingContext(NOW, **context))
    return ranking.order_conflicts(found, nodes, NOW)


def names(candidates):
    return [each.memory_id for each in candidates]


def test_a_preset_can_be_adjusted():
    weights = Weights.parse("70-20-10, exact=0")
    assert (weights.vector, weights.keyword, weights.recency, weights.exact) == (0.7, 0.2, 0.1, 0)


@pytest.mark.parametrize("text", ["fastest", "vector=-1", "colour=1"])
def test_a_bad_ranking_is_named(text):
    with pytest.raises(Misconfigured, match="TEAMLORE_RANKING"):
        Weights.parse(text)


def test_an_unknown_signal_is_answered_with_the_known_ones():
    with pytest.raises(Misconfigured, match=r"named facts\. Use vector, keyword, exact"):
        Weights.parse("facts=0.2")


def test_a_memory_that_both_indexes_found_beats_the_leader_of_either():
    found = fused(
        by_vector=[("near", 0, 0.9), ("both", 0, 0.85)],
        by_words=[("wordy", 0, 10), ("both", 0, 8)],
    )
    assert names(found) == ["both", "near", "wordy"]
    assert found[0].why == ["among the closest in meaning", "shares words with the query"]


def test_only_the_whole_query_is_an_exact_match():
    matches = [("longer", 0, 10, "ERR_4012 is a decline"), ("exact", 0, 2, "See err_401.")]
    assert names(fused("ERR_401", by_words=matches)) == ["exact", "longer"]
    assert names(fused("ERR_401", by_words=matches, weights="exact=0")) == ["longer", "exact"]


def test_a_document_is_shown_by_its_best_passage_and_helped_by_its_second():
    matches = [("note", 0, 10), ("document", 3, 9), ("document", 1, 8)]
    assert [each.chunk for each in fused(by_words=matches)] == [("document", 3), ("note", 0)]
    assert names(fused(by_words=matches, weights="passages=0")) == ["note", "document"]


def test_the_turn_after_a_match_gains_more_than_the_one_before():
    turns = node("asked", turns=[(-1, "before"), (1, "after")]), node("before"), node("after")
    assert names(ranked({"asked": 1}, *turns)) == ["asked", "after", "before"]
    assert names(ranked({"asked": 1}, *turns, weights="thread=0")) == ["asked"]


def test_a_memory_gains_only_from_its_strongest_link():
    citing = [node(name, links=[Link("DEPENDS_ON", "base", 1.0, False)]) for name in "ab"]
    *_, base = ranked({"a": 1, "b": 0.9}, *citing, node("base"))
    assert (base.strength, base.why) == (0.15, ["linked by DEPENDS_ON to “a”"])


def test_a_successor_takes_the_place_of_what_it_replaced_unless_the_past_is_asked_for():
    chain = node("old", status="superseded", successor_id="new"), node("new")
    new, other = ranked({"old": 1, "other": 0.9}, *chain)
    assert (new.memory_id, new.replaces, other.memory_id) == ("new", [("old", 0)], "other")
    assert names(ranked({"old": 1, "other": 0.9}, *chain, wants_current=False)) == ["old", "other"]


@pytest.mark.parametrize(
    "fields",
    [
        {"space": "global"},
        {"confidence": 0.6},
        {"status": "proposed"},
        {"status": "rejected"},
        {"status": "superseded"},
        {"is_stale": True},
        {"valid_from": NOW + DAY},
    ],
)
def test_a_less_trusted_memory_falls_behind_a_slightly_weaker_match(fields):
    found = ranked({"a": 1, "b": 0.99}, node("a", **fields), global_spaces={"global"})
    assert names(found) == ["b", "a"]


def test_an_author_whom_the_query_names_comes_first():
    found = ranked({"a": 1, "b": 0.7}, node("b", author_key="priya"), named_authors={"priya"})
    assert names(found) == ["b", "a"]


@pytest.mark.parametrize(("weights", "first"), [("default", "old"), ("70-20-10", "new")])
def test_recency_counts_as_much_as_it_is_told_to(weights, first):
    found = ranked({"old": 0.55, "new": 0.5}, node("new", valid_from=NOW), weights=weights)
    assert found[0].memory_id == first


@pytest.mark.parametrize(("strength", "first"), [(0.6, "new"), (0.1, "old")])
def test_a_partial_successor_goes_ahead_if_it_matched_well_enough(strength, first):
    old = node("old", links=[Link("SUPERSEDES", "new", 1.0, True)])
    assert ranked({"old": 1, "new": strength}, old)[0].memory_id == first


@pytest.mark.parametrize(("since", "first"), [(NOW - DAY, "new"), (NOW + DAY, "old")])
@pytest.mark.parametrize("strengths", [{"old": 1, "new": 0.1}, {"old": 0.1, "new": 1}])
def test_the_newer_of_two_that_clash_is_first_once_in_effect(since, first, strengths):
    old = node("old", links=[Link("CONTRADICTS", "new", 1.0, True)])
    assert ranked(strengths, old, node("new", valid_from=since))[0].memory_id == first


def test_the_reranker_reorders_all_but_an_exact_match():
    found = [Candidate(name, strength=1, is_exact=name == "a") for name in "abc"]
    assert names(ranking.rerank(found, {"a": -9, "b": 0, "c": 5})) == ["a", "c", "b"]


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
    parsed = Query(query)
    assert parsed.mentions(author)
    assert parsed.names(author, is_bot=is_bot, matched=matched) == is_named


@pytest.mark.parametrize(
    ("query", "text", "is_quoted"),
    [
        ("ERR_4", "Not ERR_42, but err_4.", True),
        ("ERR_4", "Only ERR_42 and MY_ERR_4", False),
        ("v1.2", "We run v1.2.3", False),
        ("(draft)", "plan(draft)s", True),
        ("缓存", "我们用缓存存储", True),
    ],
)
def test_a_query_is_quoted_only_as_whole_words(query, text, is_quoted):
    assert Query(query).is_quoted_in(text) == is_quoted
