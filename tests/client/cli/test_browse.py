"""The links that lead from the command line to the browser."""

import webbrowser
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest

from teamlore.cli.main import build
from teamlore.sdk import links
from teamlore_core.errors import NotFound
from tests.harness import EXAMPLES, Team


@pytest.fixture
def run(writer, tmp_path, monkeypatch, capsys):
    """Runs a command in this process as the writer, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TEAMLORE_URL", writer.url)
    monkeypatch.setenv("TEAMLORE_TOKEN", writer.token)
    monkeypatch.setenv("TEAMLORE_NAMESPACE", writer.namespace)

    def command(*arguments, terminal=False):
        monkeypatch.setattr("sys.stdout.isatty", lambda: terminal)
        build()(list(arguments), standalone_mode=False)
        return capsys.readouterr().out

    return command


@pytest.fixture
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(webbrowser, "open", urls.append)
    monkeypatch.setenv("DISPLAY", ":0")
    return urls


def code_and_view(link):
    inner = urlsplit(urlsplit(link.strip()).fragment)
    return inner.path.removeprefix("/sign-in/"), parse_qs(inner.query).get("next", [None])[0]


def test_browse_prints_a_link_that_signs_in_once(writer, run, opened):
    code, view = code_and_view(run("browse"))

    assert view == f"/overview?namespace={writer.namespace}" and not opened
    first, second = (httpx.post(f"{writer.url}/v1/sign-in", json={"code": code}) for _ in "12")
    assert (first.json()["user"]["name"], second.status_code) == (writer.name, 401)


def test_browse_opens_a_memory_from_a_terminal(writer, run, opened):
    saved = writer.save(writer.namespace, "Carts live in Postgres")

    printed = run("browse", saved.id, terminal=True)

    assert opened == [printed.strip()] and code_and_view(printed)[1] == f"/memory/{saved.id}"


def test_browse_needs_no_project_but_refuses_what_is_not_there(run, monkeypatch):
    monkeypatch.delenv("TEAMLORE_NAMESPACE")
    assert code_and_view(run("browse"))[1] is None
    for arguments in (["no-such-memory"], ["--namespace", "no-such-namespace"]):
        with pytest.raises(NotFound):
            run("browse", *arguments)


def test_what_is_saved_shown_or_imported_comes_with_its_link(writer, run):
    printed = run("save", "Carts live in Postgres")
    (memory,) = writer.listed()
    link = f"{writer.url}/#/memory/{memory.id}"

    assert link in printed.splitlines() and link in run("show", memory.id).splitlines()
    imported = run("import", "docs", str(min((EXAMPLES / "decisions").glob("0*.md"))))
    assert imported.endswith(f"\n{writer.url}/#/decisions?namespace={writer.namespace}\n")


def test_answers_have_links_for_people_and_none_for_agents(writer, run):
    saved = writer.remember("We decided to keep carts in Postgres", files=["carts.py"])
    link = f"{writer.url}/#/memory/{saved.id}"

    for command in (("recall", "carts"), ("search", "carts"), ("why", "carts.py")):
        piped = run(*command)
        assert "Postgres" in piped and writer.url not in piped
        assert link in run(*command, terminal=True)


def test_search_is_narrowed_by_the_option_and_not_by_the_variable(server, writer, run):
    elsewhere = Team(server).namespace
    server.admin.grant(elsewhere, writer.name, "writer")
    writer.save(writer.namespace, "Carts live in Postgres")
    writer.save(elsewhere, "Carts live in Redis")

    everywhere, narrowed = run("search", "carts"), run("search", "carts", "-n", elsewhere)

    assert "Postgres" in everywhere and "Redis" in everywhere
    assert "Postgres" not in narrowed and "Redis" in narrowed


def test_a_link_keeps_odd_names_whole_and_drops_a_password():
    link = links.decisions_link("https://me:secret@lore.example/team/", "R&D #2/café")
    assert link == "https://lore.example/team/#/decisions?namespace=R%26D%20%232/caf%C3%A9"
