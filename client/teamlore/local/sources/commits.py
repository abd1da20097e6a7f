"""Reads `git log`: the commits to import, and the changes that each made to files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from teamlore.local.git import READ_BYTES, resolve_commit, start_git
from teamlore_core import limits
from teamlore_core.errors import Invalid

# NUL separates the fields, as it is the one character that no message or path can hold.
_LOG = (
    "log", "--date-order", "--root", "--raw", "--no-abbrev", "-z", "--no-show-signature",
    "--no-color", "--encoding=UTF-8", "--format=%H%x00%aI%x00%aN%x00%P%x00%B",
)  # fmt: skip


@dataclass(frozen=True)
class Version:
    """A file at one commit: its path from the root then, and the id of its content."""

    path: str
    blob: str


@dataclass(frozen=True)
class Change:
    """`status` is git's letter for it, such as A for added, or R for renamed."""

    status: str
    before: Version
    after: Version


@dataclass(frozen=True)
class Commit:
    id: str
    at: str
    author: str
    parents: list[str]
    message: str
    changes: list[Change] = field(default_factory=list)


def read_commits(root: Path, tip: str, imported: str | None) -> list[dict[str, Any]]:
    """Return the commits up to `tip`, oldest first, without merges and those already imported."""
    known = imported and resolve_commit(root, imported)
    span = [tip, f"^{known}"] if known else [tip]
    return [
        {
            "ref": commit.id,
            "author": commit.author or None,
            "at": commit.at,
            "message": commit.message.strip()[: limits.CONTENT_CHARS // 2],
            "files": [change.after.path for change in commit.changes[: limits.FILES_PER_MEMORY]],
        }
        for commit in read_log(root, "--no-merges", "--reverse", "--no-renames", *span)
    ]


def read_log(root: Path, *arguments: str) -> Iterator[Commit]:
    """Yield commits, children first, while git is still reading. Merges have no changes."""
    with start_git(root, *_LOG, *arguments, "--") as log:
        assert log.stdout
        fields, commit = _fields(log.stdout), None
        for text in map(str.strip, fields):
            if commit and text.startswith(":"):
                *_, old_blob, new_blob, status = text.split()
                old_path = next(fields, "")
                new_path = next(fields, "") if status[0] in "RC" else old_path
                before, after = Version(old_path, old_blob), Version(new_path, new_blob)
                commit.changes.append(Change(status[0], before, after))
            elif text:
                yield from [commit] if commit else []
                at, author, parents, message = (next(fields, "") for _ in range(4))
                commit = Commit(text, at, author, parents.split(), message)
        yield from [commit] if commit else []
    if log.returncode:
        raise Invalid(f"git could not read the history of {root}.")


def _fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while block := stream.read(READ_BYTES):
        *fields, rest = (rest + block).split(b"\0")
        yield from (each.decode(errors="replace") for each in fields)
