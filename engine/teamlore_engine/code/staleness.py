"""Keeps memories in step with the code map: their anchors follow it, or they are marked stale."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from teamlore_core.models.code import CodeFile
from teamlore_core.models.memories import Memory
from teamlore_core.paths import folders_above
from teamlore_core.sketches import FILE_SKETCH, SYMBOL_SKETCH, share_kept
from teamlore_core.times import now
from teamlore_engine.backend import Backend
from teamlore_engine.codemap.anchors import Anchor, anchor_keys, anchors_of
from teamlore_engine.codemap.map import CodeMap, CodeMaps, last_name, spellings
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, audit, code, memories, sources, usage
from teamlore_graph.store.usage import Use

_BATCH = 500
# A file or symbol has changed a great deal once less than this is left of it.
_LEAST_KEPT = 0.4
_REASONS_GIVEN = 2
# Git uses the same threshold for renames.
_RENAME_LIKENESS = 0.5
_MOVES_KEPT = 20_000


def review(view: View, maps: CodeMaps, records: Sequence[Record]) -> None:
    """Judge memories of one space against their namespace's map. Hold the space's lock."""
    records = [each for each in records if each.is_anchored and each.kind != "commits"]
    if records:
        namespace_id = namespace_id_of(records[0].space)
        if (code_map := maps.of(view, namespace_id)).files:
            _review(view, code_map, _moves(view, namespace_id), records)


def review_all(backend: Backend, namespace_id: str) -> None:
    """Judge every anchored memory of a namespace, private ones too, one space at a time."""
    view = backend.database.view(Access.to(namespace_id))
    code_map, moves = backend.code_maps.of(view, namespace_id), _moves(view, namespace_id)
    spaces = code.spaces_of(view, namespace_id)
    for space in spaces:
        ids = code.anchored_ids(backend.database.view(Access.to(space)), space)
        for start in range(0, len(ids), _BATCH):
            with backend.database.writing(Access.to(space), space) as view:
                records = memories.having(view, "id", ids[start : start + _BATCH])
                _review(view, code_map, moves, records)


def confirm(backend: Backend, caller: Caller, memory_id: str) -> Memory:
    """Say that a memory that may be stale or wrong holds for the code as it is now."""
    space = memories.get(backend.database.view(caller.access), memory_id).space
    with backend.database.writing(caller.access, space) as view:
        record = replace(memories.get(view, memory_id), baselines=None, stale=None)
        record.repeats, record.repeated_at = record.repeats + 1, now()
        memories.update(view, [record], ("repeats", "repeated_at"))
        code.update_anchors(view, [record])
        review(view, backend.code_maps, [record])
        usage.add(view, {Use(memory_id, "confirmed", now()): 1})
        audit.record_in(view, space, caller, "memory.confirm", memory_id)
        return memories.get(view, memory_id).reply(caller.access, Memory)


def _moves(view: View, namespace_id: str) -> dict[str, str]:
    stored = (each.moves for each in sources.of_spaces(view, [namespace_id]))
    return {old: new for each in stored for old, new in msgspec.json.decode(each).items()}


def _review(
    view: View, code_map: CodeMap, moves: Mapping[str, str], records: Sequence[Record]
) -> None:
    if not code_map.files:
        return
    judged = ((record, _reviewed(record, code_map, moves)) for record in records)
    changed = [(before, after) for before, after in judged if after != before]
    if changed:
        code.update_anchors(view, [after for _, after in changed])
        keys = ((after.id, anchor_keys(before), anchor_keys(after)) for before, after in changed)
        moved = {memory_id: new for memory_id, old, new in keys if new != old}
        aliases.set_anchors(view, records[0].space, moved)


def _reviewed(record: Record, code_map: CodeMap, moves: Mapping[str, str]) -> Record:
    """Return the memory with its anchors moved along, and marked stale if their code has changed.

    An anchor's baseline is a sketch of its code, taken when the map first has it. So an anchor
    that the map never had is never stale.
    """
    record = replace(
        record,
        files=list(dict.fromkeys(_moved(each, code_map, moves) for each in record.files)),
        touched=[_moved(each, code_map, moves) for each in record.touched],
        confirmed_files=[_moved(each, code_map, moves) for each in record.confirmed_files],
    )
    stored = msgspec.json.decode(record.baselines or "{}", type=dict[str, list[int]])
    baselines = {_moved(key, code_map, moves): sketch for key, sketch in stored.items()}
    for anchor in anchors_of(record, code_map):
        if (present := _sketch_of(anchor, code_map)) is not None:
            baselines.setdefault(str(anchor), present)

    reasons = {key: _stale_reason(key, sketch, code_map) for key, sketch in baselines.items()}
    own = [reason for key, reason in reasons.items() if reason and key not in record.touched]
    touched = [reason for key, reason in reasons.items() if key in record.touched]
    # Files that merely came in the same commit say something only when most of them have gone.
    if 2 * sum(map(bool, touched)) > len(touched):
        own += filter(None, touched)
    return replace(
        record,
        baselines=msgspec.json.encode(baselines).decode() if baselines else None,
        stale="; ".join(own[:_REASONS_GIVEN]) or None,
    )


def _moved(written: str, code_map: CodeMap, moves: Mapping[str, str]) -> str:
    """Follow a file or folder that was renamed, or a symbol that is now in one other file."""
    path, mark, symbol = written.partition("#")
    if not (code_map.ending_in(path) or path in moves):
        ending = [old for old in moves if old.endswith(f"/{path}")]
        path = ending[0] if len(ending) == 1 else path
    if path not in code_map.files and path not in code_map.folders:
        path = moves.get(path, path)
    exporters = [each for each, _ in code_map.exporting(symbol)]
    if len(exporters) == 1 and _sketch_of(Anchor(path, "stated", symbol), code_map) is None:
        path = exporters[0]
    return path + mark + symbol


def _sketch_of(anchor: Anchor, code_map: CodeMap) -> list[int] | None:
    """Return None for what the map lacks, and an empty sketch for a folder or a glob."""
    file = code_map.files.get(anchor.path)
    if file and anchor.symbol:
        return next((e.sketch for e in file.exports if anchor.symbol in spellings(e.name)), None)
    if file:
        return file.sketch
    if anchor.path.endswith("/") and anchor.path in code_map.folders:
        return []
    is_glob = not anchor.is_file and not anchor.path.endswith("/")
    return [] if is_glob and any(map(anchor.covers, code_map.files)) else None


def _stale_reason(key: str, baseline: list[int], code_map: CodeMap) -> str | None:
    path, _, symbol = key.partition("#")
    present = _sketch_of(Anchor(path, "stated", symbol or None), code_map)
    name = f"{symbol} in {path}" if symbol else path
    if present is None:
        return f"{name} is gone"
    if share_kept(baseline, present, SYMBOL_SKETCH if symbol else FILE_SKETCH) < _LEAST_KEPT:
        return f"{name} has changed a great deal"
    return None


def detect_moves(gone: Sequence[CodeFile], new: Sequence[CodeFile]) -> dict[str, str]:
    """Map each path that is gone to that of the new file most like it, and folders likewise."""
    by_hash = defaultdict(list)
    for file in new:
        for value in file.sketch:
            by_hash[value].append(file)
    pairs = []
    for old in gone:
        # Files that are alike share some of their smallest hashes, which spares comparing all.
        for file in {f.ref: f for value in old.sketch[:8] for f in by_hash[value][:200]}.values():
            sketches = old.sketch, file.sketch
            likeness = min(share_kept(*each, FILE_SKETCH) for each in (sketches, sketches[::-1]))
            if likeness >= _RENAME_LIKENESS:
                keeps_name = last_name(old.ref) == last_name(file.ref)
                pairs.append((likeness, keeps_name, old.ref, file.ref))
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
    """A folder has moved if the files that kept their place in it all went to one new folder."""
    targets = defaultdict(set)
    for old, new in moves.items():
        for folder in folders_above(old):
            if new.endswith(rest := old[len(folder) - 1 :]):
                targets[folder].add(new.removesuffix(rest) + "/")
    return {old: found.pop() for old, found in targets.items() if len(found) == 1}
