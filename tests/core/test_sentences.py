from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.text import clip, split_sentences


def test_sentences_do_not_end_at_abbreviations_or_versions():
    assert split_sentences("Use a queue, e.g. Kafka 3.1. It scales.\n\nNext") == [
        "Use a queue, e.g. Kafka 3.1.",
        "It scales.",
        "Next",
    ]


@given(st.text(), st.integers(2, 50))
def test_clipped_text_fits(text, chars):
    assert len(clip(text, chars)) <= chars
