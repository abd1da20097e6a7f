import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from teamlore_core.models.jobs import IngestRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.backend import open_backend
from teamlore_engine.ingest import intake
from tests.harness import Server, Shell, Team
from tests.sharing import server_for

# These suit a Neo4j that lives for minutes, and spends most of them loading and compiling itself.
os.environ.setdefault(
    "JAVA_TOOL_OPTIONS",
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=192m -XX:MetaspaceSize=384m "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "agents: runs real coding tools, in `make test-agents`")


def pytest_ignore_collect(collection_path, config):
    if collection_path == Path(__file__).with_name("agents") and config.option.markexpr != "agents":
        return True
    return None


@pytest.fixture(scope="session")
def server(pytestconfig, tmp_path_factory):
    """The real stack, started once."""
    running = server_for(pytestconfig, tmp_path_factory)
    try:
        running.start()
        yield running
    finally:
        running.stop()


@pytest.fixture(scope="module")
def new_server(tmp_path_factory):
    """Makes servers for tests that stop, break or empty one. The test starts them."""
    made = []

    def make():
        made.append(Server(tmp_path_factory.mktemp("server") / "data"))
        return made[-1]

    yield make
    for each in made:
        each.stop()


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
    yield backend.database.unscoped


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def held_back(backend, writer, monkeypatch):
    """Submits notes to a queue that no worker serves, so that the test decides when they run."""
    monkeypatch.setattr(intake, "INTERACTIVE", "unserved")
    monkeypatch.setattr(intake, "BULK", "unserved")
    caller = authenticate(backend, writer.token)

    def submit(*contents):
        items = [each if isinstance(each, dict) else {"content": each} for each in contents]
        request = IngestRequest(namespace=writer.namespace, kind="notes", items=items)
        return intake.submit(backend, caller, request).job_id

    return submit
