import pytest

from teamlore_engine.text.entities import find_entities, find_facts, find_files, find_symbols

TEXT = (
    "The billing service runs on Node.js, and calls `load_cart` and save() in ./shop/carts.py. "
    "Its tables are in `migrations/*.sql` and `db/`, as Acme asked on Monday."
)


def test_paths_folders_and_globs_are_files_but_a_technology_is_not():
    assert find_files(TEXT) == ["shop/carts.py", "db/", "migrations/*.sql"]


def test_identifiers_and_calls_are_symbols():
    assert find_symbols(TEXT) == ["load_cart", "save"]


def test_services_technologies_and_names_are_entities_but_days_are_not():
    names = {entity.name for entity in find_entities(TEXT, ["shop/carts.py"])}
    assert names >= {"shop/carts.py", "Node.js", "billing service", "Acme"}
    assert "Monday" not in names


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


def test_a_negation_in_the_reason_leaves_the_fact():
    (fact,) = find_facts("Checkout uses Redis so we don't lose carts.")

    assert (fact.subject.name, fact.name) == ("Checkout", "USES")
