"""What the parts of the check are given, and the matches that they return."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from teamlore_core.models.check import FindingKind
from teamlore_core.models.code import CodeFile, Export
from teamlore_core.models.rules import CheckRule
from teamlore_core.redaction import redact
from teamlore_core.text import clip, split_sentences
from teamlore_engine.check.change import Change, Outline
from teamlore_engine.codemap.anchors import (
    Anchor,
    Anchored,
    AnchorLookup,
    covering,
    written_anchors,
)
from teamlore_engine.codemap.map import CodeMap, last_name
from teamlore_graph.records import Record

_SUMMARY_CHARS = 300
_QUOTE_CHARS = 300
# The memories on so many paths are fetched at once. A batch holds neighbours, which share them.
_PATHS_PER_BATCH = 500
# A repository has many files of these names, so one of them alone points nowhere.
_COMMON_STEMS = frozenset(
    """__init__ app base common config conftest constants helpers index lib main mod models outputs
    package routes schema settings setup test tests types urls utils values variables
    views""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Match:
    """What was found in one file. The matches of a memory and a kind make one finding.

    `summary` says what the change does. The evidence goes on to quote `sentence`, or else the
    memory's first sentence that has the `keyword`.
    """

    kind: FindingKind
    record: Record
    file: str
    summary: str
    line: int | None = None
    keyword: str = ""
    sentence: str | None = None
    successor: Record | None = None
    rule: CheckRule | None = None
    blocking: bool = False
    score: float = 1.0

    @property
    def evidence(self) -> str:
        fitting = (each for each in split_sentences(self.record.content) if self.keyword in each)
        quote = clip(self.sentence or next(fitting, self.record.content), _QUOTE_CHARS)
        return f"{clip(redact(self.summary), _SUMMARY_CHARS)} — the memory says: “{quote}”"


@dataclass(frozen=True)
class CheckInput:
    """A change, the code that it is made to, and a way to find the guidance that is on it."""

    change: Change
    code_map: CodeMap
    lookup: AnchorLookup

    @cached_property
    def anchored(self) -> list[Anchored]:
        """The memories that are anchored on what the change touches."""
        namesakes = Counter(last_name(file.old or file.path) for file in self.change.files)
        on_paths = self._covering(sorted(self.change.by_path), self.code_map)
        # The diff is a small code map of its own. It knows private names, and needs no import.
        shown = CodeMap((None, _as_mapped(*each)) for each in self.change.outlines.items())
        on_symbols = self._covering([path for path, f in shown.files.items() if f.exports], shown)
        return [
            *(each for each in on_paths if not _is_ambiguous(each.anchor, namesakes)),
            *(each for each in on_symbols if self._means_this_symbol(each)),
        ]

    def _covering(self, paths: list[str], code_map: CodeMap) -> Iterator[Anchored]:
        for start in range(0, len(paths), _PATHS_PER_BATCH):
            yield from covering(paths[start : start + _PATHS_PER_BATCH], code_map, self.lookup)

    def _means_this_symbol(self, found: Anchored) -> bool:
        """Say whether the memory means the symbol in this file, rather than a namesake."""
        if not found.anchor.symbol:
            return False
        if any(anchor.covers(found.path) for anchor in written_anchors(found.record)):
            return True
        exporters = {path for path, _ in self.code_map.exporting(found.anchor.symbol)}
        return not found.record.own_files and exporters <= {found.path}


def _is_ambiguous(anchor: Anchor, namesakes: Counter[str]) -> bool:
    is_bare = anchor.is_tail and "/" not in anchor.path
    stem = posixpath.splitext(anchor.path)[0]
    return is_bare and (stem in _COMMON_STEMS or namesakes[anchor.path] > 1)


def _as_mapped(path: str, outline: Outline) -> CodeFile:
    names = dict.fromkeys(each.name for each in outline.definitions if each.sign != "+")
    exports = [Export(name=name, kind="name", line=0) for name in names]
    return CodeFile(ref=path, digest=path, exports=exports)
