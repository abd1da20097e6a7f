"""Lets pytest-xdist's workers share one server, which their controller starts and stops."""

import fcntl
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.harness import Server, is_alive

_STARTED = pytest.StashKey[Server]()


class Joined(Server):
    """The controller's server, as a worker sees it."""

    def __init__(self, data, port, pid):
        super().__init__(Path(data))
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.process = psutil.Process(pid)

    def launch(self, **variables):
        pass

    def stop(self):
        pass

    def _died(self):
        assert is_alive(self.process), self.output.read_text()
        return False


def server_for(config, tmp_path_factory):
    shared = getattr(config, "workerinput", {}).get("server")
    return Joined(*shared) if shared else Server(tmp_path_factory.mktemp("data"))


@contextmanager
def _turn(folder, *, alone):
    with (folder / "using.lock").open("w") as using:
        # Passing a gate first keeps the others from going on ahead of one that waits.
        with (folder / "gate.lock").open("w") as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            fcntl.flock(using, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield


@pytest.fixture(autouse=True)
def _taking_turns(request):
    if "server" not in request.fixturenames:
        yield
        return
    folder = request.getfixturevalue("server").data.parent
    with _turn(folder, alone=bool(request.node.get_closest_marker("alone"))):
        yield


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    if "not server" in node.config.option.markexpr:
        return
    if _STARTED not in node.config.stash:
        node.config.stash[_STARTED] = Server(Path(tempfile.mkdtemp(prefix="teamlore-"), "data"))
        node.config.stash[_STARTED].launch()
    server = node.config.stash[_STARTED]
    node.workerinput["server"] = (str(server.data), server.port, server.process.pid)


def pytest_sessionfinish(session):
    if server := session.config.stash.get(_STARTED, None):
        server.stop()
        if not session.testsfailed:  # Or its logs are wanted.
            shutil.rmtree(server.data.parent)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"server", "new_server"} & set(item.fixturenames):
            item.add_marker("server")
    # The slowest go first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: item.path.parent.name not in ("deploy", "upgrade"))
