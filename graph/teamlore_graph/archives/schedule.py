"""The state of scheduled backups, through which all workers agree on who takes the next."""

from typing import NamedTuple

from teamlore_core.times import SECOND, now
from teamlore_graph.database import View

LEASE_SECONDS = 60


class Latest(NamedTuple):
    """When a scheduled backup last succeeded, and why the one after it failed, if it did."""

    finished_at: int | None
    error: str | None


def latest(view: View) -> Latest:
    query = "MATCH (s:Store {singleton: true}) RETURN [s.backup_finished_at, s.backup_error]"
    return Latest(*view.value(query))


def note_copy(view: View) -> None:
    """Record that a backup, scheduled or not, has been read to its end."""
    view.run("MATCH (s:Store {singleton: true}) SET s.copied_at = $now", now=now())


def copied_at(view: View) -> int | None:
    """Return when the last backup of any kind was read to its end."""
    query = "MATCH (s:Store {singleton: true}) RETURN coalesce(s.copied_at, s.backup_finished_at)"
    return view.one(int, query)


def reset(view: View) -> None:
    """Record that there is no backup, which makes one due."""
    query = """
        MATCH (s:Store {singleton: true})
        REMOVE s.copied_at, s.backup_began_at, s.backup_finished_at, s.backup_held_until
        """
    view.run(query)


def claim(view: View, holder: str, period: int) -> bool:
    """Take the lease on the next backup, if one is due and no other worker holds it."""
    is_due = """coalesce(s.backup_began_at, 0) <= $now - $period
        AND coalesce(s.backup_held_until, 0) < $now"""
    # Checked first without the store's lock, which every writer needs, and then again with it.
    query = f"""
        MATCH (s:Store {{singleton: true}}) WHERE {is_due}
        SET s.singleton = true
        WITH s WHERE {is_due}
        SET s.backup_holder = $holder, s.backup_held_until = $now + $lease
        RETURN true
        """
    return bool(
        view.value(query, holder=holder, now=now(), period=period, lease=LEASE_SECONDS * SECOND)
    )


def renew(view: View, holder: str) -> None:
    _set(view, holder, backup_held_until=now() + LEASE_SECONDS * SECOND)


def succeed(view: View, holder: str, began_at: int) -> None:
    done = {"backup_began_at": began_at, "backup_finished_at": now(), "backup_error": None}
    _set(view, holder, backup_holder=None, backup_held_until=None, **done)


def fail(view: View, holder: str, error: str, again_at: int) -> None:
    _set(view, holder, backup_holder=None, backup_held_until=again_at, backup_error=error)


def _set(view: View, holder: str, **properties: object) -> None:
    query = """
        MATCH (s:Store {singleton: true}) SET s.singleton = true
        WITH s WHERE s.backup_holder = $holder SET s += $properties
        """
    view.run(query, holder=holder, properties=properties)
