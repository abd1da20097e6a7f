"""Finds the memory folders, and reads their Markdown into passages."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import platformdirs

from teamlore.instructions.migrate.splitting import Piece, digest, read_pieces
from teamlore.local.git import git, repository_root
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Scope
from teamlore_core.names import GLOBAL

PROJECT_FOLDER = ".teamlore/memory"

_COMMITTED = "git"
_SCOPES: dict[str, Scope] = {scope: scope for scope in get_args(Scope)}
_SUFFIXES = (".md", ".markdown")


@dataclass(frozen=True)
class MemoryFolder:
    path: Path
    namespace: str
    in_project: bool

    def files(self) -> tuple[list[Path], list[OSError]]:
        """Return the Markdown files, and the errors of the folders that could not be listed."""
        files, errors = [], list[OSError]()
        for top in self.scope_folders():
            for parent, folders, names in os.walk(top, onerror=errors.append):
                folders[:] = [name for name in folders if not name.startswith(".")]
                shown = (name for name in names if not name.startswith("."))
                files += [Path(parent, name) for name in shown if name.lower().endswith(_SUFFIXES)]
        return sorted(files), errors

    def scope_folders(self) -> list[Path]:
        try:
            named = [each for each in self.path.iterdir() if each.name.lower() in _SCOPES]
            return [each for each in named if each.is_dir()]
        except OSError:
            return []

    def name_of(self, file: Path) -> str:
        return file.relative_to(self.path).as_posix()


@dataclass
class Reading:
    """The passages by their `ref`, each with its file's name."""

    passages: dict[str, tuple[str, Piece]] = field(default_factory=dict)
    unread: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def memory_folders(namespace: str | None) -> list[MemoryFolder]:
    """Return the user's own folder and, in a project, the project's."""
    usual = platformdirs.user_config_path("teamlore", appauthor=False) / "memory"
    own = Path(os.environ.get("TEAMLORE_MEMORY_DIR") or usual).expanduser().resolve()
    project = (repository_root(Path.cwd()) or Path.cwd().resolve()) / PROJECT_FOLDER
    folders = [MemoryFolder(own, GLOBAL, in_project=False)]
    if namespace and project != own:
        folders.append(MemoryFolder(project, namespace, in_project=True))
    return folders


def read_folder(folder: MemoryFolder, user_id: str) -> Reading:
    reading, tracked = Reading(), set[str]()
    if folder.in_project:
        tracked = set((git(folder.path, "ls-files", "-z") or "").split("\0"))
    files, errors = folder.files()
    for error in errors:
        reading.unread.append(Path(error.filename))
        reading.warnings.append(f"{error.filename} cannot be read: {error.strerror}.")
    for file in files:
        name = folder.name_of(file)
        try:
            if folder.in_project:
                _check_trusted(file, scope_of(name), name in tracked)
            pieces = read_pieces(file)
        except Invalid as error:
            reading.unread.append(file)
            reading.warnings.append(str(error))
            continue
        # Refs are stored. All clones agree on a committed passage's, and any other is its user's.
        prefix = f"memory/{_COMMITTED if name in tracked else user_id}/{name}"
        for piece in pieces:
            key = digest(piece.content, piece.title, piece.files)
            reading.passages[f"{prefix}#{key}"] = (name, piece)
    return reading


def is_committed(ref: str) -> bool:
    return ref.split("/")[1] == _COMMITTED


def passage_of(ref: str) -> str:
    """Return the part of a ref that stays the same when its file is committed."""
    return ref.split("/", 2)[2]


def scope_of(name: str) -> Scope:
    return _SCOPES[name.partition("/")[0].lower()]


def _check_trusted(file: Path, scope: Scope, is_tracked: bool) -> None:
    """A repository may neither link to a file to have it sent, nor plant a personal memory."""
    if Path(os.path.realpath(file)) != file:
        raise Invalid(f"{file} was left out: links in a project's memory folder are not followed.")
    if scope == "personal" and is_tracked:
        raise Invalid(
            f"{file} was left out: git tracks it, so it is not personal. "
            "Move it to shared/, or take it out of git with `git rm --cached`."
        )


def hide_personal(folder: MemoryFolder) -> Iterator[str]:
    for top in folder.scope_folders():
        if top.name.lower() == "personal" and top.resolve() == top:
            try:
                with suppress(FileExistsError), (top / ".gitignore").open("x") as stream:
                    stream.write("*\n")
            except OSError as error:
                yield f"{top} cannot be hidden from git: {error.strerror}."
