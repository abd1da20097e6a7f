"""Keeps memories in step with the code map: their anchors follow it, or they are marked stale."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from teamlore_core.models.code import CodeFile
from teamlore_core.models.memories import Memory
from teamlore_core.paths import folders_above
from teamlore_core.sketches import FILE_SKETCH, share_kept
from teamlore_engine.backend import Backend
from teamlore_engine.codemap.anchors import places_of
from teamlore_engine.codemap.map import CodeMap, CodeMaps, last_name
from teamlore_engine.codemap.staleness import reviewed
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, audit, code, memories, sources

_BATCH = 500
# Git takes a file for renamed from the same likeness.
_RENAME_LIKENESS = 0.5
_MOVES_KEPT = 20_000


def review(view: View, maps: CodeMaps, records: Sequence[Record]) -> None:
    """Judge memories of one space against their namespace's map. Hold the space's lock."""
    records = [each for each in records if each.is_anchored and each.kind != "commits"]
    if records:
        shared = namespace_id_of(records[0].space)
        if (code_map := maps.of(view, shared)).files:
            _review(view, code_map, _moves(view, shared), records)


def review_all(backend: Backend, shared: str) -> None:
    """Judge every anchored memory of a namespace, private ones too, one space at a time."""
    with backend.database.view(Access.to(shared)) as view:
        code_map, moves = backend.code_maps.of(view, shared), _moves(view, shared)
        spaces = code.spaces_of(view, shared)
    for space in spaces:
        with backend.database.view(Access.to(space)) as view:
            ids = code.anchored_ids(view, space)
        for start in range(0, len(ids), _BATCH):
            with backend.database.writing(Access.to(space), space) as view:
                records = memories.having(view, "id", ids[start : start + _BATCH])
                _review(view, code_map, moves, records)


def confirm(backend: Backend, caller: Caller, memory_id: str) -> Memory:
    """Take a person's word that the memory holds for the code as it is now."""
    with backend.database.view(caller.access) as view:
        space = memories.get(view, memory_id).space
    with backend.database.writing(caller.access, space) as view:
        record = replace(memories.get(view, memory_id), baselines=None, stale=None)
        code.update_anchors(view, [record])
        review(view, backend.code_maps, [record])
        audit.record_in(view, space, caller, "memory.confirm", memory_id)
        return memories.get(view, memory_id).reply(caller.access, Memory)


def renames(gone: Sequence[CodeFile], new: Sequence[CodeFile]) -> dict[str, str]:
    """Pair each file that left with the new one that is most like it, and folders likewise."""
    holders: dict[int, list[CodeFile]] = {}
    for file in new:
        for value in file.sketch:
            holders.setdefault(value, []).append(file)
    pairs = []
    for old in gone:
        # Files that are alike share some of their smallest hashes, which spares comparing all.
        for file in {f.ref: f for v in old.sketch[:8] for f in holders.get(v, ())[:200]}.values():
            sketches = old.sketch, file.sketch
            likeness = min(share_kept(*each, FILE_SKETCH) for each in (sketches, sketches[::-1]))
            if likeness >= _RENAME_LIKENESS:
                pairs.append(
                    (likeness, last_name(old.ref) == last_name(file.ref), old.ref, file.ref)
                )
    moves: dict[str, str] = {}
    taken: set[str] = set()
    for *_, old_path, new_path in sorted(pairs, reverse=True):
        if old_path not in moves and new_path not in taken:
            moves[old_path] = new_path
            taken.add(new_path)
    return _folder_moves(moves) | moves


def with_moves(stored: str, moves: Mapping[str, str]) -> str:
    """Add moves to a source's stored ones, so that each old path leads to its latest."""
    earlier = msgspec.json.decode(stored, type=dict[str, str])
    joined = {old: moves.get(new, new) for old, new in earlier.items()} | dict(moves)
    return msgspec.json.encode(dict(list(joined.items())[-_MOVES_KEPT:])).decode()


def _folder_moves(moves: Mapping[str, str]) -> dict[str, str]:
    """A folder has moved if all the files that left it kept their places under one new folder."""
    targets: dict[str, set[str | None]] = {}
    for old, new in moves.items():
        for folder in folders_above(old):
            rest = old[len(folder) - 1 :]
            target = new.removesuffix(rest) + "/" if new.endswith(rest) else None
            targets.setdefault(folder, set()).add(target)
    agreed = {old: found - {None} for old, found in targets.items()}
    return {old: new for old, found in agreed.items() if len(found) == 1 for new in found if new}


def _moves(view: View, shared: str) -> dict[str, str]:
    stored = (each.moves for each in sources.of_spaces(view, [shared]))
    return {old: new for each in stored for old, new in msgspec.json.decode(each).items()}


def _review(
    view: View, code_map: CodeMap, moves: Mapping[str, str], records: Sequence[Record]
) -> None:
    if not code_map.files:
        return
    judged = ((record, reviewed(record, code_map, moves)) for record in records)
    changed = [(before, after) for before, after in judged if after != before]
    if changed:
        code.update_anchors(view, [after for _, after in changed])
        moved = {
            after.id: places_of(after) for before, after in changed if after.files != before.files
        }
        aliases.set_anchors(view, records[0].space, moved)
