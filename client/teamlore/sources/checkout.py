"""Where a checkout stands in its repository's history."""

import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from teamlore.git import current_branch, git, remotes

_USUAL_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_ANCESTORS = 200
_READ_BYTES = 1 << 16


@dataclass(frozen=True)
class Addition:
    """The commit that added a file. Paths start at the root, and follow later renames.

    `is_first` marks the root commit, or the commit where a shallow clone's history ends.
    """

    is_first: bool
    added: list[str]
    changed: list[str]
    deleted: int


@dataclass(frozen=True)
class _Change:
    status: str
    before: str
    path: str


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


def first_commits(folder: Path) -> dict[str, dict[str, str]]:
    """Return the `at` and `author` of each file's first commit, by its path in the folder."""
    log = git(
        folder, "log", "--diff-filter=A", "--no-renames", "--name-only", "--relative", "-z",
        "--no-show-signature", "--format=%x01%aI %aN", "--", ".",
    )  # fmt: skip
    found = {}
    for entry in (log or "").split("\x01")[1:]:
        heading, *names = (part.strip("\n") for part in entry.split("\0"))
        at, _, author = heading.partition(" ")
        facts = {"at": at, "author": author} if author else {"at": at}
        found.update(dict.fromkeys(filter(None, names), facts))
    return found


def additions(root: Path, paths: Iterable[str]) -> dict[str, Addition]:
    """Find the commit that added each committed path, reading history only as far as needed."""
    committed = git(root, "ls-tree", "-r", "-z", "--name-only", "HEAD") or ""
    wanted = set(paths) & set(committed.split("\0"))
    found: dict[str, Addition] = {}
    # What a path of the commit at hand is called now; None if another file has taken its name.
    today: dict[str, str | None] = {}
    for is_first, changes in _history(root) if wanted else ():
        named = [(change, today.get(change.path, change.path)) for change in changes]
        added = [name for change, name in named if name and change.status == "A"]
        changed = [name for change, name in named if name and change.status != "D"]
        addition = Addition(is_first, added, changed, len(changes) - len(changed))
        found |= dict.fromkeys(wanted.intersection(added), addition)
        wanted.difference_update(added)
        if not wanted:
            break
        today |= {change.path: None for change in changes if change.status == "R"}
        today |= {change.before: name for change, name in named if change.status == "R"}
    return found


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


def _history(root: Path) -> Iterator[tuple[bool, list[_Change]]]:
    """Yield whether each commit has no parent, and its changes, newest first."""
    command = [
        "git", "log", "--no-merges", "--date-order", "--root", "--find-renames", "--name-status",
        "-z", "--no-show-signature", "--no-color", "--format=:%P", "HEAD", "--",
    ]  # fmt: skip
    # When the reader stops early, the pipe closes and git ends.
    with subprocess.Popen(
        command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as log:
        assert log.stdout
        fields = _fields(log.stdout)
        commit: tuple[bool, list[_Change]] = (False, [])
        for field in fields:
            status = field.strip()
            if status.startswith(":"):
                yield commit
                commit = (status == ":", [])
            elif status:
                before = next(fields, "")
                path = next(fields, "") if status[0] in "RC" else before
                commit[1].append(_Change(status[0], before, path))
        yield commit


def _fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while block := stream.read(_READ_BYTES):
        *fields, rest = (rest + block).split(b"\0")
        yield from (field.decode(errors="replace") for field in fields)
