"""Checking a change against what the team remembers."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.models import Key, Request
from teamlore_core.models.memories import Memory
from teamlore_core.models.rules import CheckRule

FindingKind = Literal["rule", "superseded", "dead_end", "stale", "governed"]


class CheckRequest(Request, kw_only=True):
    """Give a unified `diff`, or the changed `files`, or both.

    `partial` says that more files may yet change. `blocking_only` leaves out the advice.
    A `preview` counts as no use of any memory.
    """

    namespace: Key
    diff: str | None = None
    files: Annotated[list[Key], Meta(max_length=limits.MANIFEST_REFS)] | None = None
    partial: bool = False
    blocking_only: bool = False
    preview: bool = False


class Finding(Struct, kw_only=True):
    """Blocking findings come first. `file` is the first of `files`, and `line` is in its new text.

    For `superseded`, `memory` is what was replaced or rejected, and `successor` what holds now.
    A `rule` that does not block is broken only if the rest of the file lacks what it requires.
    """

    kind: FindingKind
    file: str
    files: list[str]
    line: int | None = None
    memory: Memory
    successor: Memory | None = None
    evidence: str
    blocking: bool = False
    rule: CheckRule | None = None
    # How relevant it is, from 0 to 1.
    score: float = 1.0


class Checked(Struct, kw_only=True):
    """`dismissed` counts the findings that were left out for that reason."""

    findings: list[Finding]
    files: int
    dismissed: int
    warnings: list[str]


class Confirmation(Request, kw_only=True):
    """Says that a memory governs a file, folder/ or glob."""

    memory: Key
    file: Key


class Dismissal(Request, kw_only=True):
    """Silences one kind of finding from a memory: everywhere, or for a file, folder/ or glob."""

    memory: Key
    kind: FindingKind
    file: Key | None = None
    undo: bool = False
