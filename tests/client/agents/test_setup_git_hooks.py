import os

import pytest

from teamlore.agents.setup.install import set_up
from teamlore.agents.setup.program import Program
from teamlore_core.errors import Invalid
from tests.harness import eventually


@pytest.fixture(autouse=True)
def hooks(shell, monkeypatch):
    for name in os.environ.keys() - shell.environment.keys():
        monkeypatch.delenv(name)
    for name in ("HOME", "GIT_CONFIG_NOSYSTEM"):
        monkeypatch.setenv(name, shell.environment[name])
    monkeypatch.chdir(shell.folder)
    shell.git("init", "--quiet", "--initial-branch", "main")
    shell.commit("Start", {"README": "shop"})
    return shell.folder / ".git/hooks"


@pytest.fixture
def program(tmp_path):
    """Stands in for Teamlore at its worst: noisy, failing, and not done until the test is."""
    file = script(
        tmp_path / "my bin/teamlore",
        f'#!/bin/sh\necho "$@" | tee -a {tmp_path}/calls\n'
        'while [ -e "$0" ]; do sleep 0.05; done\nexit 1\n',
    )
    yield Program((str(file),))
    file.unlink(missing_ok=True)


def script(file, text, mode=0o755):
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)
    file.chmod(mode)
    return file


def was_called(tmp_path, line):
    calls = tmp_path / "calls"
    return eventually(lambda: calls.exists() and line in calls.read_text().splitlines(), 30)


def test_set_up_from_a_worktree_commits_and_merges_do_not_wait(
    shell, hooks, program, tmp_path, monkeypatch
):
    before = set(hooks.iterdir())
    shell.git("worktree", "add", "--quiet", str(tmp_path / "carts"))
    monkeypatch.chdir(tmp_path / "carts")
    assert set_up("git", program).changed and not set_up("Git", program).changed

    assert shell.git("commit", "--allow-empty", "-qm", "Add carts", folder=tmp_path / "carts") == ""
    assert was_called(tmp_path, "checkpoint --quiet")
    shell.git("merge", "carts")
    assert was_called(tmp_path, "task close --merged --quiet")

    set_up("git", program, undo=True)
    assert set(hooks.iterdir()) == before and not list(shell.home.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "#!/bin/sh -e\ntouch .git/ran\nexit 0\n",
        "#!/usr/bin/env bash\nexec touch .git/ran",
        "touch .git/ran",
    ],
)
def test_an_existing_hook_keeps_working(shell, hooks, program, tmp_path, text):
    hook = script(hooks / "post-commit", text, 0o700)
    set_up("git", Program(("/gone/teamlore",)))
    shell.commit("With the program gone", {"a": "1"})
    (shell.folder / ".git/ran").unlink()
    set_up("git", program)
    shell.commit("With the program back", {"a": "2"})
    assert (shell.folder / ".git/ran").exists() and was_called(tmp_path, "checkpoint --quiet")
    set_up("git", program, undo=True)
    assert (hook.read_text(), hook.stat().st_mode & 0o777) == (text, 0o700)


@pytest.mark.parametrize(
    ("text", "mode", "reason"),
    [("#!/usr/bin/env python3\n", 0o755, "not a shell"), ("#!/bin/sh\n", 0o644, "not executable")],
)
def test_a_hook_that_cannot_take_the_block_gets_advice(hooks, program, text, mode, reason):
    hook = script(hooks / "post-commit", text, mode)
    [note] = set_up("git", program).notes
    assert reason in note and "teamlore checkpoint --quiet" in note
    assert hook.read_text() == text and (hooks / "post-merge").exists()


def test_hooks_go_where_git_looks_unless_that_is_tracked(shell, program, tmp_path):
    shell.git("config", "core.hooksPath", str(tmp_path / "hooks"))
    set_up("git", program)
    assert (tmp_path / "hooks/post-commit").exists()

    script(shell.folder / "tools/post-commit", "#!/bin/sh\n")
    shell.commit("Share a hook", {})
    shell.git("config", "core.hooksPath", "tools")
    report = set_up("git", program)
    assert ["git tracks" in note for note in report.notes] == [True, True]
    assert shell.git("status", "--porcelain") == ""


def test_a_block_that_lost_its_end_is_not_guessed_at(hooks, program):
    script(hooks / "post-merge", "#!/bin/sh\n# >>> teamlore >>>\nmake\n")
    with pytest.raises(Invalid, match="post-merge, line 2"):
        set_up("git", program)
    assert not (hooks / "post-commit").exists()


def test_outside_a_repository_it_says_so(shell, program, monkeypatch):
    monkeypatch.chdir(shell.home)
    with pytest.raises(Invalid, match="no git repository"):
        set_up("git", program)
