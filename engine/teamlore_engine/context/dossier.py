"""Gathers all that is known of one path."""

from collections import Counter
from dataclasses import dataclass

from teamlore_core.models.code import CodeFile
from teamlore_core.models.memories import Memory
from teamlore_core.models.relations import MemoryRef
from teamlore_core.times import now
from teamlore_engine.codemap.anchors import Cover, covering
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.recall.ranking import in_precedence
from teamlore_graph.access import Access
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import inbox

OVERSIZED_LINES = 1_000

# A commit of more files than this says little of any one of them.
_SWEEPING_FILES = 20
_COMMITS_SHOWN = 5
_COMPANIONS_SHOWN = 3


@dataclass(frozen=True)
class FileFacts:
    """Each list has the most telling first."""

    path: str
    file: CodeFile | None
    dependants: list[str]
    tests: list[str]
    changes_with: list[str]
    decisions: list[Record]
    gotchas: list[Record]
    lookups: list[Record]
    history: list[Record]
    disputed_by: dict[str, list[MemoryRef]]

    def reply(self, record: Record, access: Access) -> Memory:
        return record.reply(access, Memory, disputed_by=self.disputed_by.get(record.id, []))


def dossier(view: View, selection: Selection, code_map: CodeMap, path: str) -> FileFacts:
    covers = sorted(covering(view, selection, code_map, [path]), key=_order)
    at = now()
    holding = {
        record.id: record
        for record in (cover.record for cover in covers)
        if record.status == "current" and record.valid_from <= at
    }
    disputed = inbox.disputed_by(view, holding, selection.audiences, at)
    newer = {id_: [each.id for each in found] for id_, found in disputed.items()}
    current = [holding[id_] for id_ in in_precedence(holding, newer) if id_ in holding]
    commits = [r for r in current if r.kind == "commits" and len(r.files) <= _SWEEPING_FILES]
    notes = [r for r in current if r.kind != "commits" and not r.is_decision]
    # What was replaced is part of the file's history, and explains what stands now.
    retired = [
        cover.record for cover in covers if cover.record.status in ("superseded", "rejected")
    ]
    telling = sorted(commits, key=lambda r: (not r.is_dead_end, not r.recognised_as, -r.valid_from))
    importers = code_map.dependants(path)
    gotchas = [r for r in notes if r.captured != "trace" and (r.kind == "notes" or r.recognised_as)]
    return FileFacts(
        path=path,
        file=code_map.files.get(path),
        dependants=[each for each in importers if not code_map.files[each].is_test],
        tests=[each for each in importers if code_map.files[each].is_test],
        changes_with=_companions(path, commits, code_map),
        decisions=[record for record in current if record.is_decision],
        gotchas=sorted(gotchas, key=lambda r: (not r.is_dead_end, r.captured is not None)),
        lookups=[record for record in notes if record.captured == "trace" and record.repeats],
        history=sorted(retired + telling[:_COMMITS_SHOWN], key=lambda r: -r.valid_from),
        disputed_by=disputed,
    )


def _order(cover: Cover) -> tuple[bool, float, int, str]:
    record = cover.record
    return bool(record.stale), -cover.closeness * record.confidence, -record.valid_from, record.id


def _companions(path: str, commits: list[Record], code_map: CodeMap) -> list[str]:
    """Return the files that came in at least two of its commits, and in half of them."""
    counts = Counter(file for commit in commits for file in commit.files if file != path)
    return [
        file
        for file, count in counts.most_common(_COMPANIONS_SHOWN)
        if count >= max(2, len(commits) / 2) and (file in code_map.files or not code_map.files)
    ]
