"""Where a checkout stands in its repository's history."""

from pathlib import Path
from typing import Any

from teamlore.local.git import current_branch, git, remotes

_USUAL_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_ANCESTORS = 200


def main_line_commit(folder: Path) -> str | None:
    """Return the newest commit of HEAD's history that is on the main branch."""
    head = git(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    tips = main_branch_refs(folder)
    if head is None or not tips or f"refs/heads/{current_branch(folder)}" in tips:
        return head
    return git(folder, "merge-base", "HEAD", *tips)


def revision(folder: Path, commit: str = "HEAD") -> dict[str, Any] | None:
    """Describe the checkout to the server; None outside git or before the first commit."""
    options = (f"--max-count={_ANCESTORS}", "--no-show-signature", "--format=%H %cI")
    history = git(folder, "log", *options, commit, "--")
    if not history:
        return None
    (sha, at), *earlier = (line.split() for line in history.splitlines())
    branch, tips = current_branch(folder), main_branch_refs(folder)
    # A new branch is a side branch even before its first commit: its files may be edited already.
    is_named_aside = commit == "HEAD" and branch and tips and f"refs/heads/{branch}" not in tips
    return {
        "commit": sha,
        "at": at,
        "ancestors": [ancestor for ancestor, _ in earlier],
        "side_branch": bool(is_named_aside) or main_line_commit(folder) != sha,
    }


def is_shallow(folder: Path) -> bool:
    return git(folder, "rev-parse", "--is-shallow-repository") == "true"


def main_branch_refs(folder: Path) -> list[str]:
    """Return the local and remote refs of the main branch, or none if it cannot be told."""
    listed = (
        git(folder, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
        or ""
    ).splitlines()
    refs = {name: target for name, _, target in (line.partition(" ") for line in listed)}
    places = ["refs/heads", *(f"refs/remotes/{remote}" for remote in remotes(folder))]
    declared = (refs.get(f"{place}/HEAD", "").removeprefix(f"{place}/") for place in places[1:])
    for name in (*filter(None, declared), *_USUAL_MAIN_BRANCHES):
        if any(f"{place}/{name}" in refs for place in places):
            return [f"{place}/{name}" for place in places if f"{place}/{name}" in refs]
    return []
