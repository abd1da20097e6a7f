import pytest

from teamlore_core.errors import Misconfigured
from teamlore_core.times import DAY
from teamlore_core.weights import Weights
from teamlore_engine.recall.ranking import Candidate, Situation, rank
from teamlore_graph.store.search import MemoryNode


def test_a_preset_can_be_adjusted():
    weights = Weights.parse("70-20-10, exact=0")
    assert (weights.vector, weights.keyword, weights.recency, weights.exact) == (0.7, 0.2, 0.1, 0)


@pytest.mark.parametrize("text", ["fastest", "vector=-1", "colour=1"])
def test_a_bad_ranking_is_named(text):
    with pytest.raises(Misconfigured, match="TEAMLORE_RANKING"):
        Weights.parse(text)


@pytest.mark.parametrize(("ranking", "first"), [("default", "old"), ("70-20-10", "new")])
def test_recency_counts_as_much_as_it_is_told_to(ranking, first):
    fused = [
        Candidate("old", strength=0.55, why=["close"]),
        Candidate("new", strength=0.5, why=["close"]),
    ]
    nodes = {
        n: MemoryNode(n, "s", "current", None, at, 1.0, "dev", n)
        for n, at in (("old", 0), ("new", 900 * DAY))
    }
    ranked = rank(fused, nodes, Weights.parse(ranking), Situation(900 * DAY, (), True))
    assert ranked[0].memory_id == first
