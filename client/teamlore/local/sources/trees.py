"""Lists and reads a folder's files, either as they are on disk or as they are committed.

A ref is a path from the folder, and `prefix` leads to the folder from the repository's root.
Without `deep`, only the files that lie directly in the folder are listed.
"""

import os
from pathlib import Path
from typing import NamedTuple

from teamlore.local.git import Blobs, git, git_entries, link_target, require_document_size
from teamlore_core.errors import Invalid

_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")
_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 40
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class WorkingTree:
    def __init__(self, folder: Path, root: Path | None, *, deep: bool) -> None:
        self.folder, self._root, self._deep = folder, root or folder, deep
        self.prefix = (root and git(folder, "rev-parse", "--show-prefix")) or ""

    def refs(self) -> list[str]:
        """List the files, without those that are hidden, ignored or someone else's packages."""
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        ignored = {self.folder / name for name in git_entries(self.folder, "ls-files", *options)}
        refs = []
        for parent, folders, names in os.walk(self.folder, onerror=_refuse_partial_listing):
            folders[:] = [
                name
                for name in folders
                if self._deep and _is_visible(f"{name}/") and Path(parent, name) not in ignored
            ]
            files = (Path(parent, name) for name in names if _is_visible(name))
            refs += [f.relative_to(self.folder).as_posix() for f in files if f not in ignored]
        return sorted(refs)

    def has(self, ref: str) -> bool:
        """Say whether there is such a file, listed or not."""
        return os.path.lexists(self.folder / ref)

    def absent(self) -> list[str]:
        """List what is not checked out. A submodule ends in a slash."""
        absent = []
        for entry in git_entries(self.folder, "ls-files", "-z", "-t", "--stage"):
            facts, _, ref = entry.partition("\t")
            if f" {_SUBMODULE} " in facts and not (self.folder / ref / ".git").exists():
                absent.append(f"{ref}/")
            elif facts.startswith("S ") and not (self.folder / ref).exists():  # A sparse checkout.
                absent.append(ref)
        return absent

    def target(self, ref: str) -> str | None:
        """Return the file's path from the root, past links; None if they lead somewhere private."""
        file = self.folder / ref
        return link_target(self._root, file) if file.is_symlink() else self.prefix + ref

    def read(self, ref: str) -> bytes:
        file = self.folder / ref
        try:
            require_document_size(file.stat().st_size)
            if not file.is_file():
                raise Invalid("It is not a plain file.")
            return file.read_bytes()
        except OSError as error:
            raise Invalid(f"{error.strerror or error}.") from None


class _Entry(NamedTuple):
    repository: Path
    mode: str
    id: str


class CommittedTree:
    """Like `WorkingTree`, but reads HEAD, with each submodule at the commit recorded for it."""

    def __init__(self, folder: Path, root: Path, *, deep: bool) -> None:
        self.folder, self._deep = folder, deep
        self.prefix = git(folder, "rev-parse", "--show-prefix") or ""
        self._blobs: dict[Path, Blobs] = {}
        listed = self._listed(root, "HEAD", "")
        if listed is None and git(root, "rev-parse", "--verify", "--quiet", "HEAD"):
            raise Invalid(f"git cannot list the files of {root}; `git fsck` there will say why.")
        self._entries = listed or {}
        ordered = sorted(self._entries.items())
        self._modes = {ref: entry.mode for path, entry in ordered if (ref := self._ref_of(path))}

    def refs(self) -> list[str]:
        return [ref for ref, mode in self._modes.items() if mode != _SUBMODULE]

    def has(self, ref: str) -> bool:
        return self.prefix + ref in self._entries

    def absent(self) -> list[str]:
        return [f"{ref}/" for ref, mode in self._modes.items() if mode == _SUBMODULE]

    def target(self, ref: str) -> str | None:
        # Links are followed a name at a time, as the system does, but among the committed files.
        reached: list[str] = []
        ahead, links = (self.prefix + ref).split("/"), 0
        while ahead and links < _MOST_LINKS:
            name = ahead.pop(0)
            entry = self._entries.get("/".join([*reached, name]))
            if entry and entry.mode == _LINK:
                written = self._content(entry).decode(errors="replace")
                if written.startswith("/"):
                    return None
                ahead, links = written.split("/") + ahead, links + 1
            elif name == "..":
                if not reached:
                    return None
                reached.pop()
            elif name not in ("", "."):
                reached.append(name)
        return "/".join(reached + ahead)

    def read(self, ref: str) -> bytes:
        entry = self._entries.get(self.target(ref) or "")
        if entry is None or entry.mode in (_LINK, _SUBMODULE):
            raise Invalid("It is a link to no committed file.")
        data = self._content(entry)
        if data.startswith(_LFS_POINTER):
            raise Invalid("Its content is in Git LFS. Pass --working-tree to read it from disk.")
        return data

    def uncommitted(self) -> list[str]:
        """List the files that are new, changed or deleted since HEAD."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
        listed = git_entries(self.folder, "--no-optional-locks", "status", *options)
        return [ref for entry in listed if (ref := self._ref_of(entry[len("XY ") :]))]

    def close(self) -> None:
        for blobs in self._blobs.values():
            blobs.close()

    def _listed(self, repository: Path, commit: str, place: str) -> dict[str, _Entry] | None:
        """List the whole repository, since a link may lead anywhere in it."""
        listed = git(repository, "ls-tree", "-r", "-z", commit)
        if listed is None:
            return None
        entries: dict[str, _Entry] = {}
        for line in filter(None, listed.split("\0")):
            facts, _, name = line.partition("\t")
            (mode, _, object_id), path, inner = facts.split(), place + name, None
            if mode == _SUBMODULE and (repository / name / ".git").exists():
                inner = self._listed(repository / name, object_id, f"{path}/")
            entries |= {path: _Entry(repository, mode, object_id)} if inner is None else inner
        return entries

    def _ref_of(self, path: str) -> str | None:
        ref = path.removeprefix(self.prefix)
        is_listed = path.startswith(self.prefix) and (self._deep or "/" not in ref)
        return ref if is_listed and _is_visible(ref) else None

    def _content(self, entry: _Entry) -> bytes:
        if entry.repository not in self._blobs:
            self._blobs[entry.repository] = Blobs(entry.repository)
        return self._blobs[entry.repository].read(entry.id)


Tree = WorkingTree | CommittedTree


def _is_visible(ref: str) -> bool:
    *folders, _ = names = ref.split("/")
    is_hidden = any(name.startswith(".") for name in names)
    return not (is_hidden or any(name in _SKIPPED_FOLDERS for name in folders))


def _refuse_partial_listing(error: OSError) -> None:
    # Going on would report the folder's documents as removed.
    raise Invalid(f"Cannot list {error.filename}: {error.strerror}.")
