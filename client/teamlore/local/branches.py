"""A branch is a task, which closes when the branch is merged. A worktree holds sessions."""

import hashlib
import socket
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from teamlore.local.git import (
    branch_prefixes,
    current_branch,
    git,
    main_branch_refs,
    resolve_commit,
)
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.errors import Forbidden
from teamlore_core.models.tasks import Closing, Task


def worktree_key(root: Path) -> str:
    """Name a worktree without telling the server its path."""
    place = f"{socket.gethostname()} {root.resolve()}"
    return hashlib.sha256(place.encode(errors="replace")).hexdigest()[:16]


def commit_at(root: Path, branch: str, moment: datetime) -> str | None:
    """Return the branch's latest commit from before that moment."""
    before, ref = f"--min-age={int(moment.timestamp())}", f"refs/heads/{branch}"
    return git(root, "rev-list", "-1", "--first-parent", before, ref, "--") or None


def update_tasks(client: Client, namespace: str, root: Path) -> None:
    """Record how far the current branch has come, and close the tasks of merged branches."""
    branch, head, tips = current_branch(root), resolve_commit(root, "HEAD"), main_branch_refs(root)
    with suppress(Forbidden):  # A reader has sessions, but may not change tasks.
        if branch and head and tips and not any(_is_ancestor(root, head, tip) for tip in tips):
            tasks = client.tasks(namespace, task=branch).items
            if tasks and not tasks[0].closed:
                client.update_task(namespace, branch, head=head)
        close_merged_tasks(client, namespace, root)


def close_merged_tasks(client: Client, namespace: str, root: Path) -> dict[str, Closing]:
    tips = main_branch_refs(root)
    tasks = client.tasks(namespace, limit=limits.PAGE_ITEMS).items if tips else []
    merged = [task.name for task in tasks if _is_merged(root, task, tips)]
    return {name: client.close_task(namespace, name) for name in merged}


def _is_merged(root: Path, task: Task, tips: list[str]) -> bool:
    refs = [prefix + task.name for prefix in branch_prefixes(root)]
    if set(refs) & set(tips):
        return False
    recorded = task.head and resolve_commit(root, task.head)
    if task.head and not recorded:
        return False  # A colleague has commits that have not reached this clone.
    heads = set(filter(None, [recorded, *(resolve_commit(root, ref) for ref in refs)]))
    is_on_main = heads and any(
        all(_is_ancestor(root, head, tip) or _is_squashed(root, head, tip) for head in heads)
        for tip in tips
    )
    # All that a new branch holds is on the main branch too, yet it has not been merged.
    return bool(is_on_main and (recorded or not _has_no_commits(root, task.name, heads, tips)))


def _has_no_commits(root: Path, branch: str, heads: set[str], tips: list[str]) -> bool:
    main_line = (git(root, "rev-list", "--first-parent", *tips, "--") or "").split()
    if heads <= set(main_line):
        return True
    # A `git pull` that merges takes the commit that the branch began at off the main line.
    moves = git(root, "log", "--walk-reflogs", "--format=%gs", f"refs/heads/{branch}", "--") or ""
    is_as_created = moves.startswith("branch: Created from") and "\n" not in moves
    return is_as_created and len(heads) == 1 and not moves.endswith(f"/{branch}")


def _is_ancestor(root: Path, commit: str, tip: str) -> bool:
    return git(root, "merge-base", "--is-ancestor", commit, tip) is not None


def _is_squashed(root: Path, commit: str, tip: str) -> bool:
    """Say whether the commit has changes, and merging them would now change nothing."""
    has_changes = git(root, "diff", "--name-only", f"{tip}...{commit}", "--")
    merged = git(root, "merge-tree", "--write-tree", tip, commit)
    return bool(has_changes) and merged == git(root, "rev-parse", f"{tip}^{{tree}}")
