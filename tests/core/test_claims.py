import pytest

from teamlore_core.claims import claim_of, is_hedged, is_negated, is_tentative


@pytest.mark.parametrize(
    ("clause", "negated"),
    [
        ("We don’t use Redis", True),
        ("Redis is NO LONGER used", True),
        ("Neither Redis nor Memcached will do", True),
        ("There is no cache", True),
        ("We use Redis, not Memcached", False),
        ("We use Redis without persistence", False),
        ("Notes go to a node", False),
    ],
)
def test_a_denial_is_told_from_a_contrast(clause, negated):
    assert is_negated(clause) == negated


@pytest.mark.parametrize(
    "sentence",
    [
        "Should we use SQS, since it is managed?",
        "Maybe SQS will do.",
        "We could use SQS.",
        "We haven’t decided on SQS.",
    ],
)
def test_a_question_or_a_doubt_is_hedged(sentence):
    assert is_hedged(sentence) and is_tentative(sentence)


@pytest.mark.parametrize("sentence", ["We plan to use SQS.", "If it is cheap, we use SQS."])
def test_a_plan_is_tentative_though_its_writer_is_sure(sentence):
    assert is_tentative(sentence) and not is_hedged(sentence)


@pytest.mark.parametrize(
    "sentence", ["We chose SQS because Kafka might lag.", "The list is at /carts?page=2."]
)
def test_an_unsure_reason_or_a_query_string_leaves_a_claim_firm(sentence):
    assert not is_tentative(sentence)


def test_doubt_in_a_reason_hedges_the_sentence_but_not_its_claim():
    sentence = "It fails because the cache is probably stale."
    assert is_hedged(sentence) and claim_of(sentence) == "It fails"
