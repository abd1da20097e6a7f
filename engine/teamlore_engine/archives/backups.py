"""Backs up the whole server while it takes writes, on request or on a schedule.

Neo4j has no snapshot reads. So each namespace is read once without locks and, if it was written to
meanwhile, again under them. The copies wait on disk, so that a slow download holds up no writer.
"""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import IO

import msgspec

from teamlore_core.atomic import DRAFT_SUFFIX
from teamlore_core.errors import NotFound, TeamloreError, Unavailable
from teamlore_core.models import archives
from teamlore_core.settings import Settings
from teamlore_core.times import DAY, SECOND, now, to_datetime
from teamlore_engine.archives.exports import encoded, line
from teamlore_engine.backend import Backend
from teamlore_engine.heartbeat import repeating
from teamlore_graph import disk
from teamlore_graph.access import Access, Caller
from teamlore_graph.archives import dump, files, load, schedule
from teamlore_graph.archives.dump import Place, Places
from teamlore_graph.database import Database, View
from teamlore_graph.keys import new_id
from teamlore_graph.store import audit
from teamlore_graph.store.vector_index import VectorIndex

_MEMORIES_PER_PAGE = 50
_PREFIX = "scheduled"
_RETRY = 600 * SECOND
_RECENT = 2 * DAY

_decode = msgspec.json.Decoder(archives.Record).decode
_log = logging.getLogger(__name__)


def backup(backend: Backend, caller: Caller) -> Iterator[bytes]:
    """Everything, with accounts and personal memories. For server administrators, and audited."""
    caller.require_admin()
    return copy_server(backend, caller.user.name)


def copy_server(backend: Backend, actor: str) -> Iterator[bytes]:
    """Stream a backup, and log that `actor` took it."""
    audit.record(backend.database.unscoped, actor, "store.backup", "everything")
    index = backend.models.current.index
    yield from encoded("backup", index, _server_records(backend.database, index))
    schedule.note_copy(backend.database.unscoped)


def take_if_due(backend: Backend) -> None:
    """Take a scheduled backup. Any number of workers may call this, and only one will take it."""
    folder, period = backend.settings.backup_dir, _period(backend.settings)
    if not (folder and period):
        return
    holder, began_at = new_id(), now()
    view = backend.database.unscoped
    # An empty server's backups must not displace those that it will be restored from.
    if not load.holds_memories(view) or load.is_under_way(view):
        return
    if not schedule.claim(view, holder, period):
        return

    def renew() -> None:
        with suppress(Unavailable):
            schedule.renew(view, holder)

    try:
        with repeating(renew, schedule.LEASE_SECONDS / 4):
            file = _write_backup(backend, Path(folder).expanduser(), began_at)
    except Exception as error:
        # Other libraries' messages may quote a memory, so they stay in the log.
        is_known = isinstance(error, TeamloreError | OSError)
        reason = str(error) if is_known else f"{type(error).__name__}; see the worker's log."
        _log.error("The scheduled backup failed: %s", reason, exc_info=not is_known)
        schedule.fail(view, holder, reason, now() + min(period, _RETRY))
    else:
        _log.info("Backed up to %s", file)
        schedule.succeed(view, holder, began_at)


def warning(view: View, settings: Settings) -> str | None:
    """Return a warning if the store has memories but no recent backup, scheduled or manual."""
    at = schedule.copied_at(view)
    is_recent = at and now() - at < max(_RECENT, 2 * _period(settings))
    if is_recent or not load.holds_memories(view):
        return None
    if not settings.backup_dir:
        remedy = "Set TEAMLORE_BACKUP_DIR to schedule them, or run `teamlore backup FILE`."
    elif not settings.backup_hours:
        remedy = "Unset TEAMLORE_BACKUP_HOURS to schedule them, or run `teamlore backup FILE`."
    else:
        remedy = "A scheduled one is due: if this lasts, see the bulk worker's log."
    since = f" since {to_datetime(at):%Y-%m-%d}" if at else ""
    return f"The store has memories, and has had no backup{since}. {remedy}"


def _server_records(database: Database, index: VectorIndex) -> Iterator[archives.Record]:
    namespaces = dump.namespaces(database.unscoped)
    names: dict[str, str] = {}
    spaces: dict[str, str] = {}
    with tempfile.TemporaryFile() as copy:
        for namespace in namespaces:
            with suppress(NotFound):  # It was deleted meanwhile.
                spaces |= dict.fromkeys(_copy_namespace(database, namespace, copy), namespace.name)
                names[namespace.id] = namespace.name
        # Users are read afterwards, so that they include everyone whom the copies name.
        with database.changing_accounts() as view:
            users = dump.all_users(view)
            grants: list[archives.Record] = [*dump.tokens(view), *dump.members(view, names)]
        yield from users
        yield from (each for each in namespaces if each.id in names)
        view = database.view(Access(spaces, frozenset()))
        yield from _replayed(view, index, copy)
        yield from dump.logs(view, names)
        # Tokens and roles come last, so that nobody writes to a server that is half restored.
        yield from grants


def _copy_namespace(database: Database, namespace: archives.Namespace, copy: IO[bytes]) -> Places:
    """Append the namespace as it was at one moment. If it is deleted, append nothing and raise."""
    owners = dump.owners(database.unscoped, namespace.id)
    places = {space: Place(namespace=namespace.name, owner=user) for space, user in owners.items()}
    access = Access(dict.fromkeys(places, namespace.name), frozenset(places))
    start = copy.tell()
    # Taking the locks waits for any writer. Taking them again below will count as one write.
    with database.writing(access, *places, least_mb=disk.LAST_MB) as view:
        undisturbed = {key: n + 1 for key, n in dump.writes(view, namespace.id).items()}
    copy.writelines(map(line, _contents(database.view(access), places)))
    try:
        with database.writing(access, *places, least_mb=disk.LAST_MB) as view:
            if dump.writes(view, namespace.id) == undisturbed:
                return places
            _truncate(copy, start)
            if dump.owners(view, namespace.id) == owners:
                copy.writelines(map(line, _contents(view, places)))
                return places
    except NotFound:
        _truncate(copy, start)
        raise
    # It has gained a private space, which was not locked.
    return _copy_namespace(database, namespace, copy)


def _truncate(copy: IO[bytes], at: int) -> None:
    copy.seek(at)
    copy.truncate()


def _contents(view: View, places: Places) -> Iterator[archives.Record]:
    pages = dump.memory_pages(view, places)
    for ids in pages:
        yield from dump.memories(view, places, ids)
    for ids in pages:
        yield from dump.edits(view, places, ids)
        yield from dump.links(view, ids)
    yield from dump.bookkeeping(view, places)
    yield from dump.unlinked(view, places)
    yield from dump.jobs_in(view, places)


def _replayed(view: View, index: VectorIndex, copy: IO[bytes]) -> Iterator[archives.Record]:
    """Read the copies back with vectors and counts. Relations cross namespaces, so come last."""
    inside: set[str] = set()
    for _, records in groupby(_read(copy), type):
        while page := list(islice(records, _MEMORIES_PER_PAGE)):
            if memories := [each for each in page if isinstance(each, archives.Memory)]:
                dump.add_passages(view, index, memories)
                dump.add_usage(view, memories)
                inside.update(memory.id for memory in memories)
            yield from (each for each in page if not isinstance(each, archives.Link))
    for record in _read(copy):
        if isinstance(record, archives.Link) and record.target in inside:
            yield record


def _read(copy: IO[bytes]) -> Iterator[archives.Record]:
    copy.seek(0)
    return map(_decode, copy)


def _period(settings: Settings) -> int:
    return int(settings.backup_hours * 3600 * SECOND)


def _write_backup(backend: Backend, folder: Path, at: int) -> Path:
    for abandoned in folder.glob(f"{_PREFIX}-*{DRAFT_SUFFIX}"):
        abandoned.unlink()
    file = folder / files.dated_name(_PREFIX, at)
    files.write_compressed(file, _until_disk_is_full(folder, copy_server(backend, "(schedule)")))
    earlier = sorted(set(folder.glob(f"{_PREFIX}-*{files.SUFFIX}")) - {file}, reverse=True)
    for old in earlier[backend.settings.backups_kept - 1 :]:
        old.unlink()
    return file


def _until_disk_is_full(folder: Path, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """By default the folder is on Neo4j's disk, which a backup must not fill."""
    for piece in pieces:
        disk.require_room(folder, disk.RESERVE_MB)
        yield piece
