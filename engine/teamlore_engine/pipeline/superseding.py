"""Refuses to supersede a memory when someone has settled its fate first."""

from teamlore_core.errors import Conflict
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import relations, statuses


def require_supersedable(view: View, source: Record, target: Record, by: str) -> None:
    """Raise Conflict if `by` would undo, unawares, what someone has decided. Hold the lock."""
    for successor in statuses.successors(view, source.id):
        if target.id in (successor.id, source.successor_id):
            raise already_superseded(view, source, successor)
    successors = statuses.successors(view, target.id)
    # By text, since a successor that is moved to another file or branch is a new memory.
    if successors and all(each.content != source.content for each in successors):
        raise already_superseded(view, target, successors[0])
    settler = relations.dismissed_by(view, "CONTRADICTS", source.id, target.id)
    if settler not in (None, by) and not successors:
        raise Conflict(
            f"{settler} has already settled that both memories hold. To overrule that, first "
            f"link them as contradicting: teamlore link {source.id} contradicts {target.id}"
        )


def already_superseded(view: View, record: Record, successor: Record) -> Conflict:
    (relation,) = (
        each
        for each in relations.among(view, [record.reference(), successor.reference()])
        if (each.type, each.source.id) == ("SUPERSEDES", successor.id)
    )
    return Conflict(
        f"“{record.label}” has already been superseded by “{successor.label}” ({successor.id}), "
        f"on the word of {relation.confirmed_by or successor.saved_by}. Supersede that one "
        f"instead, or first remove the relation: teamlore unlink {relation.id}"
    )
