"""Finds the files to migrate, and decides who may read what is in each."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from teamlore.instructions.sync.table import instruction_files
from teamlore.local.branches import is_on_side_branch
from teamlore.local.git import git
from teamlore_core.models.memories import Scope
from teamlore_core.names import GLOBAL

_PERSONAL_MARKS = frozenset({".local", ".override"})


@dataclass(frozen=True)
class Source:
    """It `is_unmerged` if it is the team's, but read on a side branch."""

    path: Path
    namespace: str
    scope: Scope
    is_unmerged: bool = False


@dataclass(frozen=True)
class Project:
    root: Path
    namespace: str


def find_sources(named: Sequence[Path], project: Project | None, *, share: bool) -> list[Source]:
    """Return the named files, or else the tools' own. The team's files come first."""
    global_files = {real_path(each.path) for each in instruction_files(None)}
    found = instruction_files(project.root if project else None)
    in_home = {real_path(each.path) for each in found if each.in_home}
    paths = named or [each.path for each in found]
    sources, is_aside = [], project is not None and is_on_side_branch(project.root)
    for file in dict.fromkeys(map(real_path, paths)):
        if project is None or file in global_files:
            namespace, is_personal = GLOBAL, True
        else:
            namespace = project.namespace
            is_personal = file in in_home or _is_personal(file, project.root)
        scope: Scope = "personal" if is_personal and not share else "shared"
        sources.append(Source(file, namespace, scope, is_unmerged=is_aside and not is_personal))
    return sorted(sources, key=lambda source: source.scope == "personal")


def real_path(path: Path) -> Path:
    """A link is judged by the file that it leads to, which is thus read once."""
    return Path(os.path.realpath(path))


def _is_personal(file: Path, root: Path) -> bool:
    if not file.is_relative_to(root) or ".git" in file.relative_to(root).parts:
        return True
    if git(root, "--literal-pathspecs", "ls-files", "--", str(file)):
        return False
    return (
        real_path(Path.home()).is_relative_to(root)
        or any(suffix.lower() in _PERSONAL_MARKS for suffix in file.suffixes)
        or git(root, "check-ignore", "--", str(file)) is not None
    )
