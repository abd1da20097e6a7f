from pathlib import Path

from tests.client.agents.hook_harness import Agent, repo
from tests.harness import record

__all__ = ["repo"]

LEDGER = "We decided that refunds go through the ledger service, never straight to Stripe."
LATER = "We decided that invoices are numbered per country."


def test_only_what_holds_here_and_now_is_written(repo, writer):
    old = writer.remember("Payouts run on Mondays.")
    writer.remember("Payouts run on Fridays.", relations=[{"type": "SUPERSEDES", "target": old.id}])
    for content, fields in {
        "The refund route is half done.": {"lifetime": "task", "task": "refunds"},
        "The search index needs a rebuild.": {"lifetime": "task", "task": "search"},
        "The debugger listens on 9229.": {"lifetime": "session", "session": "s1"},
        "Nobody has looked at this yet.": {"in_review": True},
        "A scratch pad.": {"ref": "/memories/pad.md"},
    }.items():
        writer.save(writer.namespace, content, **fields)
    guide = "# Guide\n\nInstall it with make."
    writer.send_documents({"adr/1.md": record("Use Postgres", "We use Postgres."), "g.md": guide})

    files = repo.json("sync", "--tool", "claude", "--session", "s1")["files"]
    text = "".join(Path(file["path"]).read_text() for file in files)
    for words in ("Fridays", "half done", "9229", "[Use Postgres; see adr/1.md]"):
        assert words in text
    for words in (
        "Mondays",
        "search index needs",
        "Nobody has looked",
        "scratch pad",
        "Install it",
    ):
        assert words not in text


def test_a_block_outlasts_a_refusal_and_hooks_do_not_repeat_it(repo, writer):
    writer.remember(LEDGER)
    repo.run("sync", "--tool", "claude-code", "--tool", "cursor")
    synced = (repo.folder / "CLAUDE.local.md").read_text()
    assert LEDGER in synced

    writer.remember(LATER)
    agent = Agent(repo)
    told = agent.told("SessionStart", source="startup")
    assert [LEDGER in told, LATER in told] == [False, True]
    assert "teamlore" not in agent.reads("a.py"), "Cursor's block is no rule for Claude Code"
    assert f"+- {LATER}" in repo.run("sync", "--check", expect=1).stdout

    repo.environment["TEAMLORE_TOKEN"] = "expired"
    assert "token" in repo.run("sync", expect=4).stderr
    assert (repo.folder / "CLAUDE.local.md").read_text() == synced
    repo.run("sync", "--undo")
    assert [path.name for path in repo.folder.iterdir()] == [".git"]
