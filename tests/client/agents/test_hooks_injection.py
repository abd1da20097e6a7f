import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.client.agents.hook_harness import Agent, no_background, on_disk, relay, repo

__all__ = ["no_background", "relay", "repo"]
pytestmark = pytest.mark.usefixtures("no_background")

LEDGER = "We decided that refunds go through the ledger service, never straight to Stripe."
CACHE = "The product image cache is flushed by running make purge-images."
CACHE_QUESTION = "How do I flush the product image cache?"


def test_a_session_is_told_each_thing_once_and_again_after_compaction(repo, writer):
    writer.remember(LEDGER)
    writer.update_task(writer.namespace, "refunds", todos=[{"content": "Add the refund route"}])
    agent = Agent(repo)

    briefing = agent.told("SessionStart", source="startup")
    assert briefing.startswith("<team-notes>")
    assert all(each in briefing for each in (LEDGER, writer.name, "Add the refund route"))

    writer.remember(CACHE)
    assert agent.fire("UserPromptSubmit", prompt="Where do refunds go? To the ledger?") == {}
    assert CACHE in agent.told("UserPromptSubmit", prompt=CACHE_QUESTION)
    assert agent.fire("UserPromptSubmit", prompt="Flush the image cache, please") == {}
    assert agent.fire("SessionStart", source="resume") == {}

    assert LEDGER in agent.told("SubagentStart", agent_id="a1", agent_type="Explore")
    assert agent.fire("PreCompact", trigger="auto") == {}
    assert LEDGER in agent.told("SessionStart", source="compact")
    assert agent.fire("SessionStart", source="compact") == {}, "the same hook, wired twice"


def test_a_file_brings_its_notes_and_the_rules_that_the_tool_does_not_load(repo, writer):
    rules = {"pay/AGENTS.md": "Amounts are whole cents.", ".claude/rules/all.md": "Use tabs here."}
    repo.commit("Start", rules | {f"pay/{name}.py": "" for name in "abc"})
    claude, codex = Agent(repo), Agent(repo, "codex")
    assert claude.fire("SessionStart") == codex.fire("SessionStart") == {}
    writer.remember(LEDGER, files=["pay/"])

    with ThreadPoolExecutor() as pool:
        told = "".join(pool.map(claude.reads, ["pay/a.py", "pay/b.py", "pay/c.py", "../outside"]))
    assert (told.count(LEDGER), told.count("whole cents"), told.count("tabs")) == (1, 1, 0)

    command = {"command": "cd . && sed -n '1,80p' pay/a.py | head"}
    told = codex.told("PostToolUse", tool_name="Bash", tool_input=command)
    assert all(each in told for each in (LEDGER, "whole cents", "tabs"))


def test_claude_code_is_given_agents_md_only_where_its_own_file_hides_it(repo, writer):
    repo.commit("Start", {"AGENTS.md": "Amounts are whole cents.", "pay.py": ""})
    assert "whole cents" not in Agent(repo).reads("pay.py")

    repo.commit("Add its own", {"CLAUDE.md": "Be brief."})
    assert "whole cents" in Agent(repo).reads("pay.py")


def test_a_file_brings_its_briefing_and_a_search_its_known_places(repo, writer):
    exports = [{"name": "refund", "kind": "function", "line": 12}]
    files = [{"ref": "pay.py", "exports": exports}, {"ref": "shop.py", "imports": ["pay.py"]}]
    writer.send("code", [file | {"digest": "1"} for file in files])
    claude, codex = Agent(repo), Agent(repo, "codex")

    assert "Used by: shop.py" in claude.reads("pay.py") and claude.reads("pay.py") == ""
    place = "refund is defined in pay.py:12"
    assert place in claude.told("PostToolUse", tool_name="Grep", tool_input={"pattern": "refund"})
    command = {"command": "cd . && rg -n -g '*.py' 'charge|refund' | head"}
    assert place in codex.told("PostToolUse", tool_name="Bash", tool_input=command)


def test_secrets_private_text_and_small_talk_do_not_leave(repo, relay):
    agent = Agent(repo, "gemini")
    agent.fire("BeforeAgent", prompt="/review the otter branch")
    agent.fire("BeforeAgent", prompt="Ok, thanks!")
    assert b'"query"' not in relay.sent

    prompt = "Why is postgres://app:tulip-8841@db.example/app slow? <private>Marmot</private>"
    agent.fire("BeforeAgent", prompt=prompt)
    agent.fire("AfterAgent", prompt=prompt, prompt_response="<private>Marmot, tulip-8841")
    for place in (relay.sent.decode(), on_disk(repo)):
        assert "db.example" in place
        assert "tulip-8841" not in place
        assert "Marmot" not in place


def test_gemini_is_briefed_again_when_its_log_shows_that_the_window_shrank(repo, writer):
    writer.remember(LEDGER)
    agent = Agent(repo, "gemini")

    def told_at(tokens):
        agent.log.write_text(json.dumps({"messages": [{"tokens": {"input": tokens}}]}, indent=2))
        return agent.told("AfterTool", tool_name="glob", tool_input={"pattern": str(tokens)})

    assert LEDGER in told_at(400_000)
    assert told_at(380_000) == ""
    assert LEDGER in told_at(120_000)


def test_cursor_gets_what_a_prompt_called_for_with_its_next_tool_result(repo, writer):
    writer.remember(LEDGER)
    agent = Agent(repo, "cursor")
    foreign = repo.run("hook", "claude-code", "SessionStart", stdin=agent.payload("sessionStart"))
    assert foreign.stdout == ""
    assert LEDGER in agent.told("sessionStart")

    writer.remember(CACHE)
    assert agent.fire("beforeSubmitPrompt", prompt=CACHE_QUESTION) == {"continue": True}
    assert CACHE in agent.told("postToolUse", tool_name="Grep", tool_input={"pattern": "cache"})
    agent.fire("preCompact", trigger="auto")
    assert LEDGER in agent.told("postToolUse", tool_name="Grep", tool_input={"pattern": "cache"})


def test_a_full_store_stays_within_the_output_limit(repo, writer):
    notes = [{"content": f"{n} " + "widget gadget " * 40 + "q" * n} for n in range(1, 13)]
    writer.send("notes", notes)
    told = Agent(repo).told("UserPromptSubmit", prompt="widget gadget " * 9_000)
    assert 3_000 < len(told) < 10_000
