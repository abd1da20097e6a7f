import signal
import socket
import subprocess
from contextlib import suppress

import pytest

from teamlore.instructions.sync import watch
from teamlore_core.errors import Conflict
from tests.client.agents.hook_harness import Relay
from tests.client.machine import contents, machine
from tests.harness import COMMAND, eventually

__all__ = ["machine"]


class Outage(Relay):
    """A wire that also drops its open connections when the server stops."""

    def __init__(self, server_url):
        self._clients = []
        super().__init__(server_url)

    def stop(self):
        self.mode = "stopped"
        for client in self._clients:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _relay(self, client):
        self._clients.append(client)
        super()._relay(client)


@pytest.fixture
def wire(machine, server):
    between = Outage(server.url)
    machine.shell.environment["TEAMLORE_URL"] = between.url
    yield between
    between.close()


@pytest.fixture
def watcher(machine, wire):
    machine.write("CLAUDE.local.md", "# Mine\n")
    with (machine.home / "log").open("w") as log:
        process = subprocess.Popen(
            [COMMAND, "sync", "--watch", "--tool", "claude-code"],
            env=machine.shell.environment,
            stdout=log,
            stderr=log,
        )
    yield process
    process.kill()
    process.wait()


def test_a_watch_follows_colleagues_and_my_folder_through_an_outage(machine, team, wire, watcher):
    colleague = team.member("writer")
    written, log = (machine.folder / "CLAUDE.local.md").read_text, (machine.home / "log").read_text
    colleague.save(team.namespace, "Prices are whole cents.")
    eventually(lambda: "whole cents" in written(), 30)

    wire.stop()
    eventually(lambda: "Waiting for the server" in log(), 30)
    machine.write(".teamlore/memory/shared/carts.md", "- Carts expire in a week.\n")
    assert "whole cents" in written()

    wire.mode = "open"
    eventually(lambda: "Carts expire" in written() and "is back" in log(), 30)
    assert "Carts expire in a week." in contents(colleague)
    watcher.terminate()
    assert watcher.wait(30) == 0
    assert log().count("Waiting for the server") == 1


def test_a_watch_syncs_once_for_each_change_and_outlasts_a_refusal(machine, writer, monkeypatch):
    steps = [
        lambda: None,
        lambda: machine.write(".teamlore/memory/shared/carts.md", "- Carts expire.\n"),
        lambda: machine.shell.git("switch", "--quiet", "--create", "refunds"),
        lambda: machine.write("CLAUDE.local.md", "What a sync writes is not watched.\n"),
        lambda: signal.raise_signal(signal.SIGTERM),
    ]
    syncs, counts = [], []

    def sleep(seconds):
        if seconds == watch._POLL_SECONDS:
            counts.append(len(syncs))
            steps.pop(0)()

    def sync_once():
        syncs.append(None)
        raise Conflict("The block was edited.")

    monkeypatch.setattr(watch, "_mark", lambda *_: "no news from the server")
    monkeypatch.setattr(watch.time, "sleep", sleep)
    watch.watch(writer, writer.namespace, sync_once, warn=lambda _: None)
    assert counts == [1, 1, 2, 3, 3]
