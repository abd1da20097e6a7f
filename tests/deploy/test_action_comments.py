"""`/teamlore remember` in the GitHub Action."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from teamlore.cli.check import action
from tests.github import TOKEN, github_stand_in
from tests.stand_ins import stand_in

FOLDER = Path(__file__).parents[2] / "deploy/github-action"
STEP = yaml.safe_load((FOLDER / "action.yml").read_text())["runs"]["steps"][-1]
COMMAND = "/teamlore remember Prices are whole cents."


@pytest.fixture
def github():
    with github_stand_in() as repository:
        repository.pull(7)
        yield repository


@pytest.fixture
def runner(shell, github, monkeypatch):
    """Gives the environment of the action's step for a comment."""

    def prepare(comment, event="pull_request_review_comment", happened="created", **inputs):
        payload = {"action": happened, "comment": comment, "repository": {"default_branch": "main"}}
        (shell.home / "event").write_text(json.dumps(payload))
        given = {"namespace": "shop", "write_token": "writer", "github_token": TOKEN} | inputs
        variables = {f"INPUT_{name.upper()}": value for name, value in given.items()} | {
            "HOME": shell.home,
            "PYTHON": sys.executable,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": shell.home / "event",
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_API_URL": github.url,
            "GITHUB_STEP_SUMMARY": shell.home / "summary",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))

    monkeypatch.chdir(shell.folder)
    return prepare


@pytest.fixture
def run(runner):
    return lambda *arguments, **inputs: runner(*arguments, **inputs) or action.run()


@pytest.fixture
def saves(monkeypatch):
    """The saves that reach a server which is away."""
    with stand_in(lambda *_: (503, {"detail": "Away."})) as (url, seen):
        monkeypatch.setenv("INPUT_URL", url)
        yield seen


def test_only_a_maintainers_new_command_is_saved(run, github, saves):
    github.permissions["release-bot"] = "write"
    for author in ("member-who-only-reads", "release-bot", "Copilot", None):
        assert run(github.comment(7, COMMAND, by=author)) == 0
    for body in (f"> {COMMAND}", f"Try {COMMAND}", "/teamlore remembers nothing", None):
        assert run(github.comment(7, body)) == 0
    command = github.comment(7, COMMAND)
    assert run(command, happened="edited") == run(command, write_token="") == 0
    assert run(github.comment(7, "/teamlore remember \r\n")) == 2
    github.permissions = None
    assert run(command) == 4
    assert saves == []


def test_the_text_stays_text_and_a_lost_note_fails_the_step(runner, shell, github, saves):
    text = 'Quote "$(touch ran)", `touch ran` and ${{ github.token }}.\n::error::Not a command.'
    runner(github.comment(7, f"/teamlore remember {text}"))
    done = subprocess.run(["bash", "-ec", STEP["run"]], env=os.environ, capture_output=True)
    assert done.returncode == 5 and b"Not a command" not in done.stdout
    assert saves[0]["content"] == text and not (shell.folder / "ran").exists()


def test_a_pull_request_cannot_choose_the_notes_namespace(run, shell, github, saves, monkeypatch):
    shell.git("init", "--initial-branch", "main")
    shell.commit("pin", {".teamlore.toml": 'namespace = "ours"'})
    shell.git("switch", "--create", "idea")
    shell.commit("dodge", {".teamlore.toml": 'namespace = "global"'})
    shell.git("clone", "--depth=1", shell.folder.as_uri(), shell.home / "checkout")
    monkeypatch.chdir(shell.home / "checkout")
    run(github.comment(7, COMMAND), namespace="")
    assert saves[0]["namespace"] == "ours"


def test_the_example_gives_a_comment_to_no_step():
    jobs = yaml.safe_load((FOLDER / "example-workflow.yml").read_text())["jobs"]
    assert "comment" not in str([job["steps"] for job in jobs.values()])


def test_a_maintainer_saves_a_note_once_where_they_wrote_it(run, github, writer):
    server = {"url": writer.url, "write_token": writer.token, "namespace": writer.namespace}
    review = github.comment(7, COMMAND)
    general = github.comment(7, "/teamlore remember\r\nReleases go out on Tuesdays.")
    del general["path"]
    assert run(review, **server) == run(review, **server) == 0
    assert run(general, "issue_comment", **server) == 0
    assert sorted((each.content, each.files) for each in writer.listed()) == [
        ("Prices are whole cents.", ["shop/carts.py"]),
        ("Releases go out on Tuesdays.", []),
    ]

    writer.forget(writer.by_ref()[review["html_url"]].id)
    assert run(review, **server) == 0
    assert list(writer.by_ref()) == [general["html_url"]]
