import os

import pytest

from teamlore import Client
from teamlore.cli.commands.doctor import diagnose
from teamlore.local.spool import Spool
from teamlore.sdk.calls import memories
from teamlore_core.locations import cleartext_warning
from teamlore_deploy.ports import free_ports


@pytest.fixture
def problems(shell, writer, monkeypatch):
    """Returns what is wrong for the writer, with some variables changed."""

    def find(namespace=None, **variables):
        shell.act_as(writer)
        monkeypatch.setattr(os, "environ", shell.environment | variables)
        checks = diagnose(shell.folder, namespace or writer.namespace)
        return {check.name: check.detail for check in checks if not check.ok}

    return find


def test_all_is_well_and_the_exit_code_says_so(shell, writer):
    shell.act_as(writer)
    assert f"{writer.namespace}, as writer" in shell.run("doctor").stdout
    shell.environment["TEAMLORE_TOKEN"] = "tlore_guess"
    assert shell.json("doctor", expect=1)["ok"] is False


def test_each_fault_comes_with_its_remedy(problems, team, writer):
    assert "teamlore login" in problems(TEAMLORE_TOKEN="")["Login"]
    no_authority = {"TEAMLORE_URL": "https://127.0.0.1", "SSL_CERT_FILE": "/no/such.pem"}
    assert "SSL_CERT_FILE cannot be used" in problems(**no_authority)["Login"]
    assert "teamlore recover" in problems(TEAMLORE_TOKEN="tlore_guess")["Token"]
    expiring = team.admin.issue_token(writer.name, days=1).token
    assert "teamlore token create" in problems(TEAMLORE_TOKEN=expiring)["Token"]
    assert "teamlore init" in problems("no/such/project")["Project"]
    assert "http://" in problems(TEAMLORE_URL=writer.url.replace("http", "https"))["Server"]
    assert "leads to Teamlore" in problems(TEAMLORE_URL=f"{writer.url}/wiki")["Server"]


def test_a_local_server_that_died_is_explained_from_its_folder(problems, tmp_path):
    url, data = f"http://127.0.0.1:{free_ports(1)[0]}", tmp_path / "data"
    (data / "logs").mkdir(parents=True)
    (data / "server.url").write_text(url)
    (data / "admin.token").write_text("tlore_guess")
    (data / "admin.token").chmod(0o644)
    (data / "logs/neo4j.log").write_text("Starting\njava.lang.OutOfMemoryError: Java heap space\n")
    (data / "logs/api.log").write_text("INFO uvicorn.error: Finished server process\n")
    local = {"TEAMLORE_URL": url, "TEAMLORE_DATA": str(data)}
    assert "Spool" not in problems(**local)
    Spool(url).add(memories.save("shop", "Builds use Node 22"))

    found = problems(**local)
    assert "teamlore serve" in found["Server"]
    assert found["Log"].endswith("Java heap space")
    assert "mode 600" in found["Secrets"]
    assert "Waiting to be sent: 1" in found["Spool"]


@pytest.mark.parametrize(
    ("host", "is_local"),
    [
        *((host, True) for host in ("127.0.0.1:7420", "127.0.1.1", "LocalHost", "[::1]:80/lore")),
        *((host, False) for host in ("0.0.0.0:7420", "[::]", "192.0.2.1", "localhost.example")),
    ],
)
def test_plain_http_is_warned_of_only_beyond_this_machine(host, is_local):
    assert (cleartext_warning(f"http://{host}") is None) == is_local
    assert cleartext_warning(f"https://{host}") is None


def test_login_warns_before_it_takes_the_token(shell):
    assert "in clear" in shell.run("login", "http://lore.invalid", expect=2).stderr


def test_warnings_are_shown_and_are_no_problems(shell, writer, monkeypatch):
    health = writer.health()
    assert "backup" not in str(health.warnings)  # That is for administrators.
    health.warnings = ["There is no backup."]
    monkeypatch.setattr(Client, "health", lambda _: health)
    shell.environment |= {"TEAMLORE_URL": "http://lore.invalid", "TEAMLORE_TOKEN": "tlore_guess"}
    monkeypatch.setattr(os, "environ", shell.environment)
    checks = diagnose(shell.folder, None)
    assert all(check.ok for check in checks)
    no_backup, in_clear = (check.detail for check in checks if check.warning)
    assert "no backup" in no_backup and "in clear" in in_clear


def test_a_state_folder_that_cannot_be_made_is_a_problem_and_no_crash(problems, shell):
    (shell.home / "file").touch()
    assert "TEAMLORE_STATE_DIR" in problems(TEAMLORE_STATE_DIR=str(shell.home / "file"))["Spool"]
