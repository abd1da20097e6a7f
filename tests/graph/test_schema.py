import re
from contextlib import closing, nullcontext

import pytest
from msgspec.structs import replace

from teamlore_core.errors import Misconfigured, Unavailable
from teamlore_core.settings import Settings
from teamlore_engine.backend import open_backend
from teamlore_engine.embedding.models import EmbeddingModels
from teamlore_graph.access import Access
from teamlore_graph.database import Database, View
from teamlore_graph.schema import MIGRATIONS, _require_recent_neo4j, migrate


def condition_of(graph):
    """Any transaction that writes to the store's own node or its schema would show here."""
    store = graph.value("MATCH (s:Store) RETURN properties(s)")
    del store["clock"]  # The workers' chores move it.
    return store, graph.column("SHOW INDEXES YIELD name RETURN name ORDER BY name")


@pytest.mark.alone
def test_an_older_release_refuses_a_newer_store_and_only_reads_it(
    backend, graph, tmp_path, monkeypatch
):
    ask, asked = View.rows, []

    def rows(view, query, **parameters):
        asked.append(query)
        return ask(view, query, **parameters)

    graph.run("MATCH (s:Store) SET s.schema_version = $version", version=len(MIGRATIONS) + 1)
    try:
        before = condition_of(graph)
        with monkeypatch.context() as spying:
            spying.setattr(View, "rows", rows)
            with pytest.raises(Misconfigured, match="Upgrade Teamlore; the store was not touched"):
                open_backend(replace(backend.settings, backup_dir=str(tmp_path)))
        assert condition_of(graph) == before
        assert not re.search("SET|CREATE|MERGE|DELETE|REMOVE|DROP", " ".join(asked))
        assert list(tmp_path.iterdir()) == []
    finally:
        graph.run("MATCH (s:Store) SET s.schema_version = $version", version=len(MIGRATIONS))


@pytest.mark.parametrize("fault", ["no folder", "a file in its place"])
@pytest.mark.alone
def test_a_migration_does_not_run_if_its_backup_cannot_be_taken(backend, graph, tmp_path, fault):
    (tmp_path / "taken").touch()
    folder = None if fault == "no folder" else str(tmp_path / "taken")
    runs, before = [], condition_of(graph)
    with pytest.raises(Misconfigured, match=r"not touched.*TEAMLORE_BACKUP_DIR"):
        migrate(backend.database, folder, (*MIGRATIONS, runs.append))
    assert (runs, condition_of(graph)) == ([], before)


def test_a_store_in_use_is_never_rolled_back(backend, tmp_path):
    (tmp_path / "roll-back.jsonl.gz").touch()
    with pytest.raises(Misconfigured, match="only into an empty store"):
        migrate(backend.database, str(tmp_path))


@pytest.mark.alone
def test_every_migration_bears_repeating(graph):
    count = "SHOW INDEXES YIELD name RETURN count(*)"
    before = graph.value(count)
    for migration in MIGRATIONS:
        migration(graph)
    assert graph.value(count) == before
    assert graph.value("MATCH (n:Namespace {name: 'global'}) RETURN count(*)") == 1


def test_another_model_is_refused_with_both_names_and_the_way_out(backend):
    other = replace(backend.settings, embedding_model="sentence-transformers/all-MiniLM-L6-v2")
    with pytest.raises(Misconfigured, match=r"granite.*all-MiniLM-L6-v2.*teamlore reindex"):
        EmbeddingModels(backend.database, other)


def test_a_bad_setting_is_named():
    with pytest.raises(Misconfigured, match="TEAMLORE_NEO4J_HEAP_MB"):
        Settings.from_environment({"TEAMLORE_NEO4J_HEAP_MB": "plenty"})


@pytest.mark.parametrize(
    ("version", "is_recent"),
    [("2026.07.0", True), ("2027.01-SNAPSHOT", True), ("5.27-aura", True), ("2026.06.1", False)],
)
def test_only_an_old_neo4j_is_refused(version, is_recent):
    with nullcontext() if is_recent else pytest.raises(Misconfigured, match="or later"):
        _require_recent_neo4j(View(lambda *_: [[version]], Access.nothing()))


def test_the_named_database_is_used_and_a_missing_one_is_named(backend):
    with (
        closing(Database(replace(backend.settings, neo4j_database="a1b2c3d4"))) as database,
        pytest.raises(Unavailable, match=r"a1b2c3d4.*TEAMLORE_NEO4J_DATABASE"),
    ):
        migrate(database, None)
    with pytest.raises(Misconfigured, match="needs TEAMLORE_NEO4J_URI"):
        Settings(neo4j_database="a1b2c3d4")
