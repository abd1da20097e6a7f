"""Whether git tracks or ignores a file, and the `info/exclude` entries that hide sync's own."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from teamlore.local.git import git, git_ignores, git_tracks, repository_root
from teamlore.local.textfiles import TextFile, real_path

_COMMENT = "# teamlore sync"


@dataclass(frozen=True)
class RepositoryFile:
    """A file in a worktree. Its `name` is from the root."""

    root: Path
    name: str

    @classmethod
    def of(cls, file: Path) -> "RepositoryFile | None":
        """Look past links: a file in the home folder may live in a repository of dotfiles."""
        file = real_path(file)
        root = repository_root(next(each for each in file.parents if each.is_dir()))
        if not (root and file.is_relative_to(root)):
            return None
        return cls(root, file.relative_to(root).as_posix())

    def is_ignored_by_user(self) -> bool:
        """Say whether git would ignore it without sync's entries, those of any worktree."""
        by_exclude = "info/exclude:" in self._deciding_rule()
        any_entry = rf"^{_COMMENT} \w+\r?\n{re.escape(self._pattern())}\r?$"
        is_by_sync = by_exclude and re.search(any_entry, self._exclude_file().text, re.MULTILINE)
        return git_ignores(self.root, self.name) and not is_by_sync

    def can_be_excluded(self) -> bool:
        """A `!` line in a `.gitignore` outranks `info/exclude`."""
        return not self._deciding_rule() or git_ignores(self.root, self.name)

    def exclude(self) -> None:
        file = self._exclude_file()
        if not self._entry().search(file.text):
            file.write(f"{self._comment()}\n{self._pattern()}\n{file.text}")

    def stop_excluding(self) -> None:
        file = self._exclude_file()
        if (text := self._entry().sub("", file.text)) != file.text:
            file.write(text)

    def _deciding_rule(self) -> str:
        return git(self.root, "check-ignore", "--verbose", "--", self.name) or ""

    def _exclude_file(self) -> TextFile:
        path = git(self.root, "rev-parse", "--git-path", "info/exclude")
        return TextFile.read(self.root / (path or ".git/info/exclude"))

    def _pattern(self) -> str:
        return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", self.name)

    def _comment(self) -> str:
        """Worktrees share the exclude file, so each has entries of its own."""
        key = hashlib.sha256(os.fsencode(self.root / self.name)).hexdigest()[:12]
        return f"{_COMMENT} {key}"

    def _entry(self) -> re.Pattern[str]:
        return re.compile(rf"^{self._comment()}\r?\n(?:/.*\n?)?", re.MULTILINE)


def is_tracked(path: Path) -> bool:
    """Say whether the repository that the file is in, if any, tracks it."""
    file = RepositoryFile.of(path)
    return bool(file and git_tracks(file.root, file.name))


def links_outside(root: Path, path: Path) -> bool:
    """Say whether a link that came with the repository leads out of its working files."""
    target = real_path(path)
    if target.is_relative_to(root) and ".git" not in target.relative_to(root).parts:
        return False
    links = (each for each in (path, *path.parents) if root in each.parents and each.is_symlink())
    return any(git_tracks(root, link.relative_to(root).as_posix()) for link in links)
