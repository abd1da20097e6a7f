"""Starting. What needs a running server to stop or kill is in test_faults.py."""

import signal
import stat
import sys

import psutil

from teamlore_deploy.data_folder import DataFolder
from teamlore_deploy.supervisor import Child, Supervisor
from tests.harness import eventually, is_alive


def test_secrets_are_private_and_every_port_is_on_loopback(server):
    for name in ("admin.token", "neo4j.password", "redis.password"):
        assert stat.S_IMODE((server.data / name).stat().st_mode) == 0o600
    sockets = [each for child in server.children().values() for each in child.net_connections()]
    addresses = {end.ip for each in sockets for end in (each.laddr, each.raddr) if end}
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


def test_a_taken_port_or_a_folder_in_use_gets_one_line(server, shell):
    (line,) = shell.run(
        "serve", "--data", "data", "--port", str(server.port), expect=1
    ).stderr.splitlines()
    assert f"port {server.port}" in line
    (line,) = shell.run("serve", "--data", server.data, expect=1).stderr.splitlines()
    assert "Another server is using" in line
    assert server.is_ready()


def test_listening_beyond_loopback_is_warned_of_before_anything_starts(server, shell):
    # The folder is in use, so no port is opened.
    said = shell.run("serve", "--data", server.data, "--host", "0.0.0.0", expect=1).stderr
    assert "in clear" in said


def test_a_child_that_says_it_is_broken_is_started_again(tmp_path):
    command = [sys.executable, "-uc", "import time; print('broken'); time.sleep(60)"]
    folder, reports = DataFolder(tmp_path), []
    with folder.claimed():
        supervisor = Supervisor(folder, reports.append)
        supervisor.start(Child("store", command, is_broken=lambda output: b"broken" in output))
        try:
            supervisor.watch_until(lambda: bool(reports), starting=False)
        finally:
            supervisor.stop()
    assert "ended with status -9; starting it again" in reports[0]


def test_ctrl_c_while_starting_leaves_no_child(new_server):
    starting = new_server()
    starting.launch()
    eventually(lambda: "Waiting for Neo4j" in starting.output.read_text(), 600)
    children = psutil.Process(starting.process.pid).children(recursive=True)
    starting.process.send_signal(signal.SIGINT)
    assert starting.process.wait(120) == 0
    assert children and not any(map(is_alive, children))
