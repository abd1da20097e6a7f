from collections.abc import Mapping, Sequence

import msgspec

from teamlore_core.models.code import CodeFile
from teamlore_core.paths import folders_above
from teamlore_core.sketches import FILE_SKETCH, share_kept
from teamlore_engine.codemap.map import last_name

# Git takes a file for renamed from the same likeness.
_RENAME_LIKENESS = 0.5


_MOVES_KEPT = 20_000


def detect_moves(gone: Sequence[CodeFile], new: Sequence[CodeFile]) -> dict[str, str]:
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
