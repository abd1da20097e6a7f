"""Once the models are there, the server needs no network, and does not try for one."""

import sys

import pytest

from tests.deploy.sealed import Attempts, run_sealed, why_not_allowed
from tests.harness import eventually

# The name and the address are reserved for examples, and the namespace has no way out.
CALLS_HOME = """
import contextlib, socket
for host in ("telemetry.invalid", "192.0.2.1"):
    with contextlib.suppress(OSError):
        socket.create_connection((host, 443))
"""


@pytest.fixture(autouse=True)
def namespaces_are_allowed():
    if reason := why_not_allowed():
        pytest.skip(f"No network namespace can be made here: {reason}")


def test_a_program_that_quietly_calls_home_is_noticed(tmp_path):
    attempts = run_sealed([sys.executable, "-c", CALLS_HOME], tmp_path)
    assert "telemetry.invalid" in attempts.names_looked_up
    assert attempts.packets_without_route > 0


@pytest.mark.slow
def test_a_whole_day_passes_on_loopback_without_one_attempt_to_leave(server, tmp_path):
    eventually(lambda: not server.is_fetching_models(), 600)  # It fills the cache that both use.
    attempts = run_sealed([sys.executable, "-m", "tests.deploy.first_day", tmp_path], tmp_path)
    assert attempts == Attempts(names_looked_up=[], packets_without_route=0)
