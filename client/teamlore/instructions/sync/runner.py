"""Runs a sync or an undo from start to end, and reports on it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from msgspec import Struct

from teamlore.instructions.sync.delivered import manifest_file
from teamlore.instructions.sync.manifest import Manifest
from teamlore.instructions.sync.plan import Edit, Plan
from teamlore.instructions.sync.render import Layers, Rendered
from teamlore.instructions.sync.targets import TargetFinder, is_tracked
from teamlore.instructions.sync.upload import upload_memory_folders
from teamlore.instructions.tool_files import Layer, Locations, load_tools, named_tool
from teamlore.local.git import current_branch
from teamlore.local.textfiles import Action
from teamlore.sdk.client import Client, fetch_all
from teamlore_core import limits
from teamlore_core.errors import Conflict, Invalid, NotFound
from teamlore_core.models.memories import Memory
from teamlore_core.names import GLOBAL, name_key

_KEY_TAGS = ("decision", "bug")
_MEMORY_TOOL_REFS = "/memories/"
# A file holds a few hundred notes, so the newest are enough however large a namespace is.
_NEWEST = 2 * limits.PAGE_ITEMS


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
    # How many of the memory folders' passages were saved and forgotten.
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
        """Everything is fetched before anything is written, so an outage empties no block."""
        uploaded = upload_memory_folders(client, self.namespace, dry_run=self.dry_run)
        report = self.write(self._fetch(client))
        report.saved, report.forgotten = uploaded.saved, uploaded.forgotten
        report.notes[:0] = uploaded.warnings
        return report

    def undo(self) -> Report:
        return self.write(None)

    def write(self, layers: Layers | None) -> Report:
        """Put these memories in the tools' files or, given None, take the blocks out."""
        where, table = Locations(self.root, self.namespace), load_tools()
        named = [named_tool(table, name) for name in self.tools]
        with FileLock(f"{manifest_file()}.lock"):
            manifest = Manifest.load()
            # A tool that was once named is kept up to date, until an undo.
            synced = {name for each in manifest.records(self.root).values() for name in each.tools}
            present = [t for t in table if t in named or where.is_installed(t) or t.name in synced]
            usual = table if layers is None else present
            chosen = [tool for tool in table if tool in (named or usual)]
            plan = Plan(TargetFinder(where, manifest, present, self.tracked), chosen)
            if layers is None:
                plan.clear_the_rest(undo=True)
            else:
                plan.sync(layers)
            if not chosen:
                plan.notes.append("No coding tool was found here. Name one with --tool.")
            edits = list(plan.edits.values())
            if self.only_tracked:
                edits = [edit for edit in edits if is_tracked(edit.file.target)]
            if not self.dry_run:
                edits = _apply(edits, manifest, plan.problems)
        files = [self._report(edit, plan) for edit in edits if edit.record or edit.action != "keep"]
        changed = any(file.action != "keep" for file in files)
        return Report(changed=changed, files=files, notes=plan.notes, problems=plan.problems)

    def _fetch(self, client: Client) -> Layers:
        layers: dict[Layer, list[Memory]] = {"global": []}
        with suppress(NotFound):  # A bot reads it only with a grant.
            layers["global"] = _guidance(client, GLOBAL, lifetime="persistent")
        if self.root and (name := self.namespace):
            if name_key(name) != GLOBAL:
                layers["project"] = _guidance(client, name, lifetime="persistent")
            if task := current_branch(self.root):
                layers["task"] = _guidance(client, name, lifetime="task", task=task)
            if session := self.session:
                layers["session"] = _guidance(client, name, lifetime="session", session=session)
        return layers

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


def _guidance(client: Client, namespace: str, **filters: Any) -> list[Memory]:
    """Fetch the current notes and decision records that belong in an instruction file."""
    newest = partial(fetch_all, client.memories, namespace, most=_NEWEST, status="current")
    found = newest(kind="notes", **filters).items
    if len(found) == _NEWEST:
        found += newest(kind="notes", tags=_KEY_TAGS, **filters).items
        found += newest(kind="notes", pinned=True, **filters).items
    found += newest(kind="documents", tags=["decision"], **filters).items
    return list({memory.id: memory for memory in found if _belongs(memory)}.values())


def _belongs(memory: Memory) -> bool:
    if memory.kind == "documents" and memory.recognised_as != "decision":
        return False
    is_working_file = (memory.ref or "").startswith(_MEMORY_TOOL_REFS)
    return not (memory.in_review or memory.captured == "trace" or is_working_file)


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
