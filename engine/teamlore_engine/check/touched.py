"""The anchors that a change touches. One on a symbol counts only if that symbol is changed."""

from collections.abc import Iterator
from dataclasses import replace

from teamlore_core.source_lines import is_prose
from teamlore_engine.check.change import Outline
from teamlore_engine.check.matches import CheckInput
from teamlore_engine.codemap.anchors import Anchored
from teamlore_engine.codemap.map import spellings


def touched_anchors(given: CheckInput) -> Iterator[Anchored]:
    for each in given.anchored:
        anchor, outline = each.anchor, given.change.outlines.get(each.path)
        if anchor.origin != "stated" and is_prose(each.path):
            continue
        if not (anchor.symbol and outline):
            yield each
            continue
        changes = (definition.changed_at for definition in outline.named(anchor.symbol))
        line = next(filter(None, changes), None)
        if line or _may_be_changed(each, outline, given):
            yield replace(each, line=line if given.change.by_path[each.path].new else None)


def _may_be_changed(found: Anchored, outline: Outline, given: CheckInput) -> bool:
    """Say whether the symbol may hold changed lines that went unread, or could not be placed."""
    if found.path in given.change.skimmed:
        return True
    mapped = given.code_map.files.get(found.path)
    exports = mapped.exports if mapped else []
    own = next((each for each in exports if found.anchor.symbol in spellings(each.name)), None)
    if own is None:
        has_heading = any(each.sign is None for each in outline.definitions)
        return bool(outline.unplaced_lines) and not has_heading
    later = (e.line for e in exports if e.line > own.line and not e.name.startswith(f"{own.name}."))
    end = min(later, default=float("inf"))
    return any(own.line <= line < end for line in outline.unplaced_lines)
