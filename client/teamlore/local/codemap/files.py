"""Lists, reads and hashes the files of a repository, or of a plain folder, for the code map."""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from pathspec import GitIgnoreSpec

from teamlore.local.file_kinds import is_left_out, language_of
from teamlore.local.git import git, link_target, repository_root
from teamlore.local.textfiles import real_path
from teamlore_core import limits
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.models.code import CodeFile
from teamlore_core.paths import normal_path
from teamlore_core.redaction import redact_credentials

# Stands for the content of a file that may hold secrets, as a hash would confirm a guess at them.
UNREAD = "unread"

_LARGEST_BYTES = 5_000_000
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_SNIFFED_CHARS = 4_000
_EXCLUDE_GENERATED = [
    f":(exclude,attr:linguist-{mark}{value})"
    for mark in ("generated", "vendored")
    for value in ("", "=true")
]
_OUTSIDE_SPARSE_CHECKOUT = "S"

_Rules = list[tuple[str, GitIgnoreSpec]]


@dataclass(frozen=True)
class Listing:
    """`refs` are paths from the root. The `absent` ones are outside a sparse checkout."""

    root: Path
    refs: frozenset[str]
    absent: frozenset[str]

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
    tags = _known_to_git(root) if root else dict.fromkeys(_walk(folder, "", []), "")
    root = root or folder
    wanted = [ref for ref in tags if not is_left_out(ref) and _is_storable(ref)]
    present = {ref for ref in wanted if _is_own_file(root, ref)}
    absent = {ref for ref in wanted if tags[ref] == _OUTSIDE_SPARSE_CHECKOUT} - present
    return Listing(root, frozenset(present | absent), frozenset(absent))


def text_of(file: Path) -> str | None:
    """Return the text, or None for a binary or huge file. Raise Invalid for another encoding."""
    if file.stat().st_size > _LARGEST_BYTES:
        return None
    data = file.read_bytes()
    try:
        text = decode_text(data)
    except Invalid:
        if b"\0" in data and not language_of(file.name):  # As git tells a binary file.
            return None
        raise
    head = text[:_SNIFFED_CHARS]
    return text if len(_CONTROL.findall(head)) <= 1 + len(head) // 100 else None


def content_hash(text: str) -> str:
    return _hash(text.encode())


def digest_of(content: str, file: CodeFile) -> str:
    """Join the hash of a file's text to one of its entry, which changes if an import moves."""
    return f"{content}-{_hash(msgspec.json.encode(file))}"


def has_digest(file: Path, digest: str) -> bool:
    """Say whether a file on disk still has the text from which the digest was made."""
    content = digest.partition("-")[0]
    with suppress(OSError, Invalid):
        if content == UNREAD:
            return file.is_file()
        text = text_of(file) if file.is_file() else None
        return text is not None and content_hash(text) == content
    return False


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _known_to_git(root: Path) -> dict[str, str]:
    options = ("-z", "-t", "--cached", "--others", "--exclude-standard")
    listed = git(root, "ls-files", *options, "--", ".", *_EXCLUDE_GENERATED)
    if listed is None:
        raise Invalid(f"git cannot list the files of {root}; `git status` there will say why.")
    return {entry[2:]: entry[0] for entry in listed.split("\0") if entry}


def _walk(root: Path, prefix: str, rules: _Rules) -> Iterator[str]:
    """List a folder that is in no repository, heeding its .gitignore files as git would."""
    try:
        entries = list(os.scandir(root / prefix))
        if (ignore := root / prefix / ".gitignore").is_file():
            lines = decode_text(ignore.read_bytes(), str(ignore)).split("\n")
            rules = [(prefix, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))), *rules]
    except OSError as error:
        # Going on would report the folder's files as removed.
        raise Invalid(f"Cannot read {error.filename}: {error.strerror}.") from None
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        ref = prefix + entry.name + ("/" if is_folder else "")
        if not (is_left_out(ref) or _is_ignored(ref, rules)):
            yield from _walk(root, ref, rules) if is_folder else [ref]


def _is_pattern(line: str) -> bool:
    """Git passes over the lines of a .gitignore that are not valid patterns."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(ref: str, rules: _Rules) -> bool:
    """The nearest .gitignore with a matching pattern decides."""
    verdicts = (spec.check_file(ref.removeprefix(prefix)).include for prefix, spec in rules)
    return next((each for each in verdicts if each is not None), False)


def _is_storable(ref: str) -> bool:
    """Say whether the server would store the path as it is, without masking or changing it."""
    is_text = not any(char < " " or "\ud800" <= char <= "\udfff" for char in ref)
    return is_text and len(ref) <= limits.KEY_CHARS and redact_credentials(normal_path(ref)) == ref


def _is_own_file(root: Path, ref: str) -> bool:
    """A link could hand the team any file on this machine, or one that git ignores."""
    real = real_path(root / ref)
    try:
        return (real == root / ref or bool(link_target(root, real))) and real.is_file()
    except PermissionError:
        return True  # Reading it reports the cause, and the map keeps what it had.
