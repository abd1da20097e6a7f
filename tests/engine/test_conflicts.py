import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.errors import Misconfigured
from teamlore_core.settings import Settings
from teamlore_engine.inference.loader import load_model
from teamlore_engine.text import conflicts
from teamlore_engine.text.conflicts import Pair


@pytest.fixture(scope="module")
def nli():
    return load_model("PairEncoder", Settings().conflict_model, Settings())


def is_flagged(nli, earlier, later):
    pair = Pair.of(earlier, later)
    return bool(conflicts.shortlist([pair]) and conflicts.conflict_probabilities(nli, [pair])[0])


@pytest.mark.server
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Carts live in Redis.", "We moved carts from Redis to Postgres."),
        ("Sessions live in Redis", "We moved sessions from Redis to Postgres"),
        ("The grace period is 3 days.", "The grace period is 14 days."),
        ("The grace period is 14 days.", "The grace period is now 3 days."),
        ("Night releases are allowed", "Night releases are not allowed"),
        ("Receipts are rendered with LaTeX.", "Ripped out LaTeX, receipts are rendered by Typst."),
    ],
)
def test_a_change_is_flagged(nli, earlier, later):
    assert is_flagged(nli, earlier, later)


@pytest.mark.server
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("The timeout for the search API is 5 s.", "The timeout for the export API is 90 s."),
        ("The search timeout is 5 seconds.", "The export timeout is 90 seconds."),
        ("The replica count of shard 1 is 3.", "The replica count of shard 2 is now 3."),
        ("Carts live in Redis.", "Should we move carts from Redis to Postgres?"),
        ("Checkout uses Redis for carts", "Checkout also uses Redis for coupons now"),
    ],
)
def test_a_sibling_a_question_and_an_addition_are_not(nli, earlier, later):
    assert not is_flagged(nli, earlier, later)


def test_a_long_note_is_compared_by_the_sentence_that_bears_on_the_other():
    filler = "Restart the workers one at a time, and watch the error rate in between. " * 4
    long = f"{filler}The grace period is 3 days. {filler}"
    assert Pair.of(long, "The grace period is 14 days.").earlier == "The grace period is 3 days."


@pytest.mark.parametrize("width", [3, 768])
def test_a_model_that_the_weights_do_not_fit_is_refused(width):
    class Other:
        def run(self, inputs):
            return np.random.default_rng(0).normal(size=(len(inputs), width))

    with pytest.raises(Misconfigured, match="TEAMLORE_CONFLICT_MODEL must name"):
        conflicts.conflict_probabilities(Other(), [Pair.of("a", "b")])


@given(st.text(max_size=400), st.text(max_size=400))
def test_any_two_texts_can_be_lined_up(earlier, later):
    assert np.isfinite(list(Pair.of(earlier, later).features.values())).all()
