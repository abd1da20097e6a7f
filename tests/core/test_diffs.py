import shutil
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teamlore_core.diffs import parse_diff
from teamlore_core.errors import Invalid
from tests.harness import Shell

NAMES = ["x.py", "a/x.py", "b/b/y", "two words.txt", "x b/y z", "é/ü.py", 'q"t', "t\tb", "s\\l"]
LINES = [
    "one",
    "two",
    "",
    "-- a/x",
    "++ b/x",
    "@@ -1 +1 @@",
    "diff --git a/x b/x",
    "- ",
    "\f",
    "c\r",
]
TEXTS = st.builds(
    lambda lines, end: "\n".join(lines) + end,
    st.lists(st.sampled_from(LINES), max_size=8),
    st.sampled_from(["", "\n"]),
)
TREES = st.dictionaries(st.sampled_from(NAMES), TEXTS, max_size=4)
OPTIONS = st.lists(st.sampled_from(["-U0", "-U9", "--no-prefix", "-C", "--no-renames", "--color"]))
PLAIN = "--- a/x.py\n+++ b/x.py\n@@ -1,2 +1,2 @@\n keep\n-old\n+new\n"


def lines_of(text):
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def patched(text, file):
    old, new, at = lines_of(text), [], 0
    for hunk in file.hunks:
        before = [line[1:] for line in hunk.lines if line[0] != "+"]
        start = hunk.old_start - bool(before)
        assert old[start : start + len(before)] == before
        new += old[at:start] + [line[1:] for line in hunk.lines if line[0] != "-"]
        at = start + len(before)
    return new + old[at:]


def tree_of(shell, files):
    for each in shell.folder.iterdir():
        if each.name != ".git":
            shutil.rmtree(each) if each.is_dir() else each.unlink()
    for name, text in files.items():
        (shell.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shell.folder / name).write_bytes(text.encode())
    shell.git("add", "--all")
    return shell.git("write-tree")


def output(shell, *command):
    done = subprocess.run(command, cwd=shell.folder, env=shell.environment, capture_output=True)
    return done.stdout.decode()


def paths(text):
    return [(file.old, file.new) for file in parse_diff(text)]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("diffs"))
    shell.git("init", "--quiet")
    return shell


@settings(max_examples=50)
@given(before=TREES, after=TREES, options=OPTIONS)
def test_what_git_prints_is_read_as_git_means_it(repo, before, after, options):
    command = ["git", "diff", *options, tree_of(repo, before), tree_of(repo, after)]
    fields, expected = output(repo, *command, "--name-status", "-z").split("\0")[:-1], []
    while fields:
        status, source = fields.pop(0)[0], fields.pop(0)
        target = fields.pop(0) if status in "RC" else source
        expected.append((source, None if status in "AC" else source, status != "D" and target))

    files = parse_diff(output(repo, *command))

    assert [(f.old, f.new) for f in files] == [(old, new or None) for _, old, new in expected]
    for file, (source, _, _) in zip(files, expected, strict=True):
        assert patched(before.get(source, ""), file) == lines_of(after.get(file.new, ""))


@given(
    st.lists(st.sampled_from([*LINES, *PLAIN.split("\n"), "@@", 'diff --git "', "\\"]) | st.text())
)
def test_any_text_is_read_or_refused(lines):
    with suppress(Invalid):
        assert all(file.path for file in parse_diff("\n".join(lines)))


def test_a_mail_with_a_binary_file_a_mode_change_and_a_rename(shell):
    shell.git("init", "--quiet")
    shell.commit("First", {"run me.sh": "echo\n", "old.py": "a = 1\n", "z.py": "1\n"})
    (shell.folder / "run me.sh").chmod(0o755)
    changes = {"lögo.png": "\0\1", "old.py": None, "new.py": "a = 1\n", "z.py": "2\n"}
    shell.commit("Second\n\n--- not a file\n+++ nor this", changes)

    files = parse_diff(output(shell, "git", "format-patch", "-1", "--stdout"))

    assert [(f.old, f.new) for f in files] == [
        (None, "lögo.png"),
        ("old.py", "new.py"),
        ("run me.sh", "run me.sh"),
        ("z.py", "z.py"),
    ]
    assert files[-1].hunks[0].lines == ["-1", "+2"]


def test_plain_diffs_of_two_folders():
    text = (
        "diff -ruN old/x y.c new/x y.c\n--- old/x y.c\t2025-01-01 10:00:00 +0000\n"
        "+++ new/x y.c\t1970-01-01 00:00:00 +0000\n@@ -1 +0,0 @@\n-gone\n"
        "Binary files old/a.png and new/a.png differ\n"
        "--- z.c.orig\n+++ z.c\n@@ -1 +1 @@\n-a\n+b\n"
    )

    assert paths(text) == [("x y.c", None), ("a.png", "a.png"), ("z.c", "z.c")]


@pytest.mark.parametrize("text", ["\ufeff" + PLAIN, PLAIN.replace("\n", "\r\n"), PLAIN.rstrip()])
def test_a_diff_reads_the_same_however_it_was_saved(text):
    assert parse_diff(text) == parse_diff(PLAIN)


@pytest.mark.parametrize("header", ["@@ -1 +1 @@", "@@ -1,9 +1,9 @@", "@@"])
def test_counts_that_were_edited_by_hand_lose_no_line(header):
    files = parse_diff(PLAIN.replace("@@ -1,2 +1,2 @@", header) * 2)

    assert [file.signed("+") for file in files] == [["new"], ["new"]]


def test_nothing_is_no_change_and_other_text_is_refused():
    assert parse_diff(" \n") == []
    with pytest.raises(Invalid, match="not a unified diff"):
        parse_diff("fatal: bad revision 'main'")
