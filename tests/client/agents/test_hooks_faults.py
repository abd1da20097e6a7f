"""No fault of a hook, its input or the server may get in the agent's way."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from teamlore.agents.hooks.events import HOOKS
from tests.client.agents.hook_harness import Agent, Relay, no_background, relay, repo, self_signed
from tests.harness import COMMAND

__all__ = ["no_background", "relay", "repo"]

QUESTION = "Where do refunds go?"


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], b""),
        (["emacs", "--frobnicate"], b"{}"),
        (["claude-code", "NoSuchEvent"], b"{}"),
        (["claude-code", "UserPromptSubmit"], b"\xff\x00 not JSON}"),
        (["claude-code", "UserPromptSubmit"], b"[" * 100_000 + b"}"),
        (["claude-code", "UserPromptSubmit"], b'{"sessionId": "1", "hookEventName": "Stop"}'),
        (["codex", "SessionStart", "--stale-flag"], b'{"session_id": "1", "cwd": "a\\u0000"}'),
        (["gemini", "BeforeAgent"], b'{"session_id": 1, "cwd": [], "prompt": {}}'),
    ],
    ids=range(8),
)
def test_bad_arguments_and_payloads_end_in_silence(shell, arguments, stdin):
    done = shell.run("hook", *arguments, stdin=stdin)
    assert done.stdout + done.stderr == ""


def test_a_state_folder_that_cannot_be_made_stops_nothing(shell):
    (shell.home / "file").touch()
    shell.environment["TEAMLORE_STATE_DIR"] = str(shell.home / "file" / "state")
    assert Agent(shell, "cursor").fire("beforeSubmitPrompt", prompt=QUESTION) == {"continue": True}


@pytest.mark.parametrize("is_whole", [True, False])
def test_standard_input_may_stay_open(repo, writer, is_whole):
    writer.remember("Refunds go through the ledger.")
    payload = Agent(repo).payload("UserPromptSubmit", prompt=QUESTION)
    if not is_whole:
        del repo.environment["TEAMLORE_HOOK_SECONDS"]
    command = [COMMAND, "hook", "claude-code", "UserPromptSubmit"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=repo.environment, bufsize=0, **pipes) as hook:
        hook.stdin.write(payload if is_whole else payload[:-9])
        assert hook.wait(60) == 0
        assert (b"ledger" in hook.stdout.read()) == is_whole


@pytest.mark.parametrize("mode", ["stopped", "hanging", "refusing"])
def test_every_hook_lets_the_agent_go_on_and_status_names_the_cause(
    repo, relay, no_background, mode
):
    relay.mode = mode
    if mode == "hanging":
        del repo.environment["TEAMLORE_HOOK_SECONDS"]
    if mode == "refusing":
        repo.environment["TEAMLORE_TOKEN"] = "tlore_revoked"

    def run_session(tool):
        agent = Agent(repo, tool)
        return [agent.fire(each.event, prompt=QUESTION) for each in HOOKS[tool]]

    with ThreadPoolExecutor() as pool:
        outputs = [output for session in pool.map(run_session, HOOKS) for output in session]
    spoken = [output for output in outputs if output not in ({}, {"continue": True})]
    assert len(spoken) == (len(HOOKS) if mode == "refusing" else 0)
    assert all("refused your token" in str(output) for output in spoken)

    if mode == "hanging":
        relay.mode = "stopped"  # Spares the test the wait that `status` would make.
    status = repo.json("status", expect=1)
    assert status["breaker_open"] == (mode != "refusing")
    assert ("token" if mode == "refusing" else "Cannot reach") in status["problems"][0]


def test_a_reply_that_never_ends_is_given_up_on(repo, relay):
    relay.mode = "dripping"
    del repo.environment["TEAMLORE_HOOK_SECONDS"]
    assert Agent(repo).fire("UserPromptSubmit", prompt=QUESTION) == {}
    relay.mode = "open"
    assert "took too long" in repo.json("status")["last_error"]["error"]


def test_a_timeout_that_is_no_number_is_named_by_status(repo):
    repo.environment["TEAMLORE_HOOK_SECONDS"] = "long"
    assert Agent(repo).fire("UserPromptSubmit", prompt=QUESTION) == {}
    assert "TEAMLORE_HOOK_SECONDS" in repo.json("status")["last_error"]["error"]


def test_https_is_verified(repo, server, writer):
    writer.remember("Refunds go through the ledger.")
    pem = repo.home / "server.pem"
    with closing(Relay(server.url, tls=self_signed(pem))) as relay:
        repo.environment["TEAMLORE_URL"] = relay.url
        assert Agent(repo).fire("UserPromptSubmit", prompt=QUESTION) == {}
        assert relay.sent == b""
        repo.environment["SSL_CERT_FILE"] = str(pem)
        for _ in range(2):
            assert "ledger" in Agent(repo).told("UserPromptSubmit", prompt=QUESTION)
        relay.tls = self_signed(pem)
        assert "ledger" in Agent(repo).told("UserPromptSubmit", prompt=QUESTION), "a new authority"


def test_the_user_hears_of_a_bad_token_once_a_session(repo, team, writer):
    repo.environment["TEAMLORE_TOKEN"] = team.admin.issue_token(writer.name, days=3).token
    agent = Agent(repo)
    assert "token expires on" in agent.fire("UserPromptSubmit", prompt=QUESTION)["systemMessage"]
    assert agent.fire("UserPromptSubmit", prompt="Who owns the ledger?") == {}

    repo.environment["TEAMLORE_TOKEN"] = "tlore_revoked"
    assert "refused your token" in agent.fire("UserPromptSubmit", prompt=QUESTION)["systemMessage"]
    assert agent.fire("UserPromptSubmit", prompt="Who owns the ledger?") == {}


def test_a_proxy_is_used_unless_the_host_is_local_or_exempt(repo, relay, server, writer):
    writer.remember("Refunds go through the ledger.")
    repo.environment = {k: v for k, v in repo.environment.items() if "_proxy" not in k.lower()}
    repo.environment |= {"TEAMLORE_URL": server.url, "http_proxy": relay.url}
    assert "ledger" in Agent(repo).told("UserPromptSubmit", prompt=QUESTION)
    repo.run("health")
    seemingly_far = server.url.replace("127.0.0.1", "127.1")
    repo.environment |= {"TEAMLORE_URL": seemingly_far, "no_proxy": "127.1"}
    assert "ledger" in Agent(repo).told("UserPromptSubmit", prompt=QUESTION)
    assert relay.sent == b""

    del repo.environment["no_proxy"]
    Agent(repo).fire("UserPromptSubmit", prompt=QUESTION)
    assert relay.sent.startswith(f"POST {seemingly_far}/v1/context".encode())


def test_the_warm_path_imports_nothing_heavy(repo, writer):
    del repo.environment["TEAMLORE_TOKEN"], repo.environment["TEAMLORE_URL"]
    repo.run("login", writer.url, "--token", writer.token)
    writer.remember("Refunds go through the ledger.")
    Agent(repo).fire("UserPromptSubmit", prompt=QUESTION)

    repo.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    agent = Agent(repo)
    payload = agent.payload("UserPromptSubmit", prompt=QUESTION)
    done = repo.run("hook", "claude-code", "UserPromptSubmit", stdin=payload)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ledger" in done.stdout
    assert not imported & {"httpx", "typer", "msgspec", "dataclasses", "pathlib"}

    payload = agent.payload("UserPromptSubmit", prompt="Ok, go on.")
    done = repo.run("hook", "claude-code", "UserPromptSubmit", stdin=payload)
    assert "hooks.server" in done.stderr and "http.client" not in done.stderr, "nothing to ask"
