"""Runs a sync or an undo, and reports on it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from filelock import FileLock
from msgspec import Struct

from teamlore.instructions.sync.delivered import manifest_file
from teamlore.instructions.sync.manifest import Manifest
from teamlore.instructions.sync.plan import Edit, Layers, Plan
from teamlore.instructions.sync.render import Rendered
from teamlore.instructions.sync.targets import is_tracked
from teamlore.instructions.tool_files import Layer, Locations, SyncTool, load_tools, named_tool
from teamlore.local.git import current_branch
from teamlore.local.textfiles import Action
from teamlore.sdk.calls.memories import Filters
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.errors import Conflict, Invalid, NotFound
from teamlore_core.models.memories import Memory
from teamlore_core.names import GLOBAL, name_key

_KEY_TAGS = ("decision", "bug")
_MEMORY_TOOL_REFS = "/memories/"
# A file holds a few hundred notes, so the newest pages are enough however large a namespace is.
_PAGES = 2


def gather(
    client: Client, namespace: str | None, task: str | None, session: str | None
) -> dict[Layer, list[Memory]]:
    layers: dict[Layer, list[Memory]] = {"global": []}
    with suppress(NotFound):  # A bot reads it only with a grant.
        layers["global"] = _fetch(client, GLOBAL, lifetime="persistent")
    if namespace and name_key(namespace) != GLOBAL:
        layers["project"] = _fetch(client, namespace, lifetime="persistent")
    if namespace and task:
        layers["task"] = _fetch(client, namespace, lifetime="task", task=task)
    if namespace and session:
        layers["session"] = _fetch(client, namespace, lifetime="session", session=session)
    return layers


def _fetch(client: Client, namespace: str, **filters: Unpack[Filters]) -> list[Memory]:
    notes: Filters = {**filters, "kind": "notes"}
    found = _newest(client, namespace, notes)
    if len(found) == _PAGES * limits.PAGE_ITEMS:
        found += _newest(client, namespace, {**notes, "tags": _KEY_TAGS})
    found += _newest(client, namespace, {**filters, "kind": "documents", "tags": ["decision"]})
    return list({memory.id: memory for memory in found if _belongs(memory)}.values())


def _newest(client: Client, namespace: str, filters: Filters) -> list[Memory]:
    current: Filters = {**filters, "status": "current"}
    found: list[Memory] = []
    cursor = None
    for _ in range(_PAGES):
        page = client.memories(namespace, cursor=cursor, limit=limits.PAGE_ITEMS, **current)
        found += page.items
        if not (cursor := page.next):
            break
    return found


def _belongs(memory: Memory) -> bool:
    if memory.kind == "documents" and memory.recognised_as != "decision":
        return False
    is_working_file = (memory.ref or "").startswith(_MEMORY_TOOL_REFS)
    return not (memory.in_review or memory.captured == "trace" or is_working_file)


class FileReport(Struct, kw_only=True):
    path: str
    action: Action
    tools: list[str]
    memories: int
    left_out: int
    diff: str | None


class Report(Struct, kw_only=True):
    changed: bool
    files: list[FileReport]
    notes: list[str]
    problems: list[str]
    # The memory folders' passages.
    saved: int = 0
    forgotten: int = 0


@dataclass(frozen=True)
class Sync:
    """`root` is None outside a repository. With no `tools`, those in use here are meant."""

    root: Path | None
    namespace: str | None = None
    tools: Sequence[str] = ()
    session: str | None = None
    tracked: bool = False
    dry_run: bool = False
    only_tracked: bool = False

    def run(self, client: Client) -> Report:
        """All is fetched before anything is written, so a failure to fetch empties no block."""
        task = current_branch(self.root) if self.root else None
        return self.write(gather(client, self.namespace if self.root else None, task, self.session))

    def write(self, layers: Layers) -> Report:
        return self._carry_out(layers)

    def undo(self) -> Report:
        return self._carry_out(None)

    def _carry_out(self, layers: Layers | None) -> Report:
        where, table = Locations(self.root, self.namespace), load_tools()
        named = [named_tool(table, name) for name in self.tools]
        with FileLock(f"{manifest_file()}.lock"):
            manifest = Manifest.load()
            present = [t for t in table if t in named or self._is_in_use(t, where, manifest)]
            usual = table if layers is None else present
            chosen = [tool for tool in table if tool in (named or usual)]
            plan = Plan(where, manifest, chosen, present, tracked=self.tracked)
            if layers is None:
                plan.undo()
            else:
                plan.sync(layers)
            if not chosen:
                plan.notes.append("No coding tool was found here. Name one with --tool.")
            edits = [
                e for path, e in plan.edits.items() if not self.only_tracked or is_tracked(path)
            ]
            if not self.dry_run:
                edits = _apply(edits, manifest, plan.problems)
        files = [self._report(edit, plan) for edit in edits if edit.record or edit.action != "keep"]
        changed = any(file.action != "keep" for file in files)
        return Report(changed=changed, files=files, notes=plan.notes, problems=plan.problems)

    def _is_in_use(self, tool: SyncTool, where: Locations, manifest: Manifest) -> bool:
        """A tool that was once named is kept up to date, until an undo."""
        here = (each for each in manifest.files.values() if each.root in (None, str(self.root)))
        return tool.is_installed(where) or any(tool.name in record.tools for record in here)

    def _report(self, edit: Edit, plan: Plan) -> FileReport:
        rendered = plan.rendered.get(edit.file.target, Rendered())
        return FileReport(
            path=str(edit.file.path),
            action=edit.action,
            tools=edit.record.tools if edit.record else [],
            memories=rendered.written,
            left_out=rendered.left_out,
            diff=edit.diff() if self.dry_run else None,
        )


def _apply(edits: list[Edit], manifest: Manifest, problems: list[str]) -> list[Edit]:
    made = []
    try:
        for edit in edits:
            try:
                edit.apply(manifest)
                made.append(edit)
            except (Conflict, Invalid) as error:
                problems.append(str(error))
    finally:
        if manifest != Manifest.load():
            manifest.save()
    return made
