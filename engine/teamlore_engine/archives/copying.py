"""Copies the whole server while it takes writes.

Neo4j has no snapshot reads. So each namespace is read once without locks and, if it was written to
meanwhile, again under them. Those copies wait on disk, so that no slow reader holds up a writer.
"""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import IO

import msgspec

from teamlore_core.errors import NotFound
from teamlore_core.models import archives
from teamlore_engine.archives.exporting import encoded, line
from teamlore_engine.backend import Backend
from teamlore_graph.access import Access
from teamlore_graph.archives import holdings, schedule, server
from teamlore_graph.archives.holdings import Place, Places
from teamlore_graph.database import Database, View
from teamlore_graph.disk import LAST_MB
from teamlore_graph.store import audit
from teamlore_graph.store.vector_index import VectorIndex

_MEMORIES_PER_PAGE = 50

_decode = msgspec.json.Decoder(archives.Record).decode


def backup(backend: Backend, actor: str) -> Iterator[bytes]:
    with backend.database.view(Access.nothing()) as view:
        audit.record(view, actor, "store.backup", "everything")
    index = backend.models.current.index
    yield from encoded("backup", index, _records(backend.database, index))
    with backend.database.view(Access.nothing()) as view:
        schedule.note_copy(view)


def _records(database: Database, index: VectorIndex) -> Iterator[archives.Record]:
    with database.view(Access.nothing()) as view:
        namespaces = server.namespaces(view)
    names: dict[str, str] = {}
    spaces: dict[str, str] = {}
    with tempfile.TemporaryFile() as copy:
        for namespace in namespaces:
            with suppress(NotFound):  # It was deleted meanwhile.
                spaces |= dict.fromkeys(_copy(database, namespace, copy), namespace.name)
                names[namespace.id] = namespace.name
        # Afterwards, so that every user whom the copies name is among them.
        with database.changing_accounts() as view:
            users = server.everyone(view)
            grants: list[archives.Record] = [*server.tokens(view), *server.members(view, names)]
        yield from users
        yield from (each for each in namespaces if each.id in names)
        with database.view(Access(spaces, frozenset())) as view:
            yield from _replayed(view, index, copy)
            yield from server.logs(view, names)
        # Last, so that no old token writes to a server that is half restored.
        yield from grants


def _copy(database: Database, namespace: archives.Namespace, copy: IO[bytes]) -> Places:
    """Append the namespace as it stood at one moment, or nothing."""
    with database.view(Access.nothing()) as view:
        owners = server.owners(view, namespace.id)
    places = {space: Place(namespace=namespace.name, owner=user) for space, user in owners.items()}
    access = Access(dict.fromkeys(places, namespace.name), frozenset(places))
    start = copy.tell()
    # The locks wait out whoever is writing, and count as one write.
    with database.writing(access, *places, least_mb=LAST_MB) as view:
        undisturbed = {key: n + 1 for key, n in server.writes(view, namespace.id).items()}
    with database.view(access) as view:
        copy.writelines(map(line, _holdings(view, places)))
    try:
        with database.writing(access, *places, least_mb=LAST_MB) as view:
            if server.writes(view, namespace.id) == undisturbed:
                return places
            _cut(copy, start)
            if server.owners(view, namespace.id) == owners:
                copy.writelines(map(line, _holdings(view, places)))
                return places
    except NotFound:
        _cut(copy, start)
        raise
    return _copy(database, namespace, copy)  # It has a new private space, which was not locked.


def _cut(copy: IO[bytes], at: int) -> None:
    copy.seek(at)
    copy.truncate()


def _holdings(view: View, places: Places) -> Iterator[archives.Record]:
    pages = holdings.memory_pages(view, places)
    for ids in pages:
        yield from holdings.memories(view, places, ids)
    for ids in pages:
        yield from holdings.edits(view, places, ids)
        yield from holdings.links(view, ids)
    yield from holdings.bookkeeping(view, places)
    yield from holdings.unlinked(view, places)
    yield from server.jobs_in(view, places)


def _replayed(view: View, index: VectorIndex, copy: IO[bytes]) -> Iterator[archives.Record]:
    """Add the vectors, and put relations last, since they cross from one namespace to another."""
    inside: set[str] = set()
    for _, records in groupby(_read(copy), type):
        while page := list(islice(records, _MEMORIES_PER_PAGE)):
            if memories := [each for each in page if isinstance(each, archives.Memory)]:
                holdings.add_passages(view, index, memories)
                inside.update(memory.id for memory in memories)
            yield from (each for each in page if not isinstance(each, archives.Link))
    for record in _read(copy):
        if isinstance(record, archives.Link) and record.target in inside:
            yield record


def _read(copy: IO[bytes]) -> Iterator[archives.Record]:
    copy.seek(0)
    return map(_decode, copy)
