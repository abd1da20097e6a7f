"""The check's findings, ready for any format.

With `links_only`, stored text is dropped here, so that no format can print it.
"""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, get_args

import msgspec

from teamlore.sdk.links import memory_link
from teamlore_core.errors import Invalid
from teamlore_core.models.check import Checked, Finding, FindingKind
from teamlore_core.models.memories import Memory
from teamlore_core.rules import WAIVER
from teamlore_core.text import clip, counted

KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
MEANINGS: dict[FindingKind, str] = {
    "rule": "Breaks a rule",
    "superseded": "Brings back what was replaced or rejected",
    "dead_end": "Was tried before, and failed",
    "stale": "Removes what a memory describes",
    "governed": "Bears on this change",
}

_NEVER_BLOCKING = {"superseded", "stale", "governed"}
_FILES_NAMED = 5
_TITLE_CHARS = 160
_TEXT_CHARS = 500
_EVIDENCE_CHARS = 700


@dataclass(frozen=True)
class Citation:
    """A memory as a finding names it. `origin` says who wrote it, where and when."""

    id: str
    link: str
    title: str
    gist: str | None = None
    origin: str | None = None


@dataclass(frozen=True)
class Entry:
    """One finding."""

    kind: FindingKind
    blocking: bool
    files: list[str]
    line: int | None
    memory: Citation
    successor: Citation | None
    evidence: str | None
    rule: str | None

    @property
    def gist(self) -> str | None:
        """The memory's text, where the one sentence in the evidence may not be enough."""
        return None if self.kind == "governed" else self.memory.gist

    def places(self, quote: Callable[[str], str] = str) -> str:
        """Name the first few files, and say how many more there are."""
        first = f"{self.files[0]}:{self.line}" if self.line else self.files[0]
        named = ", ".join(map(quote, [first, *self.files[1:_FILES_NAMED]]))
        more = len(self.files) - _FILES_NAMED
        return f"{named} and {more} more" if more > 0 else named

    def dismissal(self) -> str:
        """A rule is dismissed for one file, or the whole team would lose it."""
        where = f" --file {shlex.quote(self.files[0])}" if self.kind == "rule" else ""
        return f"teamlore dismiss {self.memory.id} {self.kind}{where}"

    def waiver(self) -> str | None:
        takes_comments = not all(file.endswith(".json") for file in self.files)
        return f"add the comment {WAIVER} REASON" if self.blocking and takes_comments else None


class Report:
    def __init__(self, namespace: str, checked: Checked, server: str, *, links_only: bool) -> None:
        self._checked, self._server, self._links_only = checked, server, links_only
        self.namespace = namespace
        self.warnings = checked.warnings
        self.entries = [self._entry(finding) for finding in checked.findings]

    def blocking_kinds(self) -> set[FindingKind]:
        return {entry.kind for entry in self.entries if entry.blocking}

    def summary(self) -> str:
        found = counted(len(self.entries), "finding") if self.entries else "No findings"
        counts = {"blocking": sum(each.blocking for each in self.entries)}
        counts["dismissed"] = self._checked.dismissed
        others = "".join(f", {count} {name}" for name, count in counts.items() if count)
        return f"{found} in {counted(self._checked.files, 'changed file')}{others}."

    def as_json(self) -> dict[str, Any]:
        """Return the server's reply, with a link for each memory."""
        reply: dict[str, Any] = msgspec.to_builtins(self._checked)
        for finding in reply["findings"]:
            for role in ("memory", "successor"):
                if memory := finding[role]:
                    shown = {"id": memory["id"]} if self._links_only else memory
                    finding[role] = shown | {"link": memory_link(self._server, memory["id"])}
            if self._links_only:
                del finding["evidence"], finding["rule"]
        return reply

    def _entry(self, finding: Finding) -> Entry:
        return Entry(
            finding.kind,
            finding.blocking,
            finding.files or [finding.file],
            finding.line,
            self._citation(finding.memory),
            self._citation(finding.successor) if finding.successor else None,
            None if self._links_only else clip(finding.evidence, _EVIDENCE_CHARS),
            None if self._links_only or not finding.rule else clip(str(finding.rule), _TEXT_CHARS),
        )

    def _citation(self, memory: Memory) -> Citation:
        link = memory_link(self._server, memory.id)
        if self._links_only:
            return Citation(memory.id, link, f"Memory {memory.id}")
        title = clip(memory.title or memory.content, _TITLE_CHARS)
        gist = clip(memory.content, _TEXT_CHARS)
        origin = clip(", ".join(filter(None, memory.attribution(self.namespace))), _TEXT_CHARS)
        return Citation(memory.id, link, title, None if gist == title else gist, origin)


def parse_kinds(given: Iterable[str]) -> set[FindingKind]:
    """Read kinds that are separated by commas or spaces. `any` stands for all."""
    names = _names(given)
    if unknown := sorted(names - {"any", *KINDS}):
        raise Invalid(f"{unknown[0]} is no kind of finding. Use {', '.join(KINDS)} or any.")
    return {kind for kind in KINDS if names & {kind, "any"}}


def advisory_notice(given: Iterable[str]) -> str | None:
    """Say so if someone expects a kind to fail the check, and it never can."""
    if kinds := sorted(_names(given) & _NEVER_BLOCKING):
        return f"These findings are advice, and fail nothing: {', '.join(kinds)}. Fail on `any`."
    return None


def _names(given: Iterable[str]) -> set[str]:
    return set(" ".join(given).lower().replace(",", " ").replace("-", "_").split())
