import pytest
from hypothesis import HealthCheck, settings

from teamlore_graph.access import Access
from teamlore_workers.backend import open_backend
from tests.harness import Server, Shell, Team

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The real stack, started once."""
    running = Server(tmp_path_factory.mktemp("data"))
    try:
        running.start()
        yield running
    finally:
        running.stop()


@pytest.fixture
def team(server):
    """A namespace of the test's own, with a way to add members."""
    return Team(server)


@pytest.fixture
def writer(team):
    return team.member("writer")


@pytest.fixture(scope="session")
def backend(server):
    """The server's store and model, opened in this process."""
    opened = open_backend(server.settings())
    yield opened
    opened.database.close()


@pytest.fixture
def graph(backend):
    """Runs Cypher past all access rules, to see what is really stored."""
    with backend.database.view(Access.nothing()) as view:
        yield view


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)
