"""The GitHub Action, against the real server and a stand-in for GitHub's REST API."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest
import yaml

from teamlore.cli.check import action
from teamlore.cli.check.formats import marker
from tests.harness import record
from tests.stand_ins import stand_in

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "deploy/github-action/action.yml").read_text())
STEP = ACTION["runs"]["steps"][-1]


class GitHub(BaseHTTPRequestHandler):
    """The comments of pull request 7. Only the token `personal` belongs to a user."""

    def answer(self):
        url, comments = httpx.URL(self.path), self.server.comments
        token = self.headers["Authorization"].removeprefix("Bearer ")
        user = {"login": "dev" if token == "personal" else "github-actions[bot]"}
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        route = f"{self.command} {url.path.removeprefix('/repos/acme/shop/issues')}"
        if route == "GET /user" and token == "personal":
            return self.reply(200, user)
        if route == "GET /7/comments":
            size, page = min(int(url.params["per_page"]), 100), int(url.params["page"])
            link = f'<{url.copy_set_param("page", page + 1)}>; rel="next"'
            listed = comments[(page - 1) * size : page * size]
            return self.reply(200, listed, link if len(comments) > page * size else None)
        if route == "GET /user" or token == "read-only":
            return self.reply(403, {"message": "Resource not accessible by integration"})
        if route == "POST /7/comments":
            comments.append({"id": len(comments), "user": user, **body})
            return self.reply(201, comments[-1])
        comment = comments[int(route.removeprefix("PATCH /comments/"))]
        comment.update(body)
        return self.reply(200, comment)

    do_GET = do_POST = do_PATCH = answer  # noqa: N815

    def reply(self, status, content, link=None):
        self.send_response(status)
        if link:
            self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def runner(shell, team, github, monkeypatch):
    """Gives the environment of the action's step, in a checkout like that of actions/checkout."""
    reader = team.member("reader", bot=True)
    shell.git("init", "--initial-branch", "main")
    shell.commit("one", {"carts.py": "LIMIT = 1\n"})
    shell.git("switch", "--create", "idea")

    def prepare(event="pull_request", ref="refs/pull/7/merge", private=True, **inputs):
        base, head = shell.git("rev-parse", "main", "idea").split()
        message = f"Merge {head} into {base}"
        merge = shell.git("commit-tree", "idea^{tree}", "-p", base, "-p", head, "-m", message)
        shell.git("update-ref", "refs/pull/7/merge", merge)
        clone = shell.home / f"checkout{len(list(shell.home.iterdir()))}"
        shell.git("init", clone)
        shell.git("remote", "add", "origin", shell.folder.as_uri(), folder=clone)
        shell.git("fetch", "--depth=1", "origin", ref, folder=clone)
        shell.git("checkout", "FETCH_HEAD", folder=clone)
        pull_request = {"number": 7, "base": {"ref": "main"}, "head": {"sha": head}}
        repository = {"default_branch": "main", "private": private}
        payload = {"repository": repository, "pull_request": pull_request}
        payload["merge_group"] = {"base_sha": base, "head_sha": head}
        (shell.home / "event").write_text(json.dumps(payload))
        usual = {"url": reader.url, "token": reader.token, "namespace": team.namespace}
        given = usual | {"github_token": "workflow"} | inputs
        variables = {
            name: given.get(
                match[1].replace("-", "_"), ACTION["inputs"][match[1]].get("default", "")
            )
            for name, value in STEP["env"].items()
            if (match := re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value))
        } | {
            "HOME": shell.home,
            "PYTHON": sys.executable,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": shell.home / "event",
            "GITHUB_REF": ref,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
            "GITHUB_OUTPUT": shell.home / "output",
            "GITHUB_STEP_SUMMARY": shell.home / "summary",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.chdir(clone)

    return prepare


@pytest.fixture
def run(runner):
    return lambda *arguments, **inputs: runner(*arguments, **inputs) or action.run()


@pytest.fixture
def decision(writer, shell, runner):
    shell.commit("two", {"carts.py": "LIMIT = 2\n"})
    text = "We decided to keep carts in Postgres."
    rule = {"kind": "forbid_pattern", "value": "LIMIT = 2"}
    return writer.remember(text, tags=["decision"], files=["carts.py"], rules=[rule])


def test_one_comment_follows_the_pull_request(run, shell, github, decision):
    pasted = {"user": {"login": "visitor"}, "body": marker(decision.namespace)}
    others = [{"id": number, **pasted} for number in range(150)]
    github.comments += [dict(each) for each in others]
    assert run() == 0
    assert "Postgres" in github.comments[-1]["body"]
    assert run(fail_on="governed,dead_end") == 0

    assert run(links_only="true", fail_on="rule", sarif_file="out/lore.sarif") == 1
    for shown in (github.comments[-1]["body"], Path("out/lore.sarif").read_text()):
        assert decision.id in shown and "Postgres" not in shown
    assert (shell.home / "output").read_text().endswith("findings=1\nsarif-file=out/lore.sarif\n")

    shell.commit("three", {"carts.py": "LIMIT = 1\n", "other.py": "1"})
    assert run(fail_on="any") == 0
    assert "findings are gone" in github.comments[-1]["body"]
    assert github.comments[:-1] == others


@pytest.mark.parametrize("private", [False, None])
def test_only_a_private_repository_is_given_text_unasked(run, shell, github, decision, private):
    assert run(private=private, sarif_file="lore.sarif") == 0
    files = (shell.home / "summary", Path("lore.sarif"))
    for shown in (github.comments[0]["body"], *(file.read_text() for file in files)):
        assert decision.id in shown and "Postgres" not in shown
    run(private=private, links_only="false")
    assert "Postgres" in github.comments[0]["body"]


def test_a_pull_request_cannot_choose_its_namespace(run, shell, github, decision):
    shell.git("switch", "main")
    shell.commit("pin", {".teamlore.toml": f'namespace = "{decision.namespace}"'})
    shell.git("switch", "idea")
    shell.commit("dodge", {".teamlore.toml": 'namespace = "global"'})
    assert run(namespace="", fail_on="rule") == 1
    assert decision.id in github.comments[0]["body"]


def test_a_merge_queue_is_checked_without_a_comment(run, shell, github, decision):
    shell.commit("three", {"other.py": "1"})
    assert run("merge_group", "refs/heads/idea") == 0
    assert run("merge_group", "refs/heads/idea", fail_on="rule") == 1
    assert run("merge_group", "refs/heads/main") == 2
    assert decision.id in (shell.home / "summary").read_text() and github.comments == []


@pytest.mark.parametrize("step", ACTION["runs"]["steps"][1:])
@pytest.mark.parametrize("before", ["", "/own"])
def test_python_finds_its_library_on_a_self_hosted_runner(tmp_path, step, before):
    python = tmp_path / "bin/python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"')
    python.chmod(0o755)
    assert step["env"]["BASE_PYTHON"] == "${{ steps.python.outputs.python-path }}"
    paths = {"BASE_PYTHON": python, "PYTHON": python, "VENV": tmp_path, "SCRIPTS": "bin"}
    environment = paths | {"LD_LIBRARY_PATH": before, "PATH": os.environ["PATH"]}
    printed = subprocess.check_output(["bash", "-ec", step["run"]], env=environment, text=True)
    assert set(printed.split()) == {f"{tmp_path}/lib:{before}".rstrip(":")}


def test_a_personal_token_finds_its_own_comment(run, github, decision):
    assert run(github_token="personal") == run(github_token="personal") == 0
    assert len(github.comments) == 1


def test_the_step_as_written_says_nothing_on_an_unrelated_change(runner, shell, github):
    shell.commit("two", {"teamlore.py": "raise SystemExit(9)"})
    runner()
    done = subprocess.run(["bash", "-ec", STEP["run"]], env=os.environ, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"No findings in 1 changed file.\n")
    assert github.comments == []


def test_what_the_author_cannot_help_fails_no_pull_request(run, shell, github, decision, capsys):
    assert run(token="") == run(github_token="read-only") == run("pull_request_target") == 0
    assert "Postgres" in (shell.home / "summary").read_text()
    with stand_in(lambda *_: (503, {"detail": "Away."})) as (away, _):
        assert (run(url=away), run(url=away, fail_if_unreachable="true")) == (0, 5)
        assert run(url=away, fail_on="any") == 5
        assert run(url=away, fail_on="any", fail_if_unreachable="false") == 0
    assert github.comments == []
    assert re.search("(?s)no secrets.*pull-requests: write.*Away", capsys.readouterr().out)


def test_a_wrong_set_up_fails(run, github, decision):
    assert (run(links_only="yes"), run(ref="refs/heads/main"), run(token="wrong")) == (2, 2, 4)
    assert github.comments == []


def test_a_merge_imports_the_records_and_the_code(run, shell, writer):
    shell.commit("two", {"my adr/1.md": record("Mail", "We send mail."), "mail.py": "PORT = 25\n"})
    inputs = {"docs": "my adr\n", "write_token": writer.token}
    assert run("push", "refs/heads/idea", **inputs) == 0 and writer.by_ref() == {}
    shell.git("branch", "--force", "main")
    assert run("push", "refs/heads/main", **inputs) == 0
    imported = writer.by_ref()["1.md"]
    assert (imported.status, imported.files) == ("current", ["mail.py"])
    assert {file.ref for file in writer.code_files(writer.namespace).items} >= {"mail.py"}


def test_inputs_reach_the_program_through_the_environment_only():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    for name in ACTION["inputs"]:
        assert STEP["env"][f"INPUT_{name.upper().replace('-', '_')}"] == f"${{{{ inputs.{name} }}}}"


def test_the_client_is_installed_at_the_pinned_versions():
    (path,) = re.findall(r'--constraint "\$GITHUB_ACTION_PATH/(.+?)"', str(ACTION["runs"]))
    assert (ROOT / "deploy/github-action" / path).samefile(ROOT / "constraints.txt")


def test_the_documented_curl_recipe_works(shell, writer, decision):
    shell.act_as(writer)
    shell.git("update-ref", "refs/remotes/origin/main", "main")
    (recipe,) = re.findall(r"(?s)```bash\n(.*?)```", (ROOT / "docs/guides/check.md").read_text())
    done = subprocess.run(
        ["bash", "-c", recipe], cwd=shell.folder, env=shell.environment, capture_output=True
    )
    assert done.stdout.decode().startswith(f"rule\tcarts.py\t{decision.id}\t"), done.stderr
