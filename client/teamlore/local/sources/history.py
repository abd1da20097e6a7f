"""Reads `git log`: the commits to import, and when each document was added and retired.

Whether a record is retired is for the server to say. This module knows only the plain ways of
saying so, and for any other gives no date rather than a wrong one.
"""

import heapq
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO, Any

from teamlore.local.file_kinds import is_for_secrets, is_left_out
from teamlore.local.git import (
    READ_BYTES,
    Blobs,
    git,
    git_entries,
    is_shallow,
    resolve_commit,
    start_git,
)
from teamlore_core import limits
from teamlore_core.decoding import decode_text
from teamlore_core.diffs import parse_diff
from teamlore_core.errors import Invalid
from teamlore_core.line_hashes import line_hashes

# NUL separates the fields, as it is the one character that no message or path can hold.
_LOG = (
    "log", "--date-order", "--root", "--raw", "--no-abbrev", "-z", "--no-show-signature",
    "--no-color", "--encoding=UTF-8", "--format=%H%x00%aI%x00%aN%x00%P%x00%B",
)  # fmt: skip
# Git accepts a date in a zone such as +518:00, which nothing else can read.
_IMPOSSIBLE_ZONE = re.compile(r"[+-](?![01]\d:[0-5]\d$)\d++:\d++$")

_WORD = r"(?:super[sc]e+ded|deprecated|obsoleted?|replaced|retired)"
_RECORD = r"(?:decision|record|document|proposal|design|adr|rf[cd]|[a-z]ep|[a-z]ip)"
_MARKUP = r"(?:[\W_](?<!\[ )){0,40}"  # Up to an empty tick box.
_BY_NOTHING = r"(?![ _-]by[^\w\n]*+(?:$|n/?a\b|none\b|null\b))"
_STATEMENT = re.compile(
    rf"""(?: ^(?:[^\w\n]|_)*+ (?:status|state) {_MARKUP} {_WORD}  # A field, a cell or a section
           | \[x\] [^\w\n]*+ {_WORD}
           | ^\#.* [(\[] {_WORD} [)\]]
           | \bthis\ (?:\w+\ )?{_RECORD}\ (?:is|was|has\ been)\ (?:now\ )? [*_]*+ {_WORD}
           | ^["']? {_WORD} (?=[_-]by\b)
           # A line of its own. The capital tells it from the middle of a wrapped sentence.
           | ^(?:[^\w\n[\#]|_)*+ (?-i:(?=[A-Z])) {_WORD} (?=[^\w\n:]*+(?:$|(?:by|on|since)\b|\d))
        ) (?![a-z]) {_BY_NOTHING}""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_COMMENT_OR_CODE = re.compile(r"<!--.*?(?:-->|\Z)|```.*?```", re.DOTALL)
_FOLDER = re.compile(rf"(?:^|/)[\d_-]*(?:{_WORD}|archived?)/", re.IGNORECASE)

# What each renamed path of a commit is called now; None if another file has taken its name.
_Names = dict[str, str | None]

# Only the subject counts, as a squashed branch may list a revert among its other work. Reverting a
# revert is the team's own way of trying again.
_REVERT = re.compile(
    r"(?:\w+(?:\([^()]*\))?!?: )?revert(?:s|ed|ing)?\b(?!\W*revert)", re.IGNORECASE
)
_DIFF = ("diff-tree", "-r", "--patch", "--find-renames", "--unified=0", "--no-ext-diff")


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


@dataclass(frozen=True)
class Addition:
    """The commit that added a file, and the status and present path of all that it changed."""

    commit: Commit
    files: list[tuple[str, str | None]]


@dataclass
class History:
    """`edits` are dated, newest first. There is no `addition` if a shallow clone ends before it."""

    edits: list[tuple[str, Change]] = field(default_factory=list)
    addition: Addition | None = None


def read_commits(
    root: Path, tip: str, imported: str | None, since: str | None = None
) -> list[dict[str, Any]]:
    """Return the commits up to `tip`, oldest first, without merges and those already imported."""
    known = imported and resolve_commit(root, imported)
    span = [tip, f"^{known}"] if known else [tip]
    span += [f"--since={since}"] if since else []
    return [
        {
            "ref": commit.id,
            "author": commit.author or None,
            "at": commit.at,
            "message": commit.message.strip()[: limits.CONTENT_CHARS // 2],
            "files": [change.after.path for change in commit.changes[: limits.FILES_PER_MEMORY]],
        }
        | ({"undone": undone} if (undone := _undone_by(root, commit.id, commit.message)) else {})
        for commit in _read_log(root, "--no-merges", "--reverse", "--no-renames", *span)
    ]


def histories(root: Path, paths: Iterable[str]) -> dict[str, History]:
    """Return the history of each committed path through renames, reading no further than needed."""
    wanted = set(paths) & set(git_entries(root, "ls-tree", "-r", "-z", "--name-only", "HEAD"))
    found = {path: History() for path in wanted}
    is_cut_off = is_shallow(root)
    # By commit, since two branches may each add an `0014.md` before one of them is renumbered.
    names: dict[str, _Names] = {}
    for commit in _read_log(root, "--find-renames", "HEAD", strict=False) if wanted else ():
        today = names.pop(commit.id, {})
        named = [(c, today.get(c.after.path, c.after.path)) for c in commit.changes]
        for change, name in named:
            if name in wanted and change.status in "MR":
                found[name].edits.append((commit.at, change))
        added = [name for change, name in named if name and change.status == "A"]
        addition = Addition(commit, [(change.status, name) for change, name in named])
        # Where a shallow clone ends, every file seems to have been added.
        for name in wanted.intersection(added):
            found[name].addition = addition if commit.parents or not is_cut_off else None
        wanted.difference_update(added)
        if not wanted:
            break
        if renames := [(change, name) for change, name in named if change.status == "R"]:
            today = today | {change.after.path: None for change, _ in renames}
            today |= {change.before.path: name for change, name in renames}
        for parent in commit.parents:
            names[parent] = _joined(names.get(parent, today), today)
    return found


def says_retired(ref: str, text: str) -> bool:
    return bool(_FOLDER.search(ref) or _STATEMENT.search(_COMMENT_OR_CODE.sub("", text)))


def retired_at(history: History, blobs: Blobs, prefix: str) -> str | None:
    """Return when an edit or a move retired the file. `prefix` is the imported folder."""

    @cache
    def is_retired(version: Version) -> bool:
        text = decode_text(blobs.read(version.blob))
        return says_retired(version.path.removeprefix(prefix), text)

    with suppress(Invalid):
        for at, change in history.edits:
            if is_retired(change.before) != is_retired(change.after):
                return at if is_retired(change.after) else None
    return None


def _joined(ours: _Names, theirs: _Names) -> _Names:
    """Where branches fork, a path has the name that either of them knows for it."""
    if ours is theirs:
        return ours
    return ours | {path: name for path, name in theirs.items() if name or path not in ours}


def _read_log(root: Path, *arguments: str, strict: bool = True) -> Iterator[Commit]:
    """Yield commits, children first. Merges have no changes. If `strict`, git must read all."""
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
                commit = Commit(
                    text, _IMPOSSIBLE_ZONE.sub("Z", at), author, parents.split(), message
                )
        yield from [commit] if commit else []
    if strict and log.returncode:
        raise Invalid(f"git could not read the history of {root}.")


def _fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while block := stream.read(READ_BYTES):
        *fields, rest = (rest + block).split(b"\0")
        yield from (each.decode(errors="replace") for each in fields)


def _undone_by(root: Path, commit: str, message: str) -> list[int]:
    """Hash some of the lines that a revert undid, so that the check knows them if they return."""
    if not _REVERT.match(message):
        return []
    # A revert's own diff, turned round, needs no reference to the commit that it reverts.
    files = parse_diff(git(root, *_DIFF, commit, f"{commit}^", "--") or "")
    # A lock file comes out differently each time.
    kept = (file for file in files if not (is_left_out(file.path) or is_for_secrets(file.path)))
    hashes = {each for file in kept for each in line_hashes(file, is_redacted=False)}
    return heapq.nsmallest(limits.HASHES_PER_REVERT, hashes)
