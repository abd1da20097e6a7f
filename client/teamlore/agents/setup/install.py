"""Sets up one tool, or git, and reports what changed."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from teamlore.agents.setup.changes import Edit, Plan, Target, apply, prepare
from teamlore.agents.setup.entries import HookEntries, McpEntry
from teamlore.agents.setup.git_hooks import plan_git
from teamlore.agents.setup.program import Program
from teamlore.agents.setup.tools import Tool, find_tool
from teamlore.local.textfiles import TextFile
from teamlore_core.errors import Invalid


@dataclass(frozen=True)
class FileReport:
    path: str
    action: str
    diff: str | None


@dataclass(frozen=True)
class Report:
    tool: str
    dry_run: bool
    undo: bool
    changed: bool
    files: list[FileReport]
    notes: list[str]


def set_up(name: str, program: Program, *, dry_run: bool = False, undo: bool = False) -> Report:
    tool = None if name.strip().casefold() == "git" else find_tool(name)
    plan = _plan_tool(tool, program) if tool else plan_git(Path.cwd(), program, undo=undo)
    changes = prepare(plan.targets, undo=undo)
    if not dry_run:
        apply(changes)
    files = [
        FileReport(str(each.file.path), each.action, each.diff() if dry_run else None)
        for each in changes
    ]
    changed = any(each.action != "keep" for each in files)
    notes = [] if undo else plan.notes
    if tool and changed and not dry_run:
        notes.insert(0, f"Restart {tool.title}.")
    return Report(tool.name if tool else "git", dry_run, undo, changed, files, notes)


def _plan_tool(tool: Tool, program: Program) -> Plan:
    edits: dict[Path, list[Edit]] = defaultdict(list)
    notes = list(tool.notes)
    if tool.mcp:
        entry, files = McpEntry(tool.name, tool.mcp, program), tool.mcp.files()
        # An earlier release's file may now be a link to the new one.
        existing = {file.resolve(): file for file in files if file.exists()}
        for file in existing.values() or files[:1]:
            edits[file].append(entry)
            notes += _name_clash(entry, file)
    if tool.hooks:
        edits[tool.hooks.file()].append(HookEntries(tool.name, tool.hooks, program))
    return Plan([Target(file, its_edits) for file, its_edits in edits.items()], notes)


def _name_clash(entry: McpEntry, file: Path) -> list[str]:
    with suppress(Invalid):  # `prepare` reports a file that cannot be read.
        if entry.is_taken(TextFile.read(file).text):
            return [
                f"{file} has an MCP server of your own named teamlore, which was left alone. "
                "To replace it, remove it and run setup again."
            ]
    return []
