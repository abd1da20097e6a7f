"""Picks a part of the graph that is small enough to read."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from msgspec.structs import asdict

from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Filters
from teamlore_core.models.subgraph import Graph, Node
from teamlore_core.times import parse_time, to_datetime
from teamlore_engine.backend import Backend
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.mapping import from_stored
from teamlore_graph.records import OPEN_ENDED, Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import history, memories, relations

# How many of a namespace's latest decisions the overview looks through for related ones.
_DECISIONS_CONSIDERED = 500
_NEIGHBOURS_IN_OVERVIEW = 4


@dataclass(frozen=True)
class GraphRequest:
    """The parameters of `GET /v1/graph`."""

    namespace: str | None
    memories: list[str]
    impact: list[str]
    until: str | None
    weak: bool
    limit: int


def show_graph(backend: Backend, caller: Caller, request: GraphRequest) -> Graph:
    view = backend.database.view(caller.access)
    asked = dict.fromkeys([*request.memories, *request.impact])
    centres = [memories.get(view, memory_id) for memory_id in asked]
    # Knowing the id of a session's memory opens that session.
    visible = [*caller.access.readable, *(centre.audience for centre in centres)]
    until = OPEN_ENDED
    if centres:
        candidates, has_older = list(_around(view, request, visible)), False
    elif request.namespace:
        spaces = caller.spaces(caller.namespace(request.namespace))
        if request.until:
            until = parse_time(request.until, "until", end_of_day=True)
        candidates, has_older = _overview(view, spaces, request, visible, until)
    else:
        raise Invalid("Give `memory`, `impact` or `namespace`.")
    ids = list(dict.fromkeys(candidates))
    records = memories.by_id(view, ids[: request.limit])
    around = relations.neighbours(view, records, visible, weak=request.weak, until=until)
    amended = relations.partly_superseded_from(view, records)
    edges = relations.among(view, [record.reference() for record in records.values()])
    return Graph(
        nodes=[
            _node(caller.access, records[each], around.get(each, {}), records, amended.get(each))
            for each in ids
            if each in records
        ],
        edges=[e for e in edges if request.weak or (e.type, e.origin) != ("RELATED_TO", "model")],
        truncated=has_older or len(ids) > request.limit,
    )


def _around(view: View, request: GraphRequest, visible: list[str]) -> Iterator[str]:
    yield from (*request.memories, *request.impact)
    around = relations.neighbours(view, request.memories, visible, weak=request.weak)
    dependants = (
        [each.memory.id for each in history.dependants(view, memory_id, visible)]
        for memory_id in request.impact
    )
    yield from _interleaved([*around.values(), *dependants])


def _overview(
    view: View, spaces: Iterable[str], request: GraphRequest, visible: list[str], until: int
) -> tuple[list[str], bool]:
    """Return related decisions with their neighbours, and whether older ones went unexamined."""
    selection = Selection(view.access, spaces, Filters(until=request.until))
    page = memories.decisions(view, selection, None, _DECISIONS_CONSIDERED)
    latest = [each.id for each in page.items]
    around = relations.neighbours(view, latest, visible, weak=request.weak, until=until)
    ids: list[str] = []
    for memory_id in latest:
        if others := around.get(memory_id):
            ids += [memory_id, *islice(others, _NEIGHBOURS_IN_OVERVIEW)]
    return ids, page.next is not None


def _interleaved(lists: list[Iterable[str]]) -> Iterator[str]:
    """Take one from each list in turn, so that no single memory uses up the limit."""
    return (each for turn in zip_longest(*lists) for each in turn if each)


def _node(
    access: Access,
    record: Record,
    neighbours: dict[str, int],
    shown: Container[str],
    partly_superseded_from: int | None,
) -> Node:
    unseen = {each: to_datetime(date) for each, date in neighbours.items() if each not in shown}
    stored = asdict(record) | {
        "title": record.label,
        "namespace": access.readable[record.space],
        "partly_superseded_from": partly_superseded_from,
    }
    return from_stored(
        Node, stored, valid_to=record.valid_until, unseen=len(unseen), unseen_from=unseen
    )
