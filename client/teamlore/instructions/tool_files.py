"""The instruction files that each coding tool reads: `tools.toml`, with the user's changes."""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct

from teamlore.instructions.block import without_block
from teamlore.local import tools
from teamlore.local.file_kinds import is_for_secrets
from teamlore.local.git import git, has_tracked_link, link_target
from teamlore.local.textfiles import TextFile
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Scope
from teamlore_core.names import name_key, tool_name

# Aider reads only the files that its settings list under `read:`.
_READ = re.compile(r"""^["']?read["']?[ \t]*:(.*(?:\n(?:[ \t#\]-].*)?$)*)""", re.MULTILINE)
_ITEM = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|(?!-\s)([^\s,\[\]](?:(?!\s#)[^,\]\n])*)""")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PER_PROJECT = ("{namespace}", "{claude_project}")

Layer = Literal["global", "project", "task", "session"]
_Limit = Annotated[int, Meta(gt=0)] | None
_Path = Annotated[str, Meta(min_length=1)]


class Slot(Struct, frozen=True, forbid_unknown_fields=True):
    """One of a tool's files, which may be at any of several `paths`."""

    holds: Annotated[tuple[Layer, ...], Meta(min_length=1)]
    paths: Annotated[tuple[_Path, ...], Meta(min_length=1)]
    first_only: bool = False
    create: tuple[_Path, ...] = ()
    fallback: "Slot | None" = None
    front_matter: str = ""
    listed_in: _Path | None = None
    max_lines: _Limit = None
    max_chars: _Limit = None
    max_bytes: _Limit = None
    max_total_bytes: _Limit = None

    @property
    def preamble(self) -> str:
        """What a new file starts with."""
        return f"---\n{self.front_matter.strip()}\n---\n" if self.front_matter else ""


class SyncTool(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    files: tuple[Slot, ...]
    scopes: tuple[Scope, ...] = ("shared", "coding")
    folders: tuple[_Path, ...] = ()
    commands: tuple[str, ...] = ()
    also_reads: tuple[_Path, ...] = ()
    rules: tuple[_Path, ...] = ()


@dataclass(frozen=True)
class Locations:
    """Turns the table's templates, such as `{codex}/AGENTS.md`, into paths on this machine.

    Outside a repository `root` is None, and a project's files have no path.
    """

    root: Path | None
    namespace: str | None = None

    def path(self, template: str) -> Path | None:
        if self.is_of_project(template) and not self.root:
            return None
        if "{namespace}" in template and not self.namespace:
            return None
        filled = os.path.expanduser(_PLACEHOLDER.sub(self._value, template))  # noqa: PTH111
        return (self.root or Path()) / filled

    def paths(self, templates: Iterable[str]) -> list[Path]:
        return [path for template in templates if (path := self.path(template))]

    def is_installed(self, tool: SyncTool) -> bool:
        folders = self.paths(tool.folders)
        return any(each.exists() for each in folders) or any(map(shutil.which, tool.commands))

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
        return not self.is_home(template) or any(each in template for each in _PER_PROJECT)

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


def user_table() -> Path:
    return platformdirs.user_config_path("teamlore", appauthor=False) / "tools.toml"


def load_tools() -> list[SyncTool]:
    """Return the built-in rows and the user's. A field of the user's replaces the built-in one."""
    rows = tomllib.loads(Path(__file__).with_name("tools.toml").read_text("utf-8"))
    file = TextFile.read(user_table())
    try:
        changes = msgspec.convert(tomllib.loads(normal_text(file.text)), dict[str, dict[str, Any]])
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise Invalid(f"{file.path} is no table of tools: {error}") from None
    for name, fields in changes.items():
        rows.setdefault(tool_name(name), {}).update(_lower_keys(fields))
    return [_tool(name, fields) for name, fields in rows.items()]


def named_tool(table: list[SyncTool], name: str) -> SyncTool:
    for tool in table:
        if tool.name == tool_name(name):
            return tool
    names = ", ".join(tool.name for tool in table)
    raise Invalid(f"There is no tool called {name!r}. The tools are {names}.")


def instruction_files(root: Path | None) -> dict[Path, bool]:
    """Map the real path of each file that a tool reads to whether it is in the user's home."""
    where, found = Locations(root), dict[Path, bool]()
    for tool in load_tools():
        for path, in_home in _files_of(tool, where):
            if path.is_file() and not _is_private(root, path):
                found.setdefault(path.resolve(), in_home)
    return found


def listed_files(config: Path) -> list[Path]:
    """Return what the user listed in Aider's settings. A relative path starts at their folder."""
    entry = _READ.search(normal_text(without_block(TextFile.read(config).text)))
    names = ("".join(groups).strip() for groups in _ITEM.findall(entry[1] if entry else ""))
    return [config.parent / os.path.expanduser(name) for name in names if name]  # noqa: PTH111


def read_entry(files: list[Path]) -> str:
    """Return the line of Aider's settings that makes it read these files."""
    return f"read: {json.dumps([file.as_posix() for file in files], ensure_ascii=False)}"


def _files_of(tool: SyncTool, where: Locations) -> Iterator[tuple[Path, bool]]:
    named = [template for slot in tool.files for template in slot.paths]
    for template in (*named, *tool.also_reads, *tool.rules):
        yield from ((path, where.is_home(template)) for path in where.matches(template))
    for config in where.paths(slot.listed_in for slot in tool.files if slot.listed_in):
        for path in listed_files(config):
            yield path, not (where.root and path.resolve().is_relative_to(where.root.resolve()))


def _is_private(root: Path | None, path: Path) -> bool:
    """A repository must not be able to have a private file read, by listing or linking to it."""
    if is_for_secrets(path.resolve().name):
        return True
    return root is not None and has_tracked_link(root, path) and not link_target(root, path)


def _tool(name: str, fields: dict[str, Any]) -> SyncTool:
    try:
        return msgspec.convert(fields | {"name": name}, SyncTool)
    except msgspec.ValidationError as error:
        raise Invalid(f"{user_table()}, [{name}]: {error}") from None


def _lower_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lower_keys(each) for key, each in value.items()}
    return [_lower_keys(each) for each in value] if isinstance(value, list) else value
