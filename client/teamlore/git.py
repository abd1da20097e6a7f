"""Asks git about a folder."""

import subprocess
from pathlib import Path

from teamlore_core.names import namespace_of_remote


def git(folder: Path, *arguments: str) -> str | None:
    """Return what git prints, or None if it fails or is not installed."""
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments], capture_output=True, stdin=subprocess.DEVNULL
        )
    except OSError:
        return None
    return done.stdout.decode(errors="replace").rstrip("\r\n") if done.returncode == 0 else None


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
