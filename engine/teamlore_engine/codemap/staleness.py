"""Whether the code has moved on from a memory. Pure: the map comes in as an argument."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from teamlore_core.sketches import FILE_SKETCH, SYMBOL_SKETCH, share_kept
from teamlore_engine.codemap.anchors import Anchor, anchors_of
from teamlore_engine.codemap.map import CodeMap, spellings
from teamlore_graph.records import Record

# A file or symbol has changed a great deal once less than this is left of it.
_LEAST_KEPT = 0.4
_REASONS_GIVEN = 2

_Baselines = dict[str, list[int]]


def reviewed(record: Record, code_map: CodeMap, moves: Mapping[str, str]) -> Record:
    """Return the memory with its anchors moved along, and judged against their baselines.

    An anchor gets its baseline when the map first has it, so one that it never had is never stale.
    """
    record = replace(
        record,
        files=list(dict.fromkeys(_moved(each, code_map, moves) for each in record.files)),
        touched=[_moved(each, code_map, moves) for each in record.touched],
    )
    stored = msgspec.json.decode(record.baselines or "{}", type=_Baselines)
    baselines = {_moved(key, code_map, moves): sketch for key, sketch in stored.items()}
    for anchor in anchors_of(record, code_map):
        if (present := _sketch_of(anchor, code_map)) is not None:
            baselines.setdefault(str(anchor), present)

    faults = {key: _fault(key, sketch, code_map) for key, sketch in baselines.items()}
    own = [fault for key, fault in faults.items() if fault and key not in record.touched]
    touched = [fault for key, fault in faults.items() if key in record.touched]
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
    homes = [home for home, _ in code_map.exporting(symbol)]
    if len(homes) == 1 and _sketch_of(Anchor(path, "stated", symbol), code_map) is None:
        path = homes[0]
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


def _fault(key: str, baseline: list[int], code_map: CodeMap) -> str | None:
    path, _, symbol = key.partition("#")
    present = _sketch_of(Anchor(path, "stated", symbol or None), code_map)
    name = f"{symbol} in {path}" if symbol else path
    if present is None:
        return f"{name} is gone"
    if share_kept(baseline, present, SYMBOL_SKETCH if symbol else FILE_SKETCH) < _LEAST_KEPT:
        return f"{name} has changed a great deal"
    return None
