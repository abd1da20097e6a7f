"""Who changed users, tokens, namespaces and roles."""

from teamlore_core.models.accounts import AuditEntry
from teamlore_core.models.base import Page
from teamlore_core.times import now, to_datetime, to_micros
from teamlore_graph import cursors
from teamlore_graph.database import View
from teamlore_graph.keys import new_id


def record(view: View, actor: str, action: str, subject: str) -> None:
    entry = {"id": new_id(), "at": now(), "actor": actor, "action": action, "subject": subject}
    view.run("CREATE (:Audit $entry)", entry=entry)


def newest(view: View, cursor: str | None, limit: int) -> Page[AuditEntry]:
    before, before_id = cursors.position_of(cursor, cursors.NEWEST)
    stored = view.column(
        """
        MATCH (a:Audit) WHERE a.at <= $before AND (a.at < $before OR a.id < $before_id)
        RETURN properties(a) ORDER BY a.at DESC, a.id DESC LIMIT $limit
        """,
        before=before,
        before_id=before_id,
        limit=limit + 1,
    )
    entries = [AuditEntry(**entry | {"at": to_datetime(entry["at"])}) for entry in stored]
    return cursors.page(entries, limit, lambda entry: (to_micros(entry.at), entry.id))
