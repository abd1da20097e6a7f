"""Finds the memories that are anchored on given paths."""

from collections.abc import Sequence
from dataclasses import dataclass

from teamlore_engine.codemap.anchors import Anchor, anchors_of, places_over
from teamlore_engine.codemap.map import CodeMap
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import code


@dataclass(frozen=True)
class Cover:
    """A memory, and for each path that it covers the anchors that do so."""

    record: Record
    anchors: dict[str, list[Anchor]]

    @property
    def closeness(self) -> float:
        """Return 1 for a memory about the file itself, and less the wider its anchor is."""
        return max(_closeness(each) for anchors in self.anchors.values() for each in anchors)


def covering(
    view: View, selection: Selection, code_map: CodeMap, paths: Sequence[str]
) -> list[Cover]:
    """A folder among the paths is covered by what is on it or above it, not by what is in it."""
    covers = []
    for record in code.anchored_at(view, selection, places_over(paths, code_map)):
        anchors = anchors_of(record, code_map)
        covered = {path: [each for each in anchors if each.covers(path)] for path in paths}
        if covered := {path: each for path, each in covered.items() if each}:
            covers.append(Cover(record, covered))
    return covers


def _closeness(anchor: Anchor) -> float:
    width = 1.0 if anchor.is_file else min(0.9, 0.5 + 0.1 * anchor.path.count("/"))
    return width * (0.8 if anchor.origin == "touched" else 1.0)
