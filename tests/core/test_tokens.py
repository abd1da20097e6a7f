from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.text import count_tokens


def test_the_token_count_is_as_documented():
    assert count_tokens("Deployments take 1200 ms, 部署") == 2 + 1 + 2 + 1 + 1 + 2


@given(st.text(), st.text())
def test_tokens_add_up_across_a_space(first, second):
    assert count_tokens(f"{first} {second}") == count_tokens(first) + count_tokens(second)
