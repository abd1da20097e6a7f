"""Chooses the file for each of a tool's slots, and what it may hold given its place in git."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from teamlore.instructions.block import checksum_in, holds_only
from teamlore.instructions.rules import applicable_rules
from teamlore.instructions.sync.manifest import Manifest
from teamlore.instructions.tool_files import Layer, Locations, Slot, SyncTool, listed_files
from teamlore.local.file_kinds import is_for_secrets
from teamlore.local.git import git, git_ignores, git_tracks, has_tracked_link, repository_root
from teamlore.local.textfiles import TextFile, real_path
from teamlore_core.errors import Invalid

_COMMENT = "# teamlore sync"

# Git ignores a private file, lists a visible one as untracked, and would commit a tracked one.
Exposure = Literal["private", "visible", "tracked"]


class Skipped(Exception):
    """There is no file that sync may write for a slot."""


@dataclass
class Target:
    """A file to write. Its `slots` and `scopes` are those of every tool that reads it."""

    path: Path
    root: Path | None
    exposure: Exposure
    preamble: str
    scopes: set[str]
    slots: list[Slot]
    layers: list[Layer] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TargetFinder:
    """Finds the `targets`. `present` are all the tools in use here, even those not being synced."""

    where: Locations
    manifest: Manifest
    present: list[SyncTool]
    may_write_tracked: bool
    targets: dict[Path, Target] = field(default_factory=dict)

    def slots_of(self, tool: SyncTool) -> list[Slot]:
        """Return the tool's slots. Where it reads a fallback now, a new file would end that."""
        has_own = any(path.exists() for path in self.where.paths(tool.also_reads))
        return [
            slot.fallback
            if slot.fallback
            and self._users_files(slot.fallback)
            and not (has_own or self._users_files(slot))
            else slot
            for slot in tool.files
        ]

    def add_target(self, tool: SyncTool, slot: Slot) -> None:
        """Add the slot's file to `targets`, or raise Skipped."""
        path, exposure = self._choose(slot)
        target = self.targets.setdefault(real_path(path), self._target(slot, path, exposure))
        layers = slot.holds if exposure == "private" else slot.holds[:1]
        target.layers += [layer for layer in layers if layer not in target.layers]
        target.tools.append(tool.name)

    def loaded_by(self, tool: SyncTool) -> list[Path]:
        """Return the files that the tool reads in every session, as they are now."""
        paths = self.where.paths(tool.also_reads)
        for slot in self.slots_of(tool):
            existing = [path for path in self.where.paths(slot.paths) if path.is_file()]
            paths += existing[:1] if slot.first_only else existing
        if root := self.where.root:
            unconditional = (root / rule["path"] for rule in applicable_rules(str(root), []))
            paths += [path for path in unconditional if self._is_among(tool.rules, path)]
        return paths

    def links_outside(self, path: Path) -> bool:
        """Say whether a link that came with the repository leads out of it, or to its secrets."""
        if not (root := self.where.root):
            return False
        target = real_path(path)
        is_inside = target.is_relative_to(root) and ".git" not in target.relative_to(root).parts
        return (not is_inside or is_for_secrets(target.name)) and has_tracked_link(root, path)

    def is_ours(self, path: Path, preamble: str = "") -> bool:
        """Say whether the file holds nothing but what sync created it for."""
        text, record = TextFile.read(path).text, self.manifest.record_of(path)
        was_created = record.created_with is not None if record else bool(checksum_in(text))
        return was_created and holds_only(text, preamble) and not is_tracked(path)

    def may_list_files_in(self, tool: SyncTool, config: Path) -> bool:
        """Say whether sync may write Aider's settings. Its `read:` list would hide the user's."""
        configs = self.where.paths(slot.listed_in for slot in tool.files if slot.listed_in)
        try:
            is_free = not config.exists() or self.is_ours(config)
            hides = any(map(listed_files, configs[: configs.index(config)]))
        except Invalid:
            return False
        return is_free and not hides and self._exposure(config) == "private"

    def _exposure(self, path: Path, preamble: str = "") -> Exposure:
        if not (file := RepositoryFile.of(path)):
            return "private"
        if git_tracks(file.root, file.name):
            return "tracked"
        if not path.exists() or self.is_ours(path, preamble):
            return "private" if file.can_be_excluded() else "tracked"
        return "private" if file.is_ignored_by_user() else "visible"

    def _choose(self, slot: Slot) -> tuple[Path, Exposure]:
        own, new = self._users_files(slot), self.where.paths(slot.create or slot.paths[:1])
        candidates = own[:1] if slot.first_only and own else own + new
        exposures = {path: self._exposure(path, slot.preamble) for path in candidates}
        if self.may_write_tracked:
            candidates.sort(key=lambda path: exposures[path] != "tracked")
        for path in candidates:
            if not self._obstacle(slot, path, exposures[path]):
                return path, exposures[path]
        raise Skipped(self._obstacle(slot, candidates[0], exposures[candidates[0]]))

    def _obstacle(self, slot: Slot, path: Path, exposure: Exposure) -> str | None:
        if self.links_outside(path):
            return f"a link in the repository leads {path} out of it, or to secrets."
        if exposure != "private" and slot.holds[0] in ("task", "session"):
            return f"git would commit {path}."
        if exposure == "tracked" and not self.may_write_tracked:
            return f"git tracks {path}, or would. Pass --tracked to write to it."
        return self._would_hide(path)

    def _would_hide(self, new: Path) -> str | None:
        """Some tools read only the first file they find, so a new one may hide the user's."""
        for tool in self.present:
            for slot in (each for each in tool.files if each.first_only):
                paths = self.where.paths(slot.paths)
                read = self._users_files(slot) if new in paths else []
                if read and new not in read and paths.index(new) < paths.index(read[0]):
                    return f"a new {new} would hide {read[0]} from {tool.name}."
        return None

    def _users_files(self, slot: Slot) -> list[Path]:
        paths = self.where.paths(slot.paths)
        return [path for path in paths if path.exists() and not self.is_ours(path, slot.preamble)]

    def _target(self, slot: Slot, path: Path, exposure: Exposure) -> Target:
        scopes = {"shared", "coding", "personal"} if exposure == "private" else {"shared", "coding"}
        slots = []
        for tool in self.present:
            naming = [each for each in self.slots_of(tool) if self._is_among(each.paths, path)]
            if naming or self._is_among((*tool.also_reads, *tool.rules), path):
                scopes &= set(tool.scopes)
            slots += naming
        root = self.where.root if self.where.is_of_project(slot.paths[0]) else None
        return Target(path, root, exposure, slot.preamble, scopes, slots)

    def _is_among(self, templates: tuple[str, ...], path: Path) -> bool:
        named = (each for template in templates for each in self.where.matches(template))
        return real_path(path) in map(real_path, named)


@dataclass(frozen=True)
class RepositoryFile:
    """A file in a worktree. Its `name` is from the root. Sync hides its own in `info/exclude`."""

    root: Path
    name: str

    @classmethod
    def of(cls, file: Path) -> "RepositoryFile | None":
        """Look past links: a file in the home folder may live in a repository of dotfiles."""
        file = real_path(file)
        root = repository_root(next(each for each in file.parents if each.is_dir()))
        if root and file.is_relative_to(root):
            return cls(root, file.relative_to(root).as_posix())
        return None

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
