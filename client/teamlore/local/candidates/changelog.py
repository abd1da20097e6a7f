"""Reads changelogs, in Markdown, reStructuredText or plain text, and draws their removals."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from teamlore.local.candidates.candidate import Candidate, Evidence, quotation, ref_of
from teamlore.local.candidates.prose import as_sentence, names_in, points
from teamlore.local.candidates.tree import Tree
from teamlore_core.text import split_sentences

_ENTRY_CHARS = 2_000
_CHANGELOG = re.compile(
    r"(?i)(?:^|/)(?:change(?:s|_?log)|history|news|release(?:s|[-_]?notes))"
    r"(?:\.(?:md|markdown|rst|txt|adoc|rdoc))?$"
)
_BULLET = re.compile(r"\s*+[-*+]\s++")
_UNDERLINE = re.compile(r"([-=~^])\1{2,}+\s*+")
_VERSION = re.compile(r"(?i)\bunreleased\b|(?<![\d.])\d++(?:\.\d++)++(?:[-.]?[a-z]+\.?\d+)?")
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_LABELS = re.compile(
    r"^(?:\[[A-Z ]++\]\s*+|:\w++:\s++|\*\*[^*]++\*\*:?\s*+|\w++(?:\(\w++\))?!?: )++"
)
# A link of Markdown or reStructuredText, whose words are kept, or the role before a name.
_LINK = re.compile(
    r"\[([^\[\]]*+)\](?:\([^()]*+\)|\[[^\[\]]*+\])|`([^`<]*+)<[^`>]*+>`_++|:(?!pr:|issue:)\w++:(?=`)"
)
_CITATION = re.compile(
    r"[(\[]{0,2}(?:(?:Pull|PR|Issues?|See) )?(?:#\d++|:\w++:`\d++`) ?[,)\]]*+[.:]?"
)
_REMOVAL = re.compile(
    r"(?i)^(?:remove|drop|delete)\w*+\b|\b(?:is|are|was|were|been) (?:now )?(?:removed|dropped)\b"
    r"(?! (?:from|when|if|in))|\bno longer (?:supported|available|exists?)\b"
)
_REPLACEMENT = re.compile(
    r"(?i)\b(?:use|using|in favou?r of|replaced (?:by|with)|superseded by|switch\w* to)\b"
)
_PLATFORM = re.compile(r"\b([A-Z][A-Za-z.]++) ?[<=v ]*+(\d[\d.]*\d|\d)\b")


class Entry(NamedTuple):
    """`age` is how many releases the file lists above it."""

    path: str
    line: int
    text: str
    section: str
    version: str
    at: str | None
    age: int

    @property
    def evidence(self) -> Evidence:
        return quotation("changelog", f"{self.path}:{self.line}", self.text, self.at)

    @property
    def plain(self) -> str:
        """Its words, without labels, links and issue numbers."""
        text = _CITATION.sub("", _LINK.sub(r"\1\2", self.text))
        return " ".join(_LABELS.sub("", text.strip()).replace("``", "`").split())


def read_changelogs(tree: Tree) -> list[Entry]:
    changelogs = (path for path in tree.texts if _CHANGELOG.search(path))
    return [entry for path in changelogs for entry in read_entries(path, tree.texts[path])]


def read_entries(path: str, text: str) -> Iterator[Entry]:
    """Yield each item of a list, with the lines that continue it."""
    lines = [*text.split("\n"), "", ""]
    section, version, at, age = "", "", None, -1
    start, item = 0, list[str]()
    for number, (line, below) in enumerate(pairwise(lines), 1):
        bullet = _BULLET.match(line)
        is_heading = not bullet and (line.startswith(("#", "==")) or _UNDERLINE.fullmatch(below))
        is_heading = is_heading and re.match(r"(?!#\d)\W*+\w", line)
        if item and (bullet or is_heading or not line.strip()):
            words = " ".join(" ".join(item).split())[:_ENTRY_CHARS]
            yield Entry(path, start, words, section, version, at, max(age, 0))
            item = []
        if bullet:
            start, item = number, [line[bullet.end() :]]
        elif item:
            item.append(line)
        elif is_heading and (release := _VERSION.search(line)):
            section, version, at, age = "", release[0], _date_in(line), age + 1
        elif is_heading:
            section = line.strip("#= ")
        elif line.lower().startswith("released"):
            at = _date_in(line)


def removal_candidates(tree: Tree, entries: list[Entry]) -> Iterator[Candidate]:
    """A removal holds while what it names is gone, and what it offers instead is still there."""
    settled: set[str] = set()
    for entry in entries:
        if not (sentences := split_sentences(entry.plain)[:3]):
            continue
        is_removal = entry.section.lower().startswith("remov") or _REMOVAL.search(sentences[0])
        text = as_sentence(" ".join(sentences))
        removal, *rest = _REPLACEMENT.split(text, maxsplit=1)
        gone, offered = names_in(removal), names_in("".join(rest))
        holds = bool(gone) and tree.names.isdisjoint(gone) and tree.names.issuperset(offered)
        score = 2.5 + (1.5 if offered else 0) + points(text) / 2
        # Of "Drop support for Python 3.8" and its like, only the newest word counts.
        if "support" in text.lower() and not offered and (platform := _PLATFORM.search(text)):
            name, release = platform[1], platform.expand(r"\1 \2")
            holds, score = settled.isdisjoint([name, release]) and entry.age < 10, 4.5
            settled.add(name if is_removal else release)
        if is_removal and holds:
            version = f"version {entry.version}" if entry.version[:1].isdigit() else "the changelog"
            content = f"{'From' if _REMOVAL.search(text) else 'Removed in'} {version}: {text}"
            score -= min(3.0, entry.age / 10)
            yield Candidate(ref_of("changelog", text), content, score, [entry.evidence])


def _date_in(line: str) -> str | None:
    with suppress(ValueError):
        return date.fromisoformat(found[0]).isoformat() if (found := _DATE.search(line)) else None
    return None
