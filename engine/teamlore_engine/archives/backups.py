"""Scheduled backups."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from teamlore_core.errors import TeamloreError, Unavailable
from teamlore_core.settings import Settings
from teamlore_core.times import DAY, SECOND, now, to_datetime
from teamlore_engine.archives import copying
from teamlore_engine.backend import Backend
from teamlore_engine.heartbeat import repeating
from teamlore_graph import disk
from teamlore_graph.access import Access
from teamlore_graph.archives import files, restores, schedule
from teamlore_graph.archives.schedule import latest
from teamlore_graph.database import View
from teamlore_graph.keys import new_id

__all__ = ["latest", "take_if_due", "warning"]

_PREFIX = "scheduled"
_LEASE_SECONDS = 60
_RETRY = 600 * SECOND
_RECENT = 2 * DAY

_log = logging.getLogger(__name__)


def take_if_due(backend: Backend) -> None:
    """Any number of workers may call this: Neo4j gives each period's turn to one of them."""
    folder, period = backend.settings.backup_dir, _period(backend.settings)
    if not (folder and period):
        return
    holder, began_at = new_id(), now()
    with backend.database.view(Access.nothing()) as view:
        # A new server must not push the backups that it is about to be restored from out.
        if not restores.holds_memories(view) or restores.is_under_way(view):
            return
        if not schedule.claim(view, holder, period, _expiry()):
            return
        try:
            with repeating(partial(_renew, backend, holder), _LEASE_SECONDS / 4):
                file = _take(backend, Path(folder).expanduser(), began_at)
        except Exception as error:
            reason = _reason(error)
            _log.error("The scheduled backup failed: %s", reason, exc_info=not _is_known(error))
            schedule.fail(view, holder, reason, now() + min(period, _RETRY))
        else:
            _log.info("Backed up to %s", file)
            schedule.succeed(view, holder, began_at)


def warning(view: View, settings: Settings) -> str | None:
    """Say so if the store has memories, and no recent backup, whether scheduled or by hand."""
    at = schedule.copied_at(view)
    is_recent = at and now() - at < max(_RECENT, 2 * _period(settings))
    if is_recent or not restores.holds_memories(view):
        return None
    if not settings.backup_dir:
        remedy = "Set TEAMLORE_BACKUP_DIR to schedule them, or run `teamlore backup FILE`."
    elif not settings.backup_hours:
        remedy = "Unset TEAMLORE_BACKUP_HOURS to schedule them, or run `teamlore backup FILE`."
    else:
        remedy = "A scheduled one is due: if this lasts, see the bulk worker's log."
    since = f" since {to_datetime(at):%Y-%m-%d}" if at else ""
    return f"The store has memories, and has had no backup{since}. {remedy}"


def _period(settings: Settings) -> int:
    return int(settings.backup_hours * 3600 * SECOND)


def _take(backend: Backend, folder: Path, at: int) -> Path:
    for abandoned in folder.glob(f"{_PREFIX}-*{files.DRAFT_SUFFIX}"):
        abandoned.unlink()
    file = folder / files.dated_name(_PREFIX, at)
    files.write_whole(file, _while_there_is_room(folder, copying.backup(backend, "(schedule)")))
    earlier = sorted(set(folder.glob(f"{_PREFIX}-*{files.SUFFIX}")) - {file}, reverse=True)
    for old in earlier[backend.settings.backups_kept - 1 :]:
        old.unlink()
    return file


def _while_there_is_room(folder: Path, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """By default the folder is on Neo4j's disk, which a backup must not fill."""
    for piece in pieces:
        disk.require_room(folder, disk.RESERVE_MB)
        yield piece


def _renew(backend: Backend, holder: str) -> None:
    with suppress(Unavailable), backend.database.view(Access.nothing()) as view:
        schedule.renew(view, holder, _expiry())


def _expiry() -> int:
    return now() + _LEASE_SECONDS * SECOND


def _is_known(error: Exception) -> bool:
    return isinstance(error, TeamloreError | OSError)


def _reason(error: Exception) -> str:
    """Other libraries' messages may quote a memory, so they go unsaid."""
    return str(error) if _is_known(error) else f"{type(error).__name__}; see the worker's log."
