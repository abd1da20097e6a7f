import pytest

from teamlore.local.sources.history import read_commits
from teamlore_core.errors import Invalid


@pytest.fixture
def repo(shell):
    shell.git("init", "--quiet", "--initial-branch", "main")
    return shell


def test_commits_come_oldest_first_with_their_files_and_without_merges(repo):
    message = ":sparkles: Cache prices\n\n:100644 100644 looks like a change."
    first = repo.commit(message, {"prïces cache.py": "x", ":odd": "y"})
    repo.git("switch", "--quiet", "--create", "side")
    moved = repo.commit("Move it", {"prïces cache.py": None, "cache.py": "x"})
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--no-ff", "--no-edit", "side")
    repo.git("commit", "--allow-empty", "--allow-empty-message", "--message", "")

    commits = read_commits(repo.folder, "HEAD", None)
    assert [(each["message"], each["files"]) for each in commits] == [
        (message, [":odd", "prïces cache.py"]),
        ("Move it", ["cache.py", "prïces cache.py"]),
        ("", []),
    ]
    assert [each["ref"] for each in commits[:2]] == [first, moved]
    assert read_commits(repo.folder, "HEAD", first) == commits[1:]
    assert read_commits(repo.folder, "HEAD", "0" * 40) == commits


def test_a_history_that_git_cannot_read_is_an_error_and_not_an_empty_import(repo):
    with pytest.raises(Invalid, match="could not read the history"):
        read_commits(repo.folder, "HEAD", None)
