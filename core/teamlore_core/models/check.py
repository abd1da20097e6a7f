"""Checking a change against what the team remembers."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.models import Key, Request
from teamlore_core.models.memories import Memory

# From the most serious, which is the order of a report.
FindingKind = Literal["superseded", "dead_end", "stale", "governed"]


class CheckRequest(Request, kw_only=True):
    """Give a unified `diff`, or the changed `files`, or both."""

    namespace: Key
    diff: str | None = None
    files: Annotated[list[Key], Meta(max_length=limits.MANIFEST_REFS)] | None = None


class Finding(Struct, kw_only=True):
    """One for each memory and kind. `file` is the first of `files`, and `line` is in its new text.

    For `superseded`, `memory` is what was replaced or rejected, and `successor` what holds now.
    """

    kind: FindingKind
    file: str
    files: list[str]
    line: int | None = None
    memory: Memory
    successor: Memory | None = None
    evidence: str


class Checked(Struct, kw_only=True):
    """`dismissed` counts the findings that were left out for that reason."""

    findings: list[Finding]
    files: int
    dismissed: int
    warnings: list[str]


class Dismissal(Request, kw_only=True):
    """Silences one kind of finding from a memory: everywhere, or for a file, folder/ or glob."""

    memory: Key
    kind: FindingKind
    file: Key | None = None
    undo: bool = False
