"""The real coding tools, each with a cleared environment, an empty HOME and only loopback."""

import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.agents.installing import installed_tools
from tests.agents.model import Model
from tests.agents.network import Network, Relay
from tests.agents.tools import TOOLS

_LAUNCHER = """#!{python}
import os, sys
sys.path[:0] = {folders}
os.environ["PYTHONPATH"] = os.pathsep.join({folders})
from teamlore.__main__ import main
sys.exit(main())
"""


@pytest.fixture(scope="session")
def modules():
    return installed_tools()


@pytest.fixture
def relay(server):
    return Relay(server.port)


@pytest.fixture
def launcher(tmp_path, pytestconfig, monkeypatch):
    """Makes `teamlore` this checkout's, though a tool passes no PYTHONPATH on."""
    folders = [str(pytestconfig.rootpath / name) for name in ("client", "core")]
    script = tmp_path / "bin/teamlore"
    script.parent.mkdir()
    script.write_text(_LAUNCHER.format(python=sys.executable, folders=folders))
    script.chmod(0o755)
    monkeypatch.setattr("tests.harness.COMMAND", str(script))
    return script


@pytest.fixture
def repo(shell, writer, launcher):
    """A developer who has logged in, in a repository of the writer's namespace."""
    node = str(Path(shutil.which("node")).parent)
    shell.environment = {
        "HOME": str(shell.home),
        "PATH": os.pathsep.join([str(launcher.parent), node, "/usr/bin", "/bin"]),
    }
    shell.git("init", "--quiet", "--initial-branch", "refunds")
    shell.run("login", writer.url, stdin=writer.token.encode())
    shell.run("init", writer.namespace)
    shell.commit("Start", {"pay.py": "def refund(): ...\n"})
    return shell


@pytest.fixture
def route():
    return "setup"


@pytest.fixture(params=TOOLS)
def agent(request, route, modules, repo, server, relay):
    """A tool that has been connected by `teamlore setup`, or by its plugin."""
    with closing(Network()) as network:
        network.serve(relay.handle, server.port)
        tool = TOOLS[request.param](modules, repo, network, Model())
        tool.set_up(route)
        yield tool
