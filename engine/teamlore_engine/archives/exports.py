"""Exports what a caller may read. It takes no lock, so it holds up no writer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from teamlore_core import __version__
from teamlore_core.models import archives
from teamlore_core.models.accounts import Namespace
from teamlore_core.names import GLOBAL
from teamlore_core.times import now, to_datetime
from teamlore_engine.backend import Backend
from teamlore_engine.embedding.models import name_in_archives
from teamlore_graph.access import Caller
from teamlore_graph.archives import dump
from teamlore_graph.archives.dump import Place, Places
from teamlore_graph.database import View
from teamlore_graph.store.vector_index import VectorIndex

_PIECE_BYTES = 256 * 1024


def export(
    backend: Backend, caller: Caller, namespace: str | None, vectors: bool = False
) -> Iterator[bytes]:
    """What the caller may read, in one namespace or in all. A whole file ends with `end`."""
    chosen = [caller.namespace(namespace)] if namespace else caller.namespaces
    index = backend.models.current.index if vectors else None
    return encoded("export", index, _records(backend, caller, chosen, index))


def encoded(
    kind: Literal["export", "backup"], index: VectorIndex | None, records: Iterable[archives.Record]
) -> Iterator[bytes]:
    """Yield an archive in pieces. If reading the records fails, it lacks its closing line."""
    header = archives.Header(
        version=archives.VERSION,
        kind=kind,
        created_at=to_datetime(now()),
        teamlore=__version__,
        model=name_in_archives(index) if index else None,
    )
    yield line(header)
    piece, count = bytearray(), 0
    for record in records:
        piece += line(record)
        count += 1
        if len(piece) >= _PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece) + line(archives.End(records=count))


def line(record: archives.Line) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def _records(
    backend: Backend, caller: Caller, chosen: Sequence[Namespace], index: VectorIndex | None
) -> Iterator[archives.Record]:
    view = backend.database.view(caller.access)
    places = _places(view, caller, chosen)
    if any(place["owner"] for place in places.values()):
        yield archives.User(id=caller.user.id, name=caller.user.name, bot=caller.user.bot)
    for each in chosen:
        if each.id in places:
            yield archives.Namespace(id=each.id, name=each.name, former_names=each.former_names)
    yield from _contents(view, places, index)


def _places(view: View, caller: Caller, chosen: Sequence[Namespace]) -> Places:
    """Return the spaces to export. An empty `global` or private one would only hinder a restore."""
    places: dict[str, Place] = {}
    for namespace in chosen:
        shared, private = caller.spaces(namespace)
        if dump.holds_anything(view, private):
            places[private] = Place(namespace=namespace.name, owner=caller.user.name)
        if namespace.name != GLOBAL or private in places or dump.holds_anything(view, shared):
            places[shared] = Place(namespace=namespace.name, owner=None)
    return places


def _contents(view: View, places: Places, index: VectorIndex | None) -> Iterator[archives.Record]:
    pages = dump.memory_pages(view, places)
    inside = {memory_id for ids in pages for memory_id in ids}
    # Read before the memories, so that one that is linked meanwhile is linked twice, not never.
    unlinked = dump.unlinked(view, places)
    for ids in pages:
        page = dump.memories(view, places, ids)
        inside -= set(ids) - {memory.id for memory in page}
        if index:
            dump.add_passages(view, index, page)
        for memory in page:
            yield replace(
                memory,
                successor_id=memory.successor_id if memory.successor_id in inside else None,
                # It names a folder on its author's machine.
                worktree=memory.worktree if memory.owner else None,
            )
    for ids in pages:
        yield from dump.edits(view, places, [each for each in ids if each in inside])
        yield from (e for e in dump.links(view, ids) if {e.source, e.target} <= inside)
    yield from dump.bookkeeping(view, places)
    yield from (each for each in unlinked if each.memory in inside)
