import pytest
from msgspec.structs import replace

from teamlore_core.errors import Misconfigured
from teamlore_graph.embedding.binding import Models
from teamlore_graph.schema import MIGRATIONS, migrate
from teamlore_graph.settings import Settings


def test_a_migration_runs_once_and_an_older_release_then_refuses_the_store(backend, graph):
    runs = []
    later_release = (*MIGRATIONS, runs.append)
    try:
        migrate(backend.database, later_release)
        migrate(backend.database, later_release)
        assert len(runs) == 1
        with pytest.raises(Misconfigured, match="Upgrade Teamlore"):
            migrate(backend.database)
    finally:
        graph.run("MATCH (s:Store) SET s.schema_version = $version", version=len(MIGRATIONS))


def test_every_migration_bears_repeating(graph):
    count = "SHOW INDEXES YIELD name RETURN count(*)"
    before = graph.value(count)
    for migration in MIGRATIONS:
        migration(graph)
    assert graph.value(count) == before
    assert graph.value("MATCH (n:Namespace {name: 'global'}) RETURN count(*)") == 1


def test_another_model_is_refused_with_both_names_and_the_way_out(backend):
    other = replace(backend.settings, embedding_model="sentence-transformers/all-MiniLM-L6-v2")
    with pytest.raises(Misconfigured, match=r"e5-small-v2.*all-MiniLM-L6-v2.*teamlore reindex"):
        Models(backend.database, other)


def test_a_bad_setting_is_named():
    with pytest.raises(Misconfigured, match="TEAMLORE_NEO4J_HEAP_MB"):
        Settings.from_environment({"TEAMLORE_NEO4J_HEAP_MB": "plenty"})
