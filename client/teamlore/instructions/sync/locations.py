"""Turns the table's paths, such as `{codex}/AGENTS.md`, into paths on this machine."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from teamlore.local import tools
from teamlore.local.git import git
from teamlore_core.errors import Invalid
from teamlore_core.names import name_key

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_OF_A_PROJECT = ("{namespace}", "{claude_project}")


class Locations:
    """Outside a repository `root` is None, and what belongs to a project has no path."""

    def __init__(self, root: Path | None, namespace: str | None = None) -> None:
        self.root, self.namespace = root, namespace

    def path(self, template: str) -> Path | None:
        if self.is_of_project(template) and not self.root:
            return None
        if "{namespace}" in template and not self.namespace:
            return None
        filled = os.path.expanduser(_PLACEHOLDER.sub(self._value, template))  # noqa: PTH111
        return (self.root or Path()) / filled

    def paths(self, templates: Iterable[str]) -> list[Path]:
        return [path for template in templates if (path := self.path(template))]

    def matches(self, template: str) -> list[Path]:
        """Expand wildcards in the template, but none in the name of the folder that it is in."""
        if "*" not in template:
            return self.paths([template])
        folder = template[: template.index("*")].rpartition("/")[0]
        base = self.path(folder or ".")
        return sorted(base.glob(template.removeprefix(folder).lstrip("/"))) if base else []

    @staticmethod
    def is_home(template: str) -> bool:
        return template.startswith(("~", "{")) or Path(template).is_absolute()

    def is_of_project(self, template: str) -> bool:
        return not self.is_home(template) or any(each in template for each in _OF_A_PROJECT)

    def _value(self, placeholder: re.Match[str]) -> str:
        if placeholder[1] not in self._values:
            known = ", ".join(f"{{{name}}}" for name in self._values)
            raise Invalid(f"A tool's path has {placeholder[0]}, which is none of {known}.")
        return str(self._values[placeholder[1]])

    @cached_property
    def _values(self) -> dict[str, Path | str]:
        return {
            "claude": tools.claude_folder(),
            "claude_project": tools.claude_folder() / "projects" / self._claude_project(),
            "codex": tools.codex_folder(),
            "cursor": tools.cursor_folder(),
            "gemini": tools.gemini_folder(),
            "openclaw": tools.openclaw_file().parent,
            "opencode": tools.opencode_files()[0].parent,
            "vscode": tools.vscode_folder(),
            "namespace": re.sub(r"[^\w.]", "-", name_key(self.namespace or "")),
        }

    def _claude_project(self) -> str:
        """All worktrees of a repository share the auto-memory of the first."""
        if not self.root:
            return ""
        common = (self.root / (git(self.root, "rev-parse", "--git-common-dir") or "")).resolve()
        first = common.parent if common.name == ".git" else self.root
        return re.sub(r"[^A-Za-z0-9]", "-", str(first))
