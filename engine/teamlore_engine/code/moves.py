"""Detects the files and folders that were renamed between two imports of a code map."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from teamlore_core.models.code import CodeFile
from teamlore_core.paths import folders_above
from teamlore_core.sketches import FILE_SKETCH, share_kept
from teamlore_engine.codemap.map import last_name

# Git uses the same threshold for renames.
_RENAME_LIKENESS = 0.5
_MOVES_KEPT = 20_000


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
