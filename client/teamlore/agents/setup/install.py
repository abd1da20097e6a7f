"""`teamlore setup`: works out what would change in each file, and makes all the changes or none.

Taking Teamlore's entries out of a file leaves nearly the original. A receipt records the difference
(an empty `"hooks": {}`, a missing last line end), so that undo gives the same bytes back without
keeping a copy of the user's settings.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from os.path import commonprefix
from pathlib import Path
from typing import Protocol

import msgspec
import platformdirs

from teamlore.agents.setup.entries import HookEntries, McpEntry, OpenCodePlugin
from teamlore.agents.setup.git_hooks import plan_hooks
from teamlore.agents.setup.program import Program
from teamlore.agents.setup.tools import Tool, find_tool
from teamlore.local.textfiles import Action, TextFile
from teamlore_core.errors import Invalid, TeamloreError

_WORD = re.compile(r"""[^\s"'{}\[\],:=]+""")
_MASKED_RUN = re.compile(r"…(?:[ :=]+…)+")
_TOKEN = re.compile(r"\w+|\W")


class Edit(Protocol):
    """Adds one of Teamlore's entries to a file's text, or removes it. Both are idempotent."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...


@dataclass(frozen=True)
class Target:
    """A file, and the edits that setup makes to it."""

    path: Path
    edits: Sequence[Edit]
    new_mode: int = 0o600

    def add(self, text: str) -> str:
        for edit in self.edits:
            text = edit.add(text)
        return text

    def remove(self, text: str) -> str:
        for edit in reversed(self.edits):
            text = edit.remove(text)
        return text


class Receipt(msgspec.Struct, frozen=True):
    """The splices that turn the text with this digest back into the file as it was."""

    digest: str
    splices: list[tuple[int, int, str]] | None  # None if there was no file.

    def original(self, leftover: str) -> str | None:
        """Return the text before setup (None: no file), or `leftover` if more has changed."""
        if _digest(leftover) != self.digest:
            return leftover
        if self.splices is None:
            return None
        for start, end, text in reversed(self.splices):
            leftover = leftover[:start] + text + leftover[end:]
        return leftover


class Receipts(msgspec.Struct):
    files: dict[str, Receipt] = {}
    created_folders: set[str] = set()

    @classmethod
    def load(cls) -> "Receipts":
        try:
            return msgspec.json.decode(_receipts_file().read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError):
            return cls()  # Undoing still works, and at worst leaves an empty file.

    def record_new_folders(self, file: Path) -> None:
        self.created_folders |= {str(folder) for folder in file.parents if not folder.exists()}

    def save(self) -> None:
        """Store the receipts, and remove the folders that setup made and that are now empty."""
        if not self.files:
            _receipts_file().unlink(missing_ok=True)
        for folder in sorted(self.created_folders, key=len, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()
                self.created_folders.remove(folder)
        if self.files:
            self.record_new_folders(_receipts_file())
            text = msgspec.json.encode(self).decode()
            TextFile.read(_receipts_file()).write(text, new_mode=0o600)


@dataclass(frozen=True)
class Change:
    target: Target
    file: TextFile
    text: str | None  # None for no file.
    receipt: Receipt | None = None

    @property
    def action(self) -> Action:
        return self.file.action_for(self.text)

    def diff(self) -> str:
        """Show the changed lines. Any word that is not Teamlore's may be a secret, so is masked."""
        ours = set(_WORD.findall(self.target.add("")))
        old, new = self.file.text.splitlines(), (self.text or "").splitlines()
        name = str(self.file.path)
        lines = list(unified_diff(old, new, name, name, n=0, lineterm=""))
        body = (line if line[0] == "@" else line[0] + _mask(line[1:], ours) for line in lines[2:])
        return "\n".join((*lines[:2], *body))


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
    targets, advice = _plan_tool(tool, program) if tool else _plan_git(program, undo=undo)
    changes = prepare(targets, undo=undo)
    if not dry_run:
        apply(changes)
    files = [
        FileReport(str(each.file.path), each.action, each.diff() if dry_run else None)
        for each in changes
    ]
    changed = any(each.action != "keep" for each in files)
    notes = [] if undo else advice
    if tool and changed and not dry_run:
        notes.insert(0, f"Restart {tool.title}.")
    return Report(tool.name if tool else "git", dry_run, undo, changed, files, notes)


def _plan_git(program: Program, *, undo: bool) -> tuple[list[Target], list[str]]:
    blocks, notes = plan_hooks(Path.cwd(), program, undo=undo)
    return [Target(hook, [block], new_mode=0o777) for hook, block in blocks.items()], notes


def _plan_tool(tool: Tool, program: Program) -> tuple[list[Target], list[str]]:
    """Return the files to edit, and what the user should know or must still do."""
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
    if tool.plugin:
        edits[tool.plugin()].append(OpenCodePlugin(program))
    return [Target(file, its_edits) for file, its_edits in edits.items()], notes


def _name_clash(entry: McpEntry, file: Path) -> list[str]:
    with suppress(Invalid):  # `prepare` reports a file that cannot be read.
        if entry.is_taken(TextFile.read(file).text):
            return [
                f"{file} has an MCP server of your own named teamlore, which was left alone. "
                "To replace it, remove it and run setup again."
            ]
    return []


def prepare(targets: Sequence[Target], *, undo: bool) -> list[Change]:
    """Read and check every file, and write nothing."""
    receipts = Receipts.load()
    changes = []
    for target in targets:
        file = TextFile.read(target.path)
        receipt = receipts.files.get(str(file.target))
        try:
            change = (_removal if undo else _addition)(target, file, receipt)
        except Invalid as error:
            raise Invalid(f"{file.path}, {error}. Nothing was changed.") from None
        if change.action != "keep":
            file.check_writable(change.text or "")
        changes.append(change)
    return changes


def apply(changes: Sequence[Change]) -> None:
    """Write the changes. If one fails, those before it are rolled back."""
    receipts = Receipts.load()
    known = dict(receipts.files)
    done: list[Change] = []
    try:
        for change in changes:
            receipts.files.pop(str(change.file.target), None)
            if change.receipt:
                receipts.files[str(change.file.target)] = change.receipt
            if change.action != "keep":
                receipts.record_new_folders(change.file.target)
                change.file.write(change.text, new_mode=change.target.new_mode)
                done.append(change)
        if receipts.files != known:
            receipts.save()
    except TeamloreError:
        for change in done:
            before = change.file.text if change.file.exists else None
            TextFile.read(change.file.path).write(before, new_mode=change.target.new_mode)
        raise


def _addition(target: Target, file: TextFile, receipt: Receipt | None) -> Change:
    text = target.add(file.text)
    if text != file.text and target.remove(file.text) == file.text:
        leftover = target.remove(text)
        receipt = Receipt(_digest(leftover), _splices(leftover, file.text) if file.exists else None)
    return Change(target, file, text, receipt)


def _removal(target: Target, file: TextFile, receipt: Receipt | None) -> Change:
    if not file.exists:
        return Change(target, file, None)
    leftover = target.remove(file.text)
    return Change(target, file, receipt.original(leftover) if receipt else leftover)


def _mask(line: str, shown: set[str]) -> str:
    return _MASKED_RUN.sub("…", _WORD.sub(lambda word: word[0] if word[0] in shown else "…", line))


def _receipts_file() -> Path:
    return platformdirs.user_config_path("teamlore", appauthor=False) / "setup.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _splices(old: str, new: str) -> list[tuple[int, int, str]]:
    start = len(commonprefix([old, new]))  # noqa: RUF071 (these are no paths)
    tail = len(commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    old_pieces, new_pieces = (_TOKEN.findall(each[start : len(each) - tail]) for each in (old, new))
    splices = []
    matcher = SequenceMatcher(None, old_pieces, new_pieces)
    for action, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        end = start + sum(map(len, old_pieces[old_from:old_to]))
        if action != "equal":
            splices.append((start, end, "".join(new_pieces[new_from:new_to])))
        start = end
    return splices
