"""The audit logs: one for the server's accounts, and one for each namespace.

An entry names memories and jobs only by their ids, and a private space has no log at all.
"""

from collections.abc import Iterable

from teamlore_core.models import Page
from teamlore_core.models.accounts import AuditEntry
from teamlore_core.models.relations import RelationType
from teamlore_core.times import now, to_micros
from teamlore_graph import cursors
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.keys import namespace_id_of, new_id
from teamlore_graph.mapping import from_stored
from teamlore_graph.records import Record
from teamlore_graph.store.relations import relation_id

# The server's log uses this as its space, so that one index serves both kinds of log.
SERVER = "server"


def record(view: View, actor: str, action: str, subject: str) -> None:
    """Add to the server's log."""
    _add(view, actor, action, [subject], space=SERVER)


def record_in(view: View, space: str, caller: Caller, action: str, *subjects: str) -> None:
    """Add an entry for each subject to a namespace's log, unless the space is private."""
    if _is_shared(space):
        _add(view, caller.user.name, action, subjects, space=space)


def record_relation(
    view: View, caller: Caller, action: str, source: Record, type_: RelationType, target: Record
) -> None:
    """Log a change to a relation. Only those who can read both ends see the entry."""
    if _is_shared(source.space) and _is_shared(target.space):
        subject = relation_id(type_, source.id, target.id)
        _add(view, caller.user.name, action, [subject], space=source.space, reaches=target.space)


def newest(view: View, space: str, cursor: str | None, limit: int) -> Page[AuditEntry]:
    before, before_id = cursors.position_of(cursor, cursors.NEWEST)
    query = """
        MATCH (a:Audit {space: $space}) WHERE a.at <= $before AND a.id IS NOT NULL
        WITH a ORDER BY a.space DESC, a.at DESC, a.id DESC
        WITH a WHERE (a.at < $before OR a.id < $before_id)
            AND (a.space = $server OR coalesce(a.reaches, a.space) IN $readable)
        RETURN a {.id, .at, .actor, .action, .subject} LIMIT $limit
        """
    stored = view.column(
        query, space=space, server=SERVER, before=before, before_id=before_id, limit=limit + 1
    )
    entries = [from_stored(AuditEntry, entry) for entry in stored]
    return cursors.page(entries, limit, lambda entry: (to_micros(entry.at), entry.id))


def _add(view: View, actor: str, action: str, subjects: Iterable[str], **place: str) -> None:
    common = {"at": now(), "actor": actor, "action": action, **place}
    entries = [common | {"id": new_id(), "subject": subject} for subject in subjects]
    view.run("UNWIND $entries AS entry CREATE (a:Audit) SET a = entry", entries=entries)


def _is_shared(space: str) -> bool:
    return namespace_id_of(space) == space
