"""What reaches a real tool's model, and what Teamlore learns from the tool."""

import pytest

from teamlore_core.limits import DIGEST_TOKENS
from tests.harness import eventually

pytestmark = pytest.mark.agents

CACHE = "The product image cache is flushed by running make purge-images."
CACHE_QUESTION = "How do I flush the product image cache?"
STAGING = "The staging database is restored from a snapshot every Monday."
LEDGER = "We decided that refunds go through the ledger service, never straight to Stripe."
CENTS = "Amounts are whole cents."
CHOICE = "I chose a queue for invoices because rendering is slow."
SKILL = "save-team-memory"
STOPPED = "Teamlore stopped this edit"
# Makes a note too long for the room that is left at the end of a full digest.
PADDING = (
    "It takes about ten minutes from start to finish, and a little longer on a busy day. The "
    "person on call gets a message when it begins, and another one when it has finished, with a "
    "link to the full output and the time that each of its steps took."
)


def only(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


by_both_routes = pytest.mark.parametrize("route", ["setup", "plugin"])


def captured(writer, words):
    return eventually(lambda: [m for m in writer.listed() if words in m.content], 45, pause=1)


def forbid_pickle(writer, repo):
    repo.run("rule", "add", writer.remember("Never use pickle.").id, "--yes")


def fill_the_digest(writer):
    """Leave it no room for other notes, which then come only if they are asked for."""
    teams = "billing search shipping returns catalogue coupons reviews loyalty fraud tax gifts ads"
    for team in teams.split():
        writer.save(
            writer.namespace,
            f"We decided that the {team} team owns the {team} service, the {team} dashboards and "
            f"the {team} alerts, because questions about {team} kept going unanswered while "
            f"{team} had no owner, and the {team} roadmap slipped.",
        )


@by_both_routes
def test_a_session_is_told_what_the_team_knows_and_adds_to_it(agent, repo, writer):
    repo.commit("Add tests", {"Makefile": "test:\n\t@echo 3 passed\n"})
    writer.save(writer.namespace, f"{CACHE} {PADDING}")
    writer.save(writer.namespace, f"{STAGING} {PADDING}")
    forbid_pickle(writer, repo)
    fill_the_digest(writer)
    files = [{"ref": "pay.py"}, {"ref": "shop.py", "imports": ["pay.py"]}]
    writer.send("code", [file | {"digest": "1"} for file in files])
    digest = writer.context(writer.namespace, budget=DIGEST_TOKENS).text
    assert CACHE not in digest and STAGING not in digest and len(digest) > 2_000

    first, *_, before_recall, before_save, last = agent.run(
        CACHE_QUESTION,
        agent.reads("pay.py"),
        agent.creates("bad.py", "import pickle"),
        agent.creates("good.py", "import json"),
        agent.runs("make check"),
        agent.runs("make test"),
        agent.asks_teamlore("recall", query="When is the staging database restored?"),
        agent.asks_teamlore("save", content=LEDGER),
        CHOICE,
    )

    assert STOPPED in last and not (repo.folder / "bad.py").exists()
    assert (repo.folder / "good.py").exists()
    assert STAGING not in before_recall and STAGING in before_save
    assert "clamping" not in agent.output
    assert (first.count("Never use pickle."), first.count(CACHE)) == (1, 1)
    assert (SKILL in first) == (agent.route == "plugin")
    assert "Used by: shop.py" not in first and last.count("Used by: shop.py") == 1
    assert captured(writer, "a queue for invoices")
    if agent.name in ("claude-code", "codex"):  # Only their logs are read.
        assert captured(writer, "`make test`")
    assert repo.json("status")["problems"] == []
    assert LEDGER in [memory.content for memory in writer.listed()]


@by_both_routes
def test_synced_notes_come_once_beside_the_teams_file_and_undo_removes_all(agent, repo, writer):
    own = "GEMINI.md" if agent.name == "gemini" else "AGENTS.md"
    repo.commit("Add instructions", {own: f"{CENTS}\n"})
    writer.remember(LEDGER)
    # Only Claude Code has another file that it reads beside a tracked one.
    repo.run("sync", "--tool", agent.name, *["--tracked"] * (agent.name != "claude-code"))

    first, last = agent.run("Where do refunds go?", agent.reads("pay.py"))
    assert [(each.count(CENTS), each.count(LEDGER)) for each in (first, last)] == [(1, 1), (1, 1)]

    repo.run("sync", "--undo", "--tool", agent.name)
    agent.undo()
    (request,) = agent.run("Where do refunds go?")
    assert CENTS in request and LEDGER not in request and "teamlore_" not in request
    assert repo.git("status", "--porcelain") == ""


def test_a_server_that_hangs_stops_no_work(agent, repo, writer, relay):
    forbid_pickle(writer, repo)
    relay.hangs = True
    del agent.variables["TEAMLORE_HOOK_SECONDS"]
    _, last = agent.run("Add a module.", agent.creates("new.py", "import pickle"))
    assert relay.unanswered and STOPPED not in last
    assert (repo.folder / "new.py").exists()


def test_a_resumed_session_is_told_only_what_is_new(agent, writer):
    writer.remember(LEDGER)
    agent.run("Hello")
    writer.remember(CACHE)
    (request,) = agent.run(CACHE_QUESTION, resume=True)
    assert (request.count(LEDGER), request.count(CACHE)) == (1, 1)


@only("claude-code", "opencode")
def test_a_sub_agent_gets_the_digest(agent, writer):
    writer.remember(LEDGER)
    _, sub_agent, *_ = agent.run("Hello", agent.delegates("List the modules."), "One.", "Done.")
    assert "Hello" not in sub_agent and sub_agent.count(LEDGER) == 1


@only("claude-code")
def test_a_compacted_session_gets_the_digest_again(agent, writer):
    writer.remember(LEDGER)
    agent.run("Hello")
    agent.run("/compact", "<summary>The modules were listed.</summary>", resume=True)
    (request,) = agent.run("Carry on", resume=True)
    assert "The modules were listed." in request and request.count(LEDGER) == 1


@only("claude-code", "codex")
def test_the_agents_todos_become_the_tasks(agent, writer):
    agent.run("Hello", agent.plans("Add the refund route"))
    (task,) = eventually(lambda: writer.tasks(writer.namespace).items, 45, pause=1)
    assert [todo.content for todo in task.todos] == ["Add the refund route"]
