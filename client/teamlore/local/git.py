"""Asks git about a folder."""

import os
import subprocess
import sys
from pathlib import Path

from teamlore_core.names import namespace_of_remote

# Git sets these for its hooks. They would make any folder pass for the root of that repository.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def git_program() -> str:
    """Return git's absolute path, or raise FileNotFoundError.

    Given a bare name, Windows and `shutil.which` look in the current folder first, and would run a
    `git.exe` that the repository holds. A relative entry of PATH does the same on any system.
    """
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in os.get_exec_path():
        file = Path(folder.strip('"'), name)
        if file.is_absolute() and os.access(file, os.X_OK) and file.is_file():
            return str(file)
    raise FileNotFoundError("git is not installed.")


def start_git(folder: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    """Start git with pipes to and from it. When they are closed, it ends."""
    environment = {
        name: text for name, text in os.environ.items() if name not in _OF_ONE_REPOSITORY
    }
    return subprocess.Popen(
        [git_program(), "-C", str(folder), *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
    )


def git(folder: Path, *arguments: str) -> str | None:
    """Return what git prints, or None if it fails or is not installed."""
    try:
        with start_git(folder, *arguments) as process:
            printed, _ = process.communicate()
    except OSError:
        return None
    return printed.decode(errors="replace").rstrip("\r\n") if process.returncode == 0 else None


def repository_root(folder: Path) -> Path | None:
    root = git(folder, "rev-parse", "--show-toplevel")
    return Path(root).resolve() if root else None


def current_branch(folder: Path) -> str | None:
    return git(folder, "symbolic-ref", "--quiet", "--short", "HEAD")


def remotes(folder: Path) -> list[str]:
    """Return the names of the remotes: `upstream`, then `origin`, then any others."""
    names = (git(folder, "remote") or "").split()
    return sorted(names, key=lambda name: (name != "upstream", name != "origin"))


def repository_name(folder: Path) -> str | None:
    """Return a name on which all clones and worktrees of a repository agree."""
    for remote in remotes(folder):
        if name := namespace_of_remote(git(folder, "remote", "get-url", remote) or ""):
            return name
    first_commit = git(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return f"local/{first_commit[:12]}" if first_commit else None
