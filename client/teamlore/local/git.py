"""Runs git, and answers questions about a repository, its branches and its files."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.remotes import namespace_of_remote, remote_alias

READ_BYTES = 1 << 16

# Git sets these for its hooks. They would make any folder pass for the root of that repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_USUAL_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_ANCESTORS = 200
_SSH_SECONDS = 2


def git(folder: Path, *arguments: str) -> str | None:
    """Return what git prints, or None if it fails or is not installed."""
    try:
        with start_git(folder, *arguments) as process:
            printed, _ = process.communicate()
    except OSError:
        return None
    return printed.decode(errors="replace").rstrip("\r\n") if process.returncode == 0 else None


def git_entries(folder: Path, *arguments: str) -> list[str]:
    """Return the entries that a command lists with `-z`, or none if it fails."""
    return [entry for entry in (git(folder, *arguments) or "").split("\0") if entry]


def start_git(folder: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    """Start git with pipes to and from it. It ends when they are closed."""
    return subprocess.Popen(
        [git_program(), "-C", str(folder), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={name: text for name, text in os.environ.items() if name not in _REPOSITORY_VARIABLES},
    )


def git_program() -> str:
    return _program("git")


def _program(name: str) -> str:
    """Return a program's absolute path, or raise FileNotFoundError.

    Given a bare name, Windows and `shutil.which` look in the current folder first, and would run a
    `git.exe` that the repository holds. A relative entry of PATH does the same on any system.
    """
    suffix = ".exe" if sys.platform == "win32" else ""
    for folder in os.get_exec_path():
        file = Path(folder.strip('"'), name + suffix)
        if file.is_absolute() and os.access(file, os.X_OK) and file.is_file():
            return str(file)
    raise FileNotFoundError(f"{name} is not installed.")


def repository_root(folder: Path) -> Path | None:
    root = git(folder, "rev-parse", "--show-toplevel")
    return Path(root).resolve() if root else None


def repository_name(folder: Path, *, keep_alias: bool = False) -> str | None:
    """Return a name on which all clones and worktrees of a repository agree.

    Release 0.1.0 kept an ssh alias in the name, and stored memories under that.
    """
    for remote in remotes(folder):
        url = git(folder, "remote", "get-url", remote) or ""
        if name := namespace_of_remote(url if keep_alias else _unaliased(url)):
            return name
    first_commit = git(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return f"local/{first_commit[:12]}" if first_commit else None


def _unaliased(url: str) -> str:
    """Put the real host in place of an ssh alias. `ssh -G` prints settings without connecting."""
    if alias := remote_alias(url):
        with suppress(OSError, subprocess.TimeoutExpired):
            command = [_program("ssh"), "-G", alias]
            done = subprocess.run(command, input=b"", capture_output=True, timeout=_SSH_SECONDS)
            # An IP address, perhaps a tunnel's, would be no name that others share.
            if host := re.search(rb"(?m)^hostname ([\w.-]+\.[A-Za-z]+)\r?$", done.stdout):
                return re.sub(rf"{re.escape(alias)}(?=:|/)(?!://)", host[1].decode(), url, count=1)
    return url


def remotes(folder: Path) -> list[str]:
    """Return the names of the remotes: `upstream`, then `origin`, then any others."""
    names = (git(folder, "remote") or "").split()
    return sorted(names, key=lambda name: (name != "upstream", name != "origin"))


def is_shallow(folder: Path) -> bool:
    return git(folder, "rev-parse", "--is-shallow-repository") == "true"


def git_tracks(root: Path, path: str | Path) -> bool:
    return bool(git(root, "--literal-pathspecs", "ls-files", "--", str(path)))


def git_ignores(root: Path, path: str | Path) -> bool:
    return git(root, "check-ignore", "--quiet", "--", str(path)) is not None


def link_target(root: Path, file: Path) -> str | None:
    """Return the path from the root that links lead to, or None if that place is private.

    A repository must not be able to have a file sent by linking to it, unless the file is one of
    its own: within it, outside `.git`, and not ignored by it or by a submodule.
    """
    real = Path(os.path.realpath(file))
    if not real.is_relative_to(root):
        return None
    path = real.relative_to(root)
    repositories = (root / each for each in path.parents if os.path.lexists(root / each / ".git"))
    if ".git" in map(str.lower, path.parts) or any(git_ignores(r, real) for r in repositories):
        return None
    return path.as_posix()


def has_tracked_link(root: Path, path: Path) -> bool:
    """Say whether the path, or a folder on it, is a link that came with the repository."""
    links = (each for each in (path, *path.parents) if root in each.parents and each.is_symlink())
    return any(git_tracks(root, link.relative_to(root).as_posix()) for link in links)


def resolve_commit(folder: Path, name: str) -> str | None:
    """Return the id of the commit that a name stands for, if this clone has it."""
    return git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def current_branch(folder: Path) -> str | None:
    return git(folder, "symbolic-ref", "--quiet", "--short", "HEAD")


def branch_prefixes(folder: Path) -> list[str]:
    """Return what the refs of local branches start with, and then those of each remote."""
    return ["refs/heads/", *(f"refs/remotes/{remote}/" for remote in remotes(folder))]


def main_branch_refs(folder: Path) -> list[str]:
    """Return the main branch's local and remote refs, or none if there is no such branch."""
    form = "--format=%(refname) %(symref)"
    lines = (git(folder, "for-each-ref", form, "refs/heads", "refs/remotes") or "").splitlines()
    refs = {name: target for name, _, target in (line.partition(" ") for line in lines)}
    prefixes = branch_prefixes(folder)
    declared = (refs.get(f"{prefix}HEAD", "").removeprefix(prefix) for prefix in prefixes[1:])
    for name in (*filter(None, declared), *_USUAL_MAIN_BRANCHES):
        if found := [prefix + name for prefix in prefixes if prefix + name in refs]:
            return found
    return []


def main_line_commit(folder: Path) -> str | None:
    """Return the newest commit of HEAD's history that is on the main branch."""
    head, tips = resolve_commit(folder, "HEAD"), main_branch_refs(folder)
    if head is None or not tips or f"refs/heads/{current_branch(folder)}" in tips:
        return head
    return git(folder, "merge-base", "HEAD", *tips)


def revision(folder: Path, commit: str = "HEAD") -> dict[str, Any] | None:
    """Describe the checkout to the server. Return None outside git or before the first commit."""
    options = (f"--max-count={_ANCESTORS}", "--no-show-signature", "--format=%H %cI")
    history = git(folder, "log", *options, commit, "--")
    if not history:
        return None
    (sha, at), *earlier = (line.split() for line in history.splitlines())
    branch, tips = current_branch(folder), main_branch_refs(folder)
    # A new branch is a side branch even before its first commit: its files may be edited already.
    is_other_branch = commit == "HEAD" and branch and tips and f"refs/heads/{branch}" not in tips
    return {
        "commit": sha,
        "at": at,
        "ancestors": [ancestor for ancestor, _ in earlier],
        "side_branch": bool(is_other_branch) or main_line_commit(folder) != sha,
    }


def is_on_side_branch(folder: Path) -> bool:
    """Say whether the folder's files may hold work that the main branch does not have."""
    checkout = revision(folder)
    return bool(checkout and checkout["side_branch"])


class Blobs:
    """Reads the committed content of any number of files through one git process."""

    def __init__(self, repository: Path) -> None:
        self._git = start_git(repository, "cat-file", "--batch", "--follow-symlinks")

    def read(self, name: str) -> bytes:
        """Return a blob, named by its id or as `COMMIT:PATH`."""
        requests, replies = self._git.stdin, self._git.stdout
        assert requests and replies
        with suppress(OSError):  # If git has ended, there is no reply, which is reported below.
            requests.write(f"{name}\n".encode())
            requests.flush()
        heading = replies.readline().split()
        if len(heading) == 2 and heading[1].isdigit():  # A link that leads nowhere, then its name.
            replies.read(int(heading[1]) + len(b"\n"))
        if len(heading) != 3 or not heading[2].isdigit():
            raise Invalid("git does not have its content, and could not fetch it.")
        size = int(heading[2])
        data = replies.read(min(size, limits.DOCUMENT_CHARS))
        left = size - len(data) + len(b"\n")
        while left and (skipped := replies.read(min(left, READ_BYTES))):
            left -= len(skipped)
        if left:
            raise Invalid("git ended while it was reading it.")
        require_document_size(size)
        return data

    def close(self) -> None:
        self._git.communicate()


def require_document_size(size: int) -> None:
    if size > limits.DOCUMENT_CHARS:
        raise Invalid(f"It is over the limit of {limits.DOCUMENT_CHARS // 10**6} MB.")
