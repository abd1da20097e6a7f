import pytest

from teamlore.local.branches import close_merged_tasks


@pytest.fixture
def repo(shell, writer):
    shell.act_as(writer)
    shell.git("init", "--initial-branch", "main")
    shell.commit("Begin", {"README.md": "A shop\n"})
    return shell


def test_a_day_on_a_branch(repo, writer):
    repo.git("switch", "--create", "refunds")
    started = repo.json("task", "start", "--todo", "Add the route", "--promise", "DONE")
    assert started["good_commit"] == repo.git("rev-parse", "HEAD")
    for text in ("We decided to refund in cents", "Reading the routes"):
        repo.run("save", text, "--lifetime", "session", "--session", "s")
    repo.commit("Add refunds", {"refunds/AGENTS.md": "Never round a refund.\n"})

    assert "Cleared 1 session memories. 1 wait" in repo.run("checkpoint").stdout
    [waiting] = repo.json("review")["items"]
    assert "Nothing waits" in repo.run("review", "--accept", waiting["id"]).stdout
    told = repo.run("context", "refund in cents", "--file", "refunds/api.py").stdout
    assert all(part in told for part in ("Add the route", "refund in cents", "Never round"))

    repo.run("task", "next")
    repo.run("task", "next", "-", stdin=b"It works.\r\nDONE\r\n", expect=10)
    repo.git("switch", "main")
    repo.git("merge", "--ff-only", "refunds")
    repo.git("branch", "--delete", "refunds")
    assert list(repo.json("task", "close", "--merged")) == ["refunds"]


def test_only_merged_branches_close_their_tasks(repo, writer):
    for name in ("merged", "squashed", "open", "fresh"):
        repo.git("switch", "--create", name, "main")
        if name != "fresh":
            repo.commit(name, {name: "text\n"})
    for name in ("merged", "squashed", "open", "fresh", "main", "--not-a-branch"):
        writer.save(writer.namespace, f"A note on {name}", lifetime="task", task=name)
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-edit", "merged")
    repo.git("merge", "--squash", "squashed")
    repo.commit("Squash", {})

    assert set(close_merged_tasks(writer, writer.namespace, repo.folder)) == {"merged", "squashed"}


def test_a_pull_that_merges_does_not_close_a_branch_without_commits(repo, writer):
    repo.git("switch", "--create", "theirs")
    repo.commit("Theirs", {"theirs": "text\n"})
    repo.git("branch", "fresh")
    writer.update_task(writer.namespace, "fresh", phase="intent")
    repo.git("switch", "main")
    repo.commit("Ours", {"ours": "text\n"})
    repo.git("merge", "--no-edit", "theirs")
    assert close_merged_tasks(writer, writer.namespace, repo.folder) == {}


def test_a_dead_end_keeps_the_error_of_piped_output(repo, writer):
    for _ in range(2):
        writer.fail_todo(writer.namespace, "main", "earlier", todo="Fix the totals")
    output = "collecting\n" * 50 + "E   KeyError: 'total' <private>Marmot</private>\n1 failed\n"
    repo.run("task", "fail", stdin=output.encode(), expect=10)
    [dead_end] = writer.listed()
    assert dead_end.content.endswith("The last error: KeyError: 'total'")
