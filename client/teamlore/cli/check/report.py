"""The check's findings, ready for any format.

With `links_only`, stored text is dropped here, so that no format can print it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, get_args

import msgspec

from teamlore.sdk.links import memory_link
from teamlore_core.errors import Invalid
from teamlore_core.models.check import Checked, Finding, FindingKind
from teamlore_core.models.memories import Memory
from teamlore_core.text import clip, counted

KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
MEANINGS: dict[FindingKind, str] = {
    "superseded": "Brings back what was replaced or rejected",
    "dead_end": "Was tried before, and failed",
    "stale": "Removes what a memory describes",
    "governed": "A decision covers this code",
}

_FILES_NAMED = 5
_TITLE_CHARS = 160
_TEXT_CHARS = 500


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
    files: list[str]
    line: int | None
    memory: Citation
    successor: Citation | None
    evidence: str | None

    def places(self, quote: Callable[[str], str] = str) -> str:
        """Name the first few files, and say how many more there are."""
        first = f"{self.files[0]}:{self.line}" if self.line else self.files[0]
        named = ", ".join(map(quote, [first, *self.files[1:_FILES_NAMED]]))
        more = len(self.files) - _FILES_NAMED
        return f"{named} and {more} more" if more > 0 else named

    def dismissal(self) -> str:
        return f"teamlore dismiss {self.memory.id} {self.kind}"


class Report:
    def __init__(self, namespace: str, checked: Checked, server: str, *, links_only: bool) -> None:
        self._checked, self._server, self._links_only = checked, server, links_only
        self.namespace = namespace
        self.warnings = checked.warnings
        gravest_first = sorted(checked.findings, key=lambda each: KINDS.index(each.kind))
        self.entries = [self._entry(finding) for finding in gravest_first]

    def kinds(self) -> set[FindingKind]:
        return {entry.kind for entry in self.entries}

    def summary(self) -> str:
        found = counted(len(self.entries), "finding") if self.entries else "No findings"
        dismissed = f", {self._checked.dismissed} dismissed" if self._checked.dismissed else ""
        return f"{found} in {counted(self._checked.files, 'changed file')}{dismissed}."

    def as_json(self) -> dict[str, Any]:
        """Return the server's reply, with a link for each memory."""
        reply: dict[str, Any] = msgspec.to_builtins(self._checked)
        for finding in reply["findings"]:
            for role in ("memory", "successor"):
                if memory := finding[role]:
                    shown = {"id": memory["id"]} if self._links_only else memory
                    finding[role] = shown | {"link": memory_link(self._server, memory["id"])}
            if self._links_only:
                del finding["evidence"]
        return reply

    def _entry(self, finding: Finding) -> Entry:
        return Entry(
            finding.kind,
            finding.files or [finding.file],
            finding.line,
            self._citation(finding.memory),
            self._citation(finding.successor) if finding.successor else None,
            None if self._links_only else clip(finding.evidence, _TEXT_CHARS),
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
    names = set(" ".join(given).lower().replace(",", " ").replace("-", "_").split())
    if unknown := sorted(names - {"any", *KINDS}):
        raise Invalid(f"{unknown[0]} is no kind of finding. Use {', '.join(KINDS)} or any.")
    return {kind for kind in KINDS if names & {kind, "any"}}
