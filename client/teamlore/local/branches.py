"""Branches as tasks, and worktrees as the homes of session memories."""

import hashlib
import socket
from datetime import datetime
from pathlib import Path

from teamlore.local.git import git, main_branch_refs, remotes, revision
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.models.tasks import Closing, Task


def worktree_key(root: Path) -> str:
    """Name a worktree without telling the server its path."""
    place = f"{socket.gethostname()} {root.resolve()}"
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]


def unmerged_head(root: Path) -> str | None:
    """Return HEAD if the main branch does not have it yet."""
    head, tips = git(root, "rev-parse", "--verify", "--quiet", "HEAD"), main_branch_refs(root)
    return (
        head if head and tips and not any(_is_ancestor(root, head, tip) for tip in tips) else None
    )


def is_on_side_branch(folder: Path) -> bool:
    """Say whether the folder's files may hold work that the main branch does not have."""
    checkout = revision(folder)
    return bool(checkout and checkout["side_branch"])


def commit_at(root: Path, branch: str, moment: datetime) -> str | None:
    """Return the branch's latest commit from before that moment."""
    before = f"--min-age={int(moment.timestamp())}"
    return (
        git(root, "rev-list", "-1", "--first-parent", before, f"refs/heads/{branch}", "--") or None
    )


def close_merged_tasks(client: Client, namespace: str, root: Path) -> dict[str, Closing]:
    tips = main_branch_refs(root)
    tasks = client.tasks(namespace, limit=limits.PAGE_ITEMS).items if tips else []
    merged = [task.name for task in tasks if _is_merged(root, task, tips)]
    return {name: client.close_task(namespace, name) for name in merged}


def _is_merged(root: Path, task: Task, tips: list[str]) -> bool:
    places = ["refs/heads", *(f"refs/remotes/{remote}" for remote in remotes(root))]
    refs = [f"{place}/{task.name}" for place in places]
    if set(refs) & set(tips):
        return False
    heads = {commit for ref in refs if (commit := _commit(root, ref))}
    recorded = task.head and _commit(root, task.head)
    if task.head and not recorded:
        return False  # A colleague has commits that have not reached this clone.
    heads |= {recorded} if recorded else set()
    is_within = heads and any(
        all(_is_ancestor(root, head, tip) or _is_squashed(root, head, tip) for head in heads)
        for tip in tips
    )
    # A branch that has no commit of its own yet is within the main branch too.
    return bool(is_within and (recorded or not _is_unbegun(root, task.name, heads, tips)))


def _is_unbegun(root: Path, branch: str, heads: set[str], tips: list[str]) -> bool:
    main_line = (git(root, "rev-list", "--first-parent", *tips, "--") or "").split()
    if heads <= set(main_line):
        return True
    # A `git pull` that merges takes the commit that it began at off the main line.
    moves = git(root, "log", "--walk-reflogs", "--format=%gs", f"refs/heads/{branch}", "--") or ""
    is_as_created = moves.startswith("branch: Created from") and "\n" not in moves
    return is_as_created and len(heads) == 1 and not moves.endswith(f"/{branch}")


def _commit(root: Path, name: str) -> str | None:
    return git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def _is_ancestor(root: Path, commit: str, tip: str) -> bool:
    return git(root, "merge-base", "--is-ancestor", commit, tip) is not None


def _is_squashed(root: Path, commit: str, tip: str) -> bool:
    """Say whether the commit has changes, and merging them would now change nothing."""
    has_changes = git(root, "diff", "--name-only", f"{tip}...{commit}", "--")
    merged = git(root, "merge-tree", "--write-tree", tip, commit)
    return bool(has_changes) and merged == git(root, "rev-parse", f"{tip}^{{tree}}")
