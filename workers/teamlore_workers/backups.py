"""Scheduled backups."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path

from teamlore_core.errors import Misconfigured, TeamloreError, Unavailable
from teamlore_core.times import SECOND, now
from teamlore_graph.access import Access
from teamlore_graph.archives import files, restores, schedule
from teamlore_graph.archives.schedule import latest
from teamlore_graph.keys import new_id
from teamlore_workers.archives import copying
from teamlore_workers.backend import Backend
from teamlore_workers.heartbeat import repeating

__all__ = ["latest", "take_if_due"]

_PREFIX = "scheduled"
_LEASE_SECONDS = 60
_RETRY = 600 * SECOND

_log = logging.getLogger(__name__)


def take_if_due(backend: Backend) -> None:
    """Any number of workers may call this: Neo4j gives each period's turn to one of them."""
    period = int(backend.settings.backup_hours * 3600 * SECOND)
    if not period:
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
                file = _take(backend, began_at)
        except Exception as error:
            reason = _reason(error)
            _log.error("The scheduled backup failed: %s", reason, exc_info=not _is_known(error))
            schedule.fail(view, holder, reason, now() + min(period, _RETRY))
        else:
            _log.info("Backed up to %s", file)
            schedule.succeed(view, holder, began_at)


def _take(backend: Backend, at: int) -> Path:
    if not backend.settings.backup_dir:
        raise Misconfigured("TEAMLORE_BACKUP_HOURS needs TEAMLORE_BACKUP_DIR.")
    folder = Path(backend.settings.backup_dir).expanduser()
    for abandoned in folder.glob(f"{_PREFIX}-*{files.DRAFT_SUFFIX}"):
        abandoned.unlink()
    file = folder / files.dated_name(_PREFIX, at)
    files.write_whole(file, copying.backup(backend, "(schedule)"))
    earlier = sorted(set(folder.glob(f"{_PREFIX}-*{files.SUFFIX}")) - {file}, reverse=True)
    for old in earlier[backend.settings.backups_kept - 1 :]:
        old.unlink()
    return file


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
