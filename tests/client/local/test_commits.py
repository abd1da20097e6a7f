from contextlib import closing

import pytest

from teamlore.local.git import Blobs
from teamlore.local.sources.history import read_commits
from teamlore_core.errors import Invalid
from teamlore_core.times import parse_time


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


def test_a_date_in_an_impossible_zone_can_still_be_read(repo):
    repo.commit("Start", {"a.py": "x"})
    odd = repo.folder / "commit"
    who = "A <a@example.com> 1313584730 +51800"
    tree = repo.git("rev-parse", "HEAD^{tree}")
    odd.write_text(f"tree {tree}\nauthor {who}\ncommitter {who}\n\nOdd\n")
    tip = repo.git("hash-object", "-t", "commit", "-w", "--literally", "commit")

    [commit] = read_commits(repo.folder, tip, None)
    assert commit["at"].startswith("2011-") and parse_time(commit["at"], "at")


def test_a_dangling_link_does_not_spoil_the_next_read(repo):
    (repo.folder / "link").symlink_to("nowhere")
    repo.commit("Start", {"a.py": "x"})
    with closing(Blobs(repo.folder)) as blobs:
        with pytest.raises(Invalid):
            blobs.read("HEAD:link")
        assert blobs.read("HEAD:a.py") == b"x"
