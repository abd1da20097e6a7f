import os
import time

from tests.client.agents.hook_harness import (
    Agent,
    on_disk,
    queued_files,
    relay,
    repo,
    settle,
    state_of,
)
from tests.harness import eventually

__all__ = ["relay", "repo"]

DECISION = "We decided to use the ledger service for refunds, because Stripe cannot split them."
OTHER = "We decided to use Redis for carts instead of Postgres, because carts expire."


def captured(member):
    for job in member.jobs(member.namespace).items:
        member.wait(job.id, timeout=120)
    return " ".join(memory.content for memory in member.listed())


def decide(agent, decision=DECISION):
    agent.logs("user", "Please sort out this part of the shop.")
    agent.logs("assistant", [{"type": "text", "text": decision}])


def end(agent):
    agent.fire("sessionEnd" if agent.tool == "cursor" else "SessionEnd")
    settle(agent.shell)


def let_a_batch_pass(shell):
    for file in queued_files(shell):
        os.utime(file, (time.time() - 31,) * 2)
    eventually(lambda: not queued_files(shell))


def test_capture_waits_for_its_batch_and_the_end_of_a_session_loses_nothing(repo, writer):
    agent = Agent(repo)
    decide(agent)
    assert agent.fire("Stop") == {}
    assert captured(writer) == ""
    let_a_batch_pass(repo)
    assert "ledger service" in captured(writer)

    agent.fire("Stop", last_assistant_message=OTHER)  # The log lags behind.
    end(agent)
    assert "Redis for carts" in captured(writer)


def test_sub_agents_are_captured_even_if_they_are_interrupted(repo, writer):
    agent = Agent(repo)
    agent.logs("user", "Please look into the shop.")
    for name, decision in {"a1": DECISION, "a2": OTHER}.items():
        sub_agent = Agent(repo)
        sub_agent.log = agent.log.with_suffix("") / f"subagents/agent-{name}.jsonl"
        sub_agent.log.parent.mkdir(parents=True, exist_ok=True)
        decide(sub_agent, decision)
    agent.fire("SubagentStop", agent_id="a2", agent_transcript_path=str(sub_agent.log))
    let_a_batch_pass(repo)
    assert "Redis for carts" in captured(writer)
    end(agent)
    assert "ledger service" in captured(writer)
    assert [job.progress.total for job in writer.jobs(writer.namespace).items] == [1, 1]


def test_tools_without_a_readable_log_are_captured_but_not_their_echoes(repo, writer):
    writer.remember(OTHER)
    agent = Agent(repo, "cursor")
    assert OTHER in agent.told("sessionStart")
    agent.fire("beforeSubmitPrompt", prompt="Please sort out refunds.")
    agent.fire("afterAgentResponse", text=f"{OTHER}\n\n{DECISION}")
    end(agent)
    assert captured(writer).count("ledger service") == 1
    assert [job.progress.total for job in writer.jobs(writer.namespace).items] == [1, 1]


def test_nothing_is_captured_for_a_reader_or_in_a_namespace_that_does_not_exist(repo, team, writer):
    repo.environment["TEAMLORE_TOKEN"] = team.member("reader").token
    agent = Agent(repo)
    decide(agent)
    end(agent)
    assert "You only read" in repo.json("status", expect=1)["problems"][0]

    repo.environment["TEAMLORE_TOKEN"] = writer.token
    repo.git("remote", "set-url", "origin", f"https://{writer.namespace}-hobby.git")
    hobby, gemini = Agent(repo), Agent(repo, "gemini")
    decide(hobby)
    assert gemini.fire("BeforeAgent", prompt=DECISION) == {}
    gemini.fire("AfterAgent", prompt=DECISION, prompt_response=DECISION)
    end(hobby)
    assert "ledger" not in on_disk(repo) + captured(writer)
    assert [each.name for each in writer.namespaces().items if "hobby" in each.name] == []


def test_a_variable_that_names_another_namespace_stops_capture(repo, writer):
    repo.environment["TEAMLORE_NAMESPACE"] = writer.namespace
    repo.git("remote", "set-url", "origin", "https://example.com/me/hobby.git")
    agent = Agent(repo)
    decide(agent)
    end(agent)
    assert captured(writer) == ""
    assert "example.com/me/hobby, so hooks capture" in repo.json("status", expect=1)["problems"][0]

    repo.run("init", writer.namespace)
    end(agent)
    assert "ledger service" in captured(writer)


def test_a_choice_is_retired_when_a_later_prompt_overrules_it_without_a_log(repo, writer):
    agent = Agent(repo, "gemini")
    agent.fire("AfterAgent", prompt="Sort out carts.", prompt_response=f"{DECISION} {OTHER}")
    end(agent)
    agent.fire("AfterAgent", prompt="No, don't use Redis.", prompt_response="Done.")
    end(agent)
    assert {each.content: each.status for each in writer.listed()} == {
        DECISION: "current",
        OTHER: "superseded",
    }


def test_a_session_that_wanders_into_a_project_is_not_captured_there(repo, writer):
    agent = Agent(repo)
    decide(agent)
    agent.fire("SessionStart", cwd=str(repo.home))
    end(agent)
    assert captured(writer) == ""


def test_what_is_captured_while_the_server_is_away_arrives_exactly_once(repo, relay, writer):
    relay.mode = "stopped"
    unknown = Agent(repo)
    decide(unknown, OTHER)
    end(unknown)
    assert "Redis" not in on_disk(repo), "nobody has said that this namespace is writable"

    relay.mode = "open"
    assert repo.json("status")["role"] == "writer"
    relay.mode = "stopped"
    agent = Agent(repo)
    decide(agent)
    end(agent)
    status = repo.json("status", expect=1)
    assert (status["waiting"], captured(writer)) == (1, "")
    assert "Cannot reach" in status["problems"][0]

    (entry,) = state_of(repo).glob("spool/*/*.json")
    entry.rename(entry.with_name(f"{time.time_ns() - 3600 * 10**9:020}{entry.name[20:]}"))
    relay.mode = "deaf"
    assert repo.json("status", expect=1)["waiting"] == 1
    assert "ledger service" in captured(writer), "the server acted, but its reply was lost"

    later = Agent(repo)
    assert "deliver 1 capture" in later.fire("UserPromptSubmit", prompt="ok")["systemMessage"]
    assert "systemMessage" not in later.fire("UserPromptSubmit", prompt="go on")

    relay.mode = "open"
    later.fire("SessionStart")
    settle(repo)
    assert repo.json("status")["waiting"] == 0
    assert len(writer.jobs(writer.namespace).items) == len(writer.listed()) == 1


def test_the_third_failure_of_a_todo_tells_the_agent_once_to_stop(repo, writer):
    agent = Agent(repo)

    def use(name, arguments, output, **result):
        call = {"type": "tool_use", "id": os.urandom(4).hex(), "name": name, "input": arguments}
        agent.logs("assistant", [call])
        answer = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        agent.logs("user", [answer | result])

    agent.logs("user", "Make refunds work.")
    assert agent.fire("UserPromptSubmit", prompt="Make refunds work.") == {}
    use("TodoWrite", {"todos": [{"content": "Fix the refund test", "status": "in_progress"}]}, "ok")
    for attempt in range(4):
        edit = {
            "file_path": str(repo.folder / "pay.py"),
            "old_string": "a",
            "new_string": "b" * attempt,
        }
        use("Edit", edit, "ok")
        use("Bash", {"command": "pytest"}, "Exit code 1\nAssertionError: 1 != 2", is_error=True)
    assert agent.fire("Stop") == {}
    let_a_batch_pass(repo)

    assert agent.fire("Stop") == {}, "context at a stop would make the agent go on"
    assert "Stop and escalate" in agent.reads("pay.py")
    let_a_batch_pass(repo)
    assert "Stop and escalate" not in agent.reads("pay.py")
    assert "Fix the refund test" in Agent(repo, "codex").told("SessionStart")


def test_a_start_closes_merged_tasks_and_forgets_old_sessions(repo, writer):
    repo.commit("Start", {"a.py": ""})
    repo.git("branch", "main")
    writer.update_task(writer.namespace, "refunds", head=repo.commit("Refund", {"b.py": ""}))
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--quiet", "refunds")
    Agent(repo).fire("Stop")
    old = list(state_of(repo).glob("hooks/sessions/*"))
    for file in old:
        os.utime(file, (0, 0))

    Agent(repo).fire("SessionStart")
    settle(repo)
    assert writer.tasks(writer.namespace).items == []
    assert old
    assert not any(file.exists() for file in old)


def test_a_reply_that_repeats_a_private_name_is_not_captured_without_a_log(repo, writer):
    agent = Agent(repo, "cursor")
    agent.fire("sessionStart")
    agent.fire("beforeSubmitPrompt", prompt="Sort out carts. <private>It is for Marmot.</private>")
    agent.fire("afterAgentResponse", text="I will.")
    agent.fire("afterAgentResponse", text=f"{OTHER[:-1]} at Marmot.\n\n{DECISION}")
    assert "marmot" not in on_disk(repo).lower()
    end(agent)
    assert captured(writer) == DECISION


def test_todos_go_to_the_branch_that_they_were_written_on_with_its_good_commit(repo, writer):
    good = repo.commit("Start", {"a.py": ""})
    agent = Agent(repo)
    agent.logs("user", "Start on carts.")
    agent.reads("a.py")
    repo.git("switch", "--create", "carts")
    todos = {"todos": [{"content": "Add carts", "status": "in_progress"}]}
    agent.logs("assistant", [{"type": "tool_use", "id": "t", "name": "TodoWrite", "input": todos}])
    agent.logs("user", [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}])
    end(agent)
    [task] = writer.tasks(writer.namespace).items
    assert (task.name, task.todos[0].content, task.good_commit) == ("carts", "Add carts", good)
