"""The guidance on many files at once: for each, what its briefing would hold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from teamlore_core.times import now
from teamlore_engine.code import links
from teamlore_engine.code.links import Link
from teamlore_engine.codemap.anchors import anchored_on
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.memories.read import last_successors
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import citations, code


class Governance:
    """`links` has, by path and by the id of current guidance, the evidence that joins the two.

    `anchored` must have all the selected memories that are anchored on any of the paths.
    """

    def __init__(
        self,
        view: View,
        selection: Selection,
        code_map: CodeMap,
        paths: Sequence[str],
        anchored: Iterable[Record],
    ) -> None:
        on_paths = list(anchored_on(paths, code_map, anchored))
        # Few files have a commit that cites anything, and the others' histories need no reading.
        cited = citations.files_of_citing_commits(view, selection)
        found = links.of_paths(view, selection, code_map, paths, on_paths, with_history=cited)
        self.records = code.selected(view, selection, {each.memory_id for each in found})
        heirs = {id_: each.id for id_, each in last_successors(view, self.records.values()).items()}
        self.records |= code.selected(view, selection, heirs.values())
        holding = {id_ for id_, record in self.records.items() if holds(record)}
        self.links: dict[str, dict[str, list[Link]]] = defaultdict(lambda: defaultdict(list))
        for link in found:
            if (holder := heirs.get(link.memory_id, link.memory_id)) in holding:
                self.links[link.path][holder].append(link)


def holds(record: Record) -> bool:
    """A pinned commit is guidance too, but a briefing tells it as history."""
    return record.status == "current" and record.valid_from <= now() and record.kind != "commits"
