import pytest

from teamlore_engine.text.entities import find_facts


@pytest.mark.parametrize(
    ("sentence", "targets"),
    [
        ("Checkout uses Redis, because we want fast reads", ["Redis"]),
        ("Checkout uses Redis, not Memcached", ["Redis"]),
        ("Checkout uses Redis?", []),
        ("Checkout uses no Redis", []),
        ("Checkout uses Redis if the flag is on", []),
        ("We moved carts to Postgres, but reverted it", []),
    ],
)
def test_only_an_assertion_states_a_fact(sentence, targets):
    assert [fact.target.name for fact in find_facts(sentence)] == targets
