"""What git knows of each file's past, followed through renames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from teamlore.local.git import git, is_shallow, start_git

_READ_BYTES = 1 << 16

# What each renamed path of a commit is called now; None if another file has taken its name.
_Names = dict[str, str | None]


@dataclass(frozen=True)
class Version:
    """A file at one commit: its path from the root then, and the id of its content."""

    path: str
    blob: str


@dataclass(frozen=True)
class Edit:
    at: str
    before: Version
    after: Version


@dataclass(frozen=True)
class Addition:
    """The commit that added a file. Paths start at the root, and follow later renames."""

    at: str
    author: str
    is_first: bool
    added: list[str]
    changed: list[str]
    deleted: int


@dataclass
class History:
    """`edits` are newest first. There is no `addition` if a shallow clone ends before it."""

    edits: list[Edit] = field(default_factory=list)
    addition: Addition | None = None


@dataclass(frozen=True)
class _Change:
    status: str
    before: Version
    after: Version


@dataclass(frozen=True)
class _Commit:
    id: str
    at: str
    author: str
    parents: list[str]
    changes: list[_Change] = field(default_factory=list)


def histories(root: Path, paths: Iterable[str]) -> dict[str, History]:
    """Return the history of each committed path, reading back only as far as needed."""
    committed = git(root, "ls-tree", "-r", "-z", "--name-only", "HEAD") or ""
    wanted = set(paths) & set(committed.split("\0"))
    found = {path: History() for path in wanted}
    is_cut_off = is_shallow(root)
    # By commit, since two branches may each add an `0014.md` before one of them is renumbered.
    names: dict[str, _Names] = {}
    for commit in _commits(root) if wanted else ():
        today = names.pop(commit.id, {})
        named = [(c, today.get(c.after.path, c.after.path)) for c in commit.changes]
        for change, name in named:
            if name in wanted and change.status in "MR":
                found[name].edits.append(Edit(commit.at, change.before, change.after))
        added = [name for change, name in named if name and change.status == "A"]
        changed = [name for change, name in named if name and change.status != "D"]
        deleted = len(named) - len(changed)
        is_first = not commit.parents
        addition = Addition(commit.at, commit.author, is_first, added, changed, deleted)
        # Where a shallow clone ends, every file seems to have been added.
        for name in wanted.intersection(added):
            found[name].addition = None if is_first and is_cut_off else addition
        wanted.difference_update(added)
        if not wanted:
            break
        if renames := [(change, name) for change, name in named if change.status == "R"]:
            today = today | {change.after.path: None for change, _ in renames}
            today |= {change.before.path: name for change, name in renames}
        for parent in commit.parents:
            names[parent] = _joined(names.get(parent, today), today)
    return found


def _joined(ours: _Names, theirs: _Names) -> _Names:
    """Where branches part, a path has the name that either of them knows for it."""
    if ours is theirs:
        return ours
    return ours | {path: name for path, name in theirs.items() if name or path not in ours}


def _commits(root: Path) -> Iterator[_Commit]:
    """Yield the commits, children first, and merges without changes."""
    with start_git(
        root, "log", "--date-order", "--root", "--find-renames", "--raw",
        "--no-abbrev", "-z", "--no-show-signature", "--no-color", "--encoding=UTF-8",
        "--format=%H%x00%aI%x00%aN%x00%P", "HEAD", "--",
    ) as log:  # fmt: skip
        assert log.stdout
        fields, commit = _fields(log.stdout), None
        for text in map(str.strip, fields):
            if commit and text.startswith(":"):
                *_, old_blob, new_blob, status = text.split()
                old_path = next(fields, "")
                new_path = next(fields, "") if status[0] in "RC" else old_path
                before, after = Version(old_path, old_blob), Version(new_path, new_blob)
                commit.changes.append(_Change(status[0], before, after))
            elif text:
                yield from [commit] if commit else []
                at, author, parents = (next(fields, "") for _ in range(3))
                commit = _Commit(text, at, author, parents.split())
        yield from [commit] if commit else []


def _fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while block := stream.read(_READ_BYTES):
        *fields, rest = (rest + block).split(b"\0")
        yield from (each.decode(errors="replace") for each in fields)
