"""What is sent to the check: the right change, whole, and without secrets."""

import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.cli.check.changes import find_base, working_changes
from teamlore.cli.check.diffs import decode_diff, prepare_diff
from teamlore_core.errors import Invalid
from teamlore_core.redaction import redact_credentials

LONG = "".join(f"line {number}\n\n" for number in range(30))


@pytest.fixture
def repo(shell, monkeypatch):
    monkeypatch.setenv("HOME", str(shell.home))
    shell.git("init", "--initial-branch", "main")
    return shell


@pytest.fixture
def forked(repo):
    """Both `main` and `idea` have moved on since they parted."""
    repo.commit("one", {"shared.py": "1"})
    repo.commit("two", {"earlier.py": "1"})
    repo.git("switch", "--create", "idea")
    repo.commit("mine", {"mine.py": "1"})
    repo.git("switch", "main")
    repo.commit("theirs", {"theirs.py": "1"})
    return repo


def changed(folder, base=None):
    diff = working_changes(folder, find_base(folder, base))
    return re.findall(r"^diff --git .* b/(.*)$", diff, re.MULTILINE)


def cloned(repo, *options):
    repo.git("clone", *options, repo.folder.as_uri(), repo.home / "clone")
    return repo.home / "clone"


def follow_advice(repo, clone):
    with pytest.raises(Invalid, match="Run: git fetch") as refusal:
        changed(clone)
    repo.git(*shlex.split(str(refusal.value).partition("Run: git ")[2]), folder=clone)


def file_diff(name, *lines):
    olds, news = (sum(line[0] != sign for line in lines) for sign in "+-")
    head = f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1,{olds} +1,{news} @@\n"
    return head + "".join(f"{line}\n" for line in lines)


def test_git_settings_change_nothing_and_nothing_is_written(repo, monkeypatch):
    base = repo.commit("one", {"a.py": LONG, "old.py": LONG.upper(), "same.py": "1", "gone": "x"})
    repo.commit("two", {".gitattributes": "*.py diff=odd", ".gitignore": "*.log"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{base},module")
    repo.git("init", "nested")
    (repo.folder / "module").mkdir()
    (repo.folder / "old.py").rename(repo.folder / "new näme.py")
    (repo.folder / "gone").unlink()
    files = {"a.py": LONG.replace("line 9", "café").encode("cp1252"), "same.py": b"1"}
    for name, content in (files | {"logo.png": b"\0\1", "run.log": b"x", "empty": b""}).items():
        (repo.folder / name).write_bytes(content)
    index = (repo.folder / ".git/index").read_bytes()

    diff = working_changes(repo.folder, base)
    for expected in (
        "\n \n-line 9\n+caf\ufffd",
        'rename from old.py\nrename to "new n\\303\\244me.py"',
        "Binary files /dev/null and b/logo.png differ",
        "a/gone b/gone\ndeleted file",
        "a/empty b/empty\nnew file",
        "+Subproject commit",
    ):
        assert expected in diff
    assert not re.search("same.py|run.log|nested", diff)

    (repo.home / ".gitconfig").write_text(
        "[color]\nui=always\n[core]\nquotePath=false\nsplitIndex=true\n"
        "[diff]\nexternal=false\nnoprefix=true\nmnemonicPrefix=true\nrelative=true\nrenames=false\n"
        "context=0\nsubmodule=log\nsuppressBlankEmpty=true\nignoreSubmodules=all\n"
        '[diff "odd"]\ntextconv=false\ncommand=false\n'
    )
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=0")
    assert working_changes(repo.folder, base) == diff
    assert (repo.folder / ".git/index").read_bytes() == index


def test_before_the_first_commit_every_file_is_new(repo):
    (repo.folder / "first.py").write_text("1")
    assert changed(repo.folder) == ["first.py"]


def test_a_path_that_names_nothing_is_refused_and_a_deleted_one_is_not(repo):
    base = repo.commit("one", {"src/a.py": "1", "src/b.py": "2"})
    repo.commit("two", {"src/a.py": None})
    assert "src/a.py" in working_changes(repo.folder, base, ["src/a.py", "src/"])
    with pytest.raises(Invalid, match=r"no src/\*\.py"):
        working_changes(repo.folder, base, ["src/*.py"])


def test_a_file_of_secrets_is_sent_by_name_alone(repo):
    for name in (".env", "secrets.prod.yml", "secrets.tfstate", "password.rb"):
        (repo.folder / name).write_text(f"NAME=inside{name}\n")
    parts, warnings = prepare_diff(working_changes(repo.folder, find_base(repo.folder, None)))
    assert "b/.env" in parts[0] and "may hold secrets (3)" in warnings[0]
    assert re.findall("inside(.*)", parts[0]) == ["password.rb"]


def test_the_main_branchs_own_changes_are_left_out(forked):
    clone = cloned(forked, "--branch", "idea")
    assert changed(clone) == changed(clone, "main") == ["mine.py"]
    forked.git("branch", "main", "HEAD~2", folder=clone)
    assert changed(clone, "main") == ["mine.py"]
    assert changed(clone, "HEAD") == []
    with pytest.raises(Invalid, match="no branch or commit mian"):
        changed(clone, "mian")


def test_a_shallow_branch_is_told_what_to_fetch_even_if_it_ends_in_a_merge(forked):
    forked.git("switch", "idea")
    forked.git("merge", "main")
    forked.git("switch", "main")
    clone = cloned(forked, "--depth=2", "--branch", "idea")
    follow_advice(forked, clone)
    assert changed(clone) == ["mine.py"]


def test_an_old_merge_base_is_not_trusted_across_a_gap_in_history(forked):
    clone = cloned(forked, "--branch", "idea")
    forked.git("branch", "main", "HEAD~2", folder=clone)
    forked.commit("more", {"more.py": "1"})
    forked.git("fetch", "--depth=1", "origin", "main", folder=clone)
    follow_advice(forked, clone)
    assert changed(clone) == ["mine.py"]


def test_a_pull_requests_merge_commit_is_compared_with_its_first_parent(forked):
    base, head = forked.git("rev-parse", "main", "idea").split()
    forked.git("switch", "--create", "trial")
    forked.git("merge", "idea", "--message", f"Merge {head} into {base}")
    forked.git("switch", "main")
    clone = cloned(forked, "--depth=1", "--branch", "trial")
    follow_advice(forked, clone)
    assert changed(clone) == changed(clone, "main") == ["mine.py"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_saved_diff_reads_like_a_clean_one(encoding, line_end):
    diff = file_diff("a.py", "-tea", "+café")
    assert decode_diff(diff.replace("\n", line_end).encode(encoding)) == diff


def test_a_file_in_another_encoding_is_named_and_spoils_no_other():
    clean, legacy = file_diff("a.py", "+Zürich"), file_diff("old.py", "+import café, redis")
    parts, warnings = prepare_diff(decode_diff(clean.encode() + legacy.encode("cp1252")))
    assert parts == [clean + legacy.replace("é", "\ufffd")]
    assert [each.partition("UTF-8: ")[2] for each in warnings] == ["old.py."]


def test_redaction_takes_the_secrets_and_leaves_every_line():
    begin, end = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
    old, new, token = "Old0" * 16, "New0" * 16, "sk-" + "Abc1" * 8
    diff = (
        file_diff("parser.py", f'+START = "{begin}"', "+import redis")
        + file_diff("notes.md", f" {begin}", f"-{old}", "-Old1==", f"+{new}", f" {end}")
        + file_diff("keys.txt", f"-{token}")
    )
    (sent,) = map(redact_credentials, prepare_diff(diff)[0])
    assert not re.search("Old|New|Abc", sent) and "+import redis" in sent
    assert [line[:1] for line in sent.split("\n")] == [line[:1] for line in diff.split("\n")]


@given(st.lists(st.lists(st.text("ab @-+", max_size=40), min_size=1, max_size=20), max_size=30))
def test_parts_fit_and_name_every_file(contents):
    files = [file_diff(n, *(f"+{line}" for line in lines)) for n, lines in enumerate(contents)]
    parts, warnings = prepare_diff("".join(files), part_chars=600)
    sent = "".join(parts)
    assert all(len(part) <= 600 for part in parts)
    assert re.findall(r"^diff --git a/(\d+)", sent, re.MULTILINE) == [*map(str, range(len(files)))]
    by_name = sum(map(int, re.findall(r"largest files \((\d+)\)", " ".join(warnings))))
    assert by_name == sum(file not in sent for file in files)
