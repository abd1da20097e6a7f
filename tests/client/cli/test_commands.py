"""The everyday commands, run as a user runs them."""

import hashlib
import secrets
import shlex
import shutil

import httpx
import pytest

from teamlore_core import __version__
from teamlore_deploy.ports import free_ports
from tests.harness import EXAMPLES


def test_the_first_steps_of_a_team(server, shell):
    colleague, outsider = (f"{name}-{secrets.token_hex(3)}" for name in ("colleague", "outsider"))
    shell.git("init")
    shell.git("remote", "add", "origin", f"git@git.example:acme/{secrets.token_hex(3)}.git")
    shell.environment["TEAMLORE_DATA"] = str(server.data)

    shutil.copytree(EXAMPLES / "decisions", shell.folder / "decisions")
    shell.commit("Add the decisions", {})
    assert "5 created" in shell.run("import", "docs", "decisions").stdout
    assert "5 unchanged" in shell.run("import", "docs", "decisions").stdout
    invitation = shell.run("user", "add", colleague, "--role", "reader").stdout
    token = shell.json("user", "add", outsider, "--no-role")["token"]

    shell.run(*shlex.split(invitation.strip().splitlines()[-1])[1:])
    answer = shell.run("recall", "where are carts stored?").stdout
    assert (
        answer.startswith("[1] 4. Move carts to Postgres") and "supersedes 1. Keep carts" in answer
    )
    assert "writer role" in shell.run("save", "Carts are kept on paper", expect=4).stderr

    shell.run("login", server.url, stdin=token.encode())
    assert "namespace grant" in shell.run("recall", "carts", expect=3).stderr
    assert shell.json("search", "carts")["results"] == []


def test_a_bot_is_added_with_one_command_and_can_only_read(team, shell):
    shell.act_as(team.admin)
    printed = shell.run("user", "add", f"ci-{team.space}", "--bot", "-n", team.namespace).stdout
    shell.environment |= dict(
        line.strip().split("=") for line in printed.splitlines() if "=" in line
    )
    assert shell.json("list", "-n", team.namespace) == {"items": [], "next": None}
    assert shell.json("save", "x", "-n", team.namespace, expect=4)["error"] == "Forbidden"


def test_saving_from_stdin_then_showing_linking_and_forgetting(writer, shell):
    shell.act_as(writer)
    first = shell.json("save", "--session", "one", stdin="Café opens at 8\r\n".encode("utf-16"))
    second = shell.json("save", "Stand-up is at 9", "--tag", "Team")
    assert (first["content"], second["tags"]) == ("Café opens at 8", ["team"])
    relation = shell.json("link", second["id"], "depends-on", first["id"])
    assert "depends on Café opens at 8" in shell.run("show", second["id"]).stdout
    shell.run("unlink", relation["id"])
    assert shell.json("edit", second["id"], "--scope", "personal")["scope"] == "personal"

    refused = shell.run("forget", "--session", "one", expect=2)
    assert "Café opens at 8" in refused.stdout and "--yes" in refused.stderr
    shell.run("forget", "--session", "one", "--yes")
    shell.run("forget", second["id"])
    assert shell.run("list").stdout.strip() == "No memories."


def test_stored_text_cannot_drive_the_terminal(writer, shell):
    shell.act_as(writer)
    saved = writer.remember("[bold]Loud[/bold] :smile: \x1b]0;owned\x07 \x1b[2J")
    for arguments in (["recall", "loud"], ["list"], ["show", saved.id]):
        printed = shell.run(*arguments).stdout
        assert "[bold]Loud[/bold] :smile:" in printed and "\x1b" not in printed


def test_an_unreadable_file_is_reported_and_its_memory_kept(writer, shell):
    shell.act_as(writer)
    folder = shutil.copytree(EXAMPLES / "decisions", shell.folder / "decisions")
    shell.run("import", "docs", folder)
    (folder / "0005-count-money-in-cents.md").write_bytes("Копейки".encode("cp1251"))
    (folder / "0002-send-orders-through-a-queue.md").unlink()
    done = shell.run("import", "docs", folder, expect=1)
    assert "1 removed" in done.stdout
    assert "0005-count-money-in-cents.md was left out. It is not valid UTF-8" in done.stderr
    assert len(writer.listed()) == 4


def test_two_folders_of_one_name_do_not_remove_each_others_records(writer, shell):
    shell.act_as(writer)
    for project in ("shop", "blog"):
        (shell.folder / project / "adr").mkdir(parents=True)
        (shell.folder / project / "adr" / f"{project}.md").write_text(f"The {project} uses tabs.")
        shell.run("import", "docs", f"{project}/adr")
    assert len(writer.listed()) == 2


def test_a_stored_token_is_not_sent_to_another_server(writer, shell):
    shell.run("login", writer.url, "--token", writer.token)
    shell.environment["TEAMLORE_URL"] = f"http://127.0.0.1:{free_ports(1)[0]}"
    assert "no token" in shell.run("health", expect=4).stderr
    shell.environment["TEAMLORE_TOKEN"] = "anything"
    assert "Cannot reach" in shell.run("health", expect=5).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["save", "x"], "--namespace"), (["import", "docs", "missing"], "no file or folder")],
)
def test_mistakes_get_one_line_and_exit_2(shell, arguments, cause):
    (line,) = shell.run(*arguments, expect=2).stderr.splitlines()
    assert cause in line


def test_the_shell_can_complete_commands(shell):
    shell.environment |= {
        "_TEAMLORE_COMPLETE": "complete_bash",
        "COMP_WORDS": "teamlore impo",
        "COMP_CWORD": "1",
    }
    assert shell.run().stdout.split() == ["import"]


def test_one_line_gives_a_colleague_the_servers_client_and_connects_their_tools(team, shell):
    shell.act_as(team.admin)
    printed = shell.run("user", "add", f"new-{team.space}", "--no-role").stdout
    words = shlex.split(next(line for line in printed.splitlines() if "uv tool install" in line))
    link, _, digest = words[3].partition("#sha256=")
    assert f"-{__version__}-" in link
    assert hashlib.sha256(httpx.get(link).content).hexdigest() == digest
    assert httpx.get(f"{team.server.url}/client/client_wheel.py").status_code == 404

    shell.environment = {"HOME": str(shell.home), "PATH": ""}
    for tool in (".claude", ".codex"):
        (shell.home / tool).mkdir()
    (shell.home / ".claude/settings.json").write_text("{ broken")
    said = shell.run(*words[words.index("login") :], expect=1).stderr

    assert "claude-code is not connected" in said and "Connected codex" in said
    assert "teamlore hook codex" in (shell.home / ".codex/hooks.json").read_text()
    assert not (shell.home / ".gemini").exists()
    assert shell.json("health")["user"]["name"] == f"new-{team.space}"
