"""Lists the files of a repository, or of a plain folder, that are not ignored."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from teamlore.local.codemap.digests import text_of
from teamlore.local.file_kinds import is_left_out
from teamlore.local.git import git, repository_root
from teamlore_core import limits
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.paths import normal_path
from teamlore_core.redaction import redact_credentials

_MARKED_AS_OTHERS_WORK = [
    f":(exclude,attr:linguist-{mark}{value})"
    for mark in ("generated", "vendored")
    for value in ("", "=true")
]
_OUTSIDE_SPARSE_CHECKOUT = "S"

_Rules = list[tuple[str, GitIgnoreSpec]]


@dataclass(frozen=True)
class Listing:
    """`refs` are paths from the root. A sparse checkout lacks those that are `elsewhere`."""

    root: Path
    refs: frozenset[str]
    elsewhere: frozenset[str] = frozenset()

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def text(self, ref: str) -> str:
        """Return the text of a project's settings file, or none if it cannot be read."""
        try:
            return (ref in self.refs and text_of(self.root / ref)) or ""
        except (OSError, Invalid):
            return ""

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for ref in sorted(self.refs):
            found.setdefault(posixpath.basename(ref), []).append(ref)
        return found


def list_files(folder: Path) -> Listing:
    """List the whole repository that the folder is in, since imports lead anywhere in it."""
    root = repository_root(folder)
    tags = _known_to_git(root) if root else dict.fromkeys(_walk(folder), "")
    root = root or folder
    wanted = [ref for ref in tags if not is_left_out(ref) and _is_storable(ref)]
    present = {ref for ref in wanted if _is_file_within(root, ref)}
    elsewhere = {ref for ref in wanted if tags[ref] == _OUTSIDE_SPARSE_CHECKOUT} - present
    return Listing(root, frozenset(present | elsewhere), frozenset(elsewhere))


def _known_to_git(root: Path) -> dict[str, str]:
    listed = git(
        root, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard",
        "--", ".", *_MARKED_AS_OTHERS_WORK,
    )  # fmt: skip
    if listed is None:
        raise Invalid(f"git cannot list the files of {root}; `git status` there will say why.")
    return {entry[2:]: entry[0] for entry in listed.split("\0") if entry}


def _walk(root: Path) -> Iterator[str]:
    waiting: list[tuple[str, _Rules]] = [("", [])]
    while waiting:
        prefix, rules = waiting.pop()
        try:
            entries = list(os.scandir(root / prefix))
            if (ignore := root / prefix / ".gitignore").is_file():
                rules = [(prefix, _spec(decode_text(ignore.read_bytes(), str(ignore)))), *rules]
        except OSError as error:
            # Going on would report the folder's files as removed.
            raise Invalid(f"Cannot read {error.filename}: {error.strerror}.") from None
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            ref = prefix + entry.name + ("/" if is_folder else "")
            if is_left_out(ref) or _is_ignored(ref, rules):
                continue
            if is_folder:
                waiting.append((ref, rules))
            else:
                yield ref


def _spec(text: str) -> GitIgnoreSpec:
    """Like git, pass over the lines that are no pattern."""
    return GitIgnoreSpec.from_lines(filter(_is_pattern, text.split("\n")))


def _is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(ref: str, rules: _Rules) -> bool:
    """The nearest .gitignore that has a view decides."""
    views = (spec.check_file(ref.removeprefix(prefix)).include for prefix, spec in rules)
    return next((view for view in views if view is not None), False)


def _is_storable(ref: str) -> bool:
    """The server would keep any other path under a name that no file has."""
    is_text = not any(char < " " or "\ud800" <= char <= "\udfff" for char in ref)
    return is_text and len(ref) <= limits.KEY_CHARS and redact_credentials(normal_path(ref)) == ref


def _is_file_within(root: Path, ref: str) -> bool:
    # A link out of the repository could hand the team any file on this machine.
    real = Path(os.path.realpath(root / ref))
    try:
        return real.is_relative_to(root) and real.is_file()
    except PermissionError:
        return True  # Reading it reports the cause, and the map keeps what it had.
