from teamlore_engine.text.entities import find_entities, find_files, find_symbols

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
