"""A checkout's changes as a diff that is the same whatever the user's git settings."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from teamlore.cli.check.diffs import decode_diff
from teamlore.local.git import git_program
from teamlore_core.errors import Invalid

# Git's plumbing commands ignore most settings. These are the ones that they still obey.
_SETTINGS = (
    "core.quotePath=true",
    "core.splitIndex=false",
    "core.ignoreStat=false",
    "core.bigFileThreshold=64m",
    "diff.suppressBlankEmpty=false",
)
_PATCH = (
    "--patch", "--unified=3", "--find-renames", "-l5000", "--no-color", "--no-ext-diff",
    "--no-textconv", "--submodule=short", "--ignore-submodules=dirty",
)  # fmt: skip


def committed_changes(root: Path, base: str) -> str:
    return decode_diff(_git(root, "diff-tree", "-r", *_PATCH, base, "HEAD", "--"))


def working_changes(root: Path, base: str, paths: Sequence[str] = ()) -> str:
    """Include new files, by listing them in a copy of the index: the repository is not written."""
    own_index = root / os.fsdecode(_git(root, "rev-parse", "--git-path", "index").rstrip(b"\r\n"))
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        if own_index.exists():
            shutil.copy2(own_index, index)  # Git compares files' times with the index's own.
        entries = _untracked_entries(root)
        _git(root, "update-index", "--add", "-z", "--index-info", index=index, stdin=entries)
        for path in paths:
            if not _git(root, "ls-files", f"--with-tree={base}", "--", path, index=index):
                raise Invalid(f"There is no {path} here or in the base. Name files or folders.")
        return decode_diff(_git(root, "diff-index", *_PATCH, base, "--", *paths, index=index))


def _untracked_entries(root: Path) -> bytes:
    """An entry without a size or time makes git read the file itself."""
    empty = _git(root, "hash-object", "--stdin").strip()
    names = _git(root, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")
    # A name that ends in a slash is a repository of its own.
    files = (name for name in names if name and not name.endswith(b"/"))
    return b"".join(b"100644 %s\t%s\0" % (empty, name) for name in files)


def _git(root: Path, *arguments: str, index: Path | None = None, stdin: bytes = b"") -> bytes:
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIFF_OPTS"}
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    command = [git_program(), "--literal-pathspecs", *settings, *arguments]
    done = subprocess.run(command, cwd=root, env=environment, input=stdin, capture_output=True)
    if done.returncode:
        raise Invalid(f"git could not list the changes: {done.stderr.decode(errors='replace')}")
    return done.stdout
