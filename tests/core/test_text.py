from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.text import clip, count_tokens, split_sentences


def test_sentences_do_not_end_at_abbreviations_or_versions():
    assert split_sentences("Use a queue, e.g. Kafka 3.1. It scales.\n\nNext") == [
        "Use a queue, e.g. Kafka 3.1.",
        "It scales.",
        "Next",
    ]


@given(st.text(), st.integers(2, 50))
def test_clipped_text_fits(text, chars):
    assert len(clip(text, chars)) <= chars


def test_the_token_count_is_as_documented():
    assert count_tokens("Deployments take 1200 ms, 部署") == 2 + 1 + 2 + 1 + 1 + 2


@given(st.text(), st.text())
def test_tokens_add_up_across_a_space(first, second):
    assert count_tokens(f"{first} {second}") == count_tokens(first) + count_tokens(second)
