"""Finds the memory folders, in which people keep memories as Markdown, and reads them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import platformdirs

from teamlore.instructions.passages import Passage, digest, read_passages
from teamlore.local.git import git_entries, repository_root
from teamlore.local.textfiles import real_path
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Scope
from teamlore_core.names import GLOBAL

# Stands in the ref of a committed passage, where any other has its user's id.
COMMITTED = "git"

_PROJECT_FOLDER = ".teamlore/memory"
_SCOPES: dict[str, Scope] = {scope: scope for scope in get_args(Scope)}
_SUFFIXES = (".md", ".markdown")


@dataclass
class Contents:
    """The passages by their `ref`, each with its file's name, and why some paths are `unread`."""

    passages: dict[str, tuple[str, Passage]]
    unread: dict[Path, str]


@dataclass(frozen=True)
class MemoryFolder:
    """It has a folder for each scope, such as `shared/`. A file's name is its path from here."""

    path: Path
    namespace: str
    in_project: bool

    def read(self, user_id: str) -> Contents:
        files, errors = self.files()
        unlisted = {Path(e.filename): f"{e.filename} cannot be read: {e.strerror}." for e in errors}
        contents = Contents({}, unlisted)
        tracked = set(git_entries(self.path, "ls-files", "-z") if self.in_project else ())
        for file in files:
            name = file.relative_to(self.path).as_posix()
            try:
                if self.in_project:
                    _check_trusted(file, scope_of(name), name in tracked)
                passages = read_passages(file)
            except Invalid as error:
                contents.unread[file] = str(error)
                continue
            # Refs are stored, and all clones must agree on that of a committed passage.
            prefix = f"memory/{COMMITTED if name in tracked else user_id}/{name}"
            for passage in passages:
                key = digest(passage.content, passage.title, passage.files)
                contents.passages[f"{prefix}#{key}"] = (name, passage)
        return contents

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
            return [p for p in self.path.iterdir() if p.name.lower() in _SCOPES and p.is_dir()]
        except OSError:
            return []

    def hide_personal(self) -> Iterator[str]:
        """Make git ignore a project's `personal/`, and yield a warning if that fails."""
        for top in self.scope_folders() if self.in_project else ():
            if top.name.lower() == "personal" and top.resolve() == top:
                try:
                    with suppress(FileExistsError), (top / ".gitignore").open("x") as stream:
                        stream.write("*\n")
                except OSError as error:
                    yield f"{top} cannot be hidden from git: {error.strerror}."


def memory_folders(namespace: str | None) -> list[MemoryFolder]:
    """Return the user's own folder and, in a project, the project's."""
    usual = platformdirs.user_config_path("teamlore", appauthor=False) / "memory"
    own = Path(os.environ.get("TEAMLORE_MEMORY_DIR") or usual).expanduser().resolve()
    project = (repository_root(Path.cwd()) or Path.cwd().resolve()) / _PROJECT_FOLDER
    folders = [MemoryFolder(own, GLOBAL, in_project=False)]
    if namespace and project != own:
        folders.append(MemoryFolder(project, namespace, in_project=True))
    return folders


def scope_of(name: str) -> Scope:
    return _SCOPES[name.partition("/")[0].lower()]


def _check_trusted(file: Path, scope: Scope, is_tracked: bool) -> None:
    """A repository may neither link to a file to have it sent, nor plant a personal memory."""
    if real_path(file) != file:
        raise Invalid(f"{file} was left out: links in a project's memory folder are not followed.")
    if scope == "personal" and is_tracked:
        raise Invalid(
            f"{file} was left out: git tracks it, so it is not personal. "
            "Move it to shared/, or take it out of git with `git rm --cached`."
        )
