"""Works out what would change in each file, shows it, and makes all the changes or none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import unified_diff
from pathlib import Path
from typing import Protocol

from teamlore.agents.setup.receipts import Receipt, Receipts
from teamlore.local.textfiles import Action, TextFile
from teamlore_core.errors import Invalid, TeamloreError

_WORD = re.compile(r"""[^\s"'{}\[\],:=]+""")
_MASKED_RUN = re.compile(r"…(?:[ :=]+…)+")


class Edit(Protocol):
    """Puts one thing of Teamlore's into a file's text, or takes it out. Both can be repeated."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...


@dataclass(frozen=True)
class Target:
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


@dataclass
class Plan:
    """The files to edit, and what the user should know or must still do."""

    targets: list[Target] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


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


def prepare(targets: Sequence[Target], *, undo: bool) -> list[Change]:
    """Read and check every file, and write nothing."""
    receipts = Receipts.load()
    changes = []
    for target in targets:
        file = TextFile.read(target.path)
        receipt = receipts.files.get(str(file.target))
        try:
            change = (_undoing if undo else _adding)(target, file, receipt)
        except Invalid as error:
            raise Invalid(f"{file.path}, {error}. Nothing was changed.") from None
        if change.action != "keep":
            file.check_writable(change.text or "")
        changes.append(change)
    return changes


def apply(changes: Sequence[Change]) -> None:
    receipts = Receipts.load()
    known = dict(receipts.files)
    done: list[Change] = []
    try:
        for change in changes:
            receipts.files.pop(str(change.file.target), None)
            if change.receipt:
                receipts.files[str(change.file.target)] = change.receipt
            if change.action != "keep":
                receipts.note_folders_for(change.file.target)
                _store(change.file, change.text, change.target.new_mode)
                done.append(change)
        if receipts.files != known:
            receipts.save()
    except TeamloreError:
        for change in done:
            before = change.file.text if change.file.exists else None
            _store(TextFile.read(change.file.path), before, change.target.new_mode)
        raise


def _adding(target: Target, file: TextFile, receipt: Receipt | None) -> Change:
    text = target.add(file.text)
    if text != file.text and target.remove(file.text) == file.text:
        receipt = Receipt.between(target.remove(text), file.text if file.exists else None)
    return Change(target, file, text, receipt)


def _undoing(target: Target, file: TextFile, receipt: Receipt | None) -> Change:
    if not file.exists:
        return Change(target, file, None)
    leftover = target.remove(file.text)
    return Change(target, file, receipt.original(leftover) if receipt else leftover)


def _store(file: TextFile, text: str | None, new_mode: int) -> None:
    if text is None:
        file.delete()
    else:
        file.write(text, new_mode=new_mode)


def _mask(line: str, shown: set[str]) -> str:
    return _MASKED_RUN.sub("…", _WORD.sub(lambda word: word[0] if word[0] in shown else "…", line))
