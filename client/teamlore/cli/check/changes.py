"""Finds the commit that a change starts from, and gets the change from git as a diff.

The diff is the same whatever the user's git settings.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from teamlore.cli.check.diffs import decode_diff
from teamlore.local.git import (
    git,
    git_program,
    is_shallow,
    main_branch_refs,
    remotes,
    resolve_commit,
)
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
_TRIAL_MERGE_REF = re.compile(r"/(?:pull|merge-requests)/\d+/merge$", re.MULTILINE)


def find_base(root: Path, name: str | None) -> str:
    """Return where HEAD left the named branch or commit, by default the main branch.

    It fails rather than guess, as a wrong base would report other people's changes.
    """
    head = resolve_commit(root, "HEAD")
    if head is None and name is None:
        return _empty_tree(root)
    tips = _tips_named(root, name) if name else main_branch_refs(root)
    base = git(root, "merge-base", "HEAD", *tips) if tips else None
    if head and is_shallow(root) and not (base and _is_certain(root, base, head, tips)):
        return _base_of_trial_merge(root, head, name)
    if base:
        return base
    if tips:
        raise Invalid(f"HEAD shares no history with {name or 'the main branch'}; see --base.")
    problem = f"There is no branch or commit {name}" if name else "No main branch was found"
    fetch = f", or run: {_fetch_branches(root)}" if remotes(root) else "."
    raise Invalid(f"{problem} in this clone. Name another with --base{fetch}")


def committed_changes(root: Path, base: str, head: str = "HEAD", paths: Sequence[str] = ()) -> str:
    return decode_diff(_git(root, "diff-tree", "-r", *_PATCH, base, head, "--", *paths))


def staged_changes(root: Path) -> str:
    """Return what the next commit would change. A merge is others' work, so it is left out."""
    if resolve_commit(root, "MERGE_HEAD"):
        return ""
    base = resolve_commit(root, "HEAD") or _empty_tree(root)
    return decode_diff(_git(root, "diff-index", "--cached", *_PATCH, base, "--"))


def staged_text(root: Path, path: str) -> str:
    return _git(root, "cat-file", "blob", f":0:{path}").decode(errors="replace")


def working_changes(root: Path, base: str, paths: Sequence[str] = ()) -> str:
    """Return the diff to the working tree. New files are added to a copy of the index."""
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


def _empty_tree(root: Path) -> str:
    return git(root, "hash-object", "-t", "tree", "--stdin") or ""


def _untracked_entries(root: Path) -> bytes:
    """Return index entries for new files. They have no size or time, so git reads each file."""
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


def _tips_named(root: Path, name: str) -> list[str]:
    """Return the name's commit and its remote copies, as the local one may be missing or old."""
    refs = (f"refs/remotes/{remote}/{name}" for remote in remotes(root))
    copies = (git(root, "show-ref", "--verify", "--hash", ref) for ref in refs)
    return [tip for tip in (resolve_commit(root, name), *copies) if tip]


def _is_certain(root: Path, base: str, head: str, tips: list[str]) -> bool:
    """Whether `base` is right in a shallow clone, where a later cut may hide a newer one."""
    since = git(root, "log", "-1", "--no-show-signature", "--format=%cI", base, "--")
    cuts = git(root, "rev-list", "--max-parents=0", f"--since={since}", head, *tips, f"^{base}")
    return base == head or not cuts


def _base_of_trial_merge(root: Path, head: str, name: str | None) -> str:
    """Return the first parent, if HEAD is the merge that a forge makes for a pull request."""
    # Unlike `git log`, the raw commit names its parents even where history is cut off.
    headers, _, message = (git(root, "cat-file", "commit", head) or "").partition("\n\n")
    parents: list[str] = re.findall(r"^parent (\w+)$", headers, re.MULTILINE)
    refs = git(root, "for-each-ref", "--points-at", head, "--format=%(refname)") or ""
    if len(parents) != 2 or not (
        _TRIAL_MERGE_REF.search(refs) or message.startswith(f"Merge {parents[1]} into ")
    ):
        raise Invalid(
            f"This clone is too shallow to tell where HEAD left {name or 'the main branch'}. "
            f"Run: {_fetch_branches(root, '--unshallow')}"
        )
    if not resolve_commit(root, parents[0]):
        raise Invalid(
            "This clone lacks the commit that the pull request is merged into. "
            f"Run: git fetch --deepen=1 {_remote(root)} {head}"
        )
    return parents[0]


def _fetch_branches(root: Path, *flags: str) -> str:
    remote = _remote(root)
    return " ".join(["git fetch", *flags, remote, f'"+refs/heads/*:refs/remotes/{remote}/*"'])


def _remote(root: Path) -> str:
    return next(iter(remotes(root)), "origin")
