"""The commands for accounts, namespaces and jobs, run in this process."""

import json

import pytest
from typer.testing import CliRunner

from teamlore.cli.main import build


@pytest.fixture
def run(team, tmp_path, monkeypatch):
    """Runs a command as the server's administrator, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(tmp_path))
    monkeypatch.setenv("TEAMLORE_URL", team.admin.url)
    monkeypatch.setenv("TEAMLORE_TOKEN", team.admin.token)
    monkeypatch.setenv("TEAMLORE_NAMESPACE", team.namespace)

    def command(*arguments):
        done = CliRunner().invoke(build(arguments), arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return command


def test_a_colleague_comes_and_goes(team, run):
    name = f"colleague-{team.space}"
    assert f"as writer of {team.namespace}" in run("user", "add", name)
    assert "is now reader" in run("namespace", "grant", name, "reader")
    assert name in run("namespace", "members") and name in run("user", "list")

    laptop = run("token", "create", name, "--label", "laptop", "--days", "2", "--json")
    assert laptop["id"] in run("token", "list")
    run("token", "revoke", laptop["id"])
    run("namespace", "revoke", name)
    assert run("user", "disable", name, "--json")["disabled"]
    assert laptop["id"] not in run("token", "list") and name not in run("namespace", "members")
    assert len(run("audit", "--limit", "2", "--json")["items"]) == 2


def test_a_namespace_is_made_opened_renamed_and_deleted(team, run):
    first, second = f"{team.namespace}/a", f"{team.namespace}/b"
    run("namespace", "create", first, "--default-role", "reader")
    assert run("namespace", "default-role", "none", "-n", first, "--json")["default_role"] is None
    run("namespace", "rename", first, second)
    assert second in run("namespace", "list")
    run("namespace", "delete", second, "--yes")
    assert second not in run("namespace", "list")


def test_a_save_has_a_job_and_an_edit_has_a_history(team, run):
    saved = run("save", "Carts live in Redis", "--title", "Carts", "--file", "shop/", "--json")
    team.admin.wait(saved["job_id"])
    assert saved["job_id"] in run("job", "list", "--state", "completed")
    assert "is completed" in run("job", "show", saved["job_id"])

    assert run("edit", saved["id"], "Carts live in Postgres", "--json")["files"] == ["shop/"]
    assert "before: Carts live in Redis" in run("history", saved["id"])
    assert saved["id"] in run("list", "--file", "shop/carts.py", "--status", "current")
    assert saved["id"] in run("recall", "Postgres", "--mode", "keyword", "--limit", "1")
