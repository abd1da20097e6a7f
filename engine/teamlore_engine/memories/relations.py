"""Relations that people add, confirm and remove. No later import undoes what they decide."""

from teamlore_core.errors import Conflict, Invalid, NotFound
from teamlore_core.models import Page, Paging
from teamlore_core.models.memories import Filters
from teamlore_core.models.relations import NewRelation, Relation, RelationType
from teamlore_engine.backend import Backend
from teamlore_engine.memories.read import get_record, selected
from teamlore_engine.pipeline.commit import already_superseded, require_supersedable
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import visible_audiences
from teamlore_graph.store import audit, memories, relations, statuses
from teamlore_graph.store.relations import Edge


def add_relation(backend: Backend, caller: Caller, request: NewRelation) -> Relation:
    """Add a relation, or confirm one that was found automatically."""
    space = get_record(backend, caller, request.source).space
    with backend.database.writing(caller.access, space) as view:
        source, target = memories.get(view, request.source), memories.get(view, request.target)
        if source.id == target.id:
            raise Invalid("A memory cannot be related to itself.")
        if request.instead_of:
            _remove(view, caller, request.type, source, memories.get(view, request.instead_of))
        if request.type == "SUPERSEDES" and not request.partial:
            require_supersedable(view, source, target, caller.user.name)
        edge = Edge(
            type=request.type,
            source=source.id,
            target=target.id,
            basis="person",
            stated_in=source.id,
            evidence=f"Linked by {caller.user.name}.",
            partial=request.partial,
            confirmed_by=caller.user.name,
        )
        relations.add(view, [edge])
        audit.record_relation(view, caller, "relation.add", source, request.type, target)
        statuses.recompute(view, [source.id, target.id])
        ends = (memories.get(view, each.id) for each in (source, target))  # With new statuses.
        return relations.between(view, request.type, *ends)


def remove_relation(backend: Backend, caller: Caller, relation_id: str, undo: bool = False) -> None:
    """Remove a relation, so that no import brings it back. `undo` only takes back its adding."""
    type_, *ends = relations.parse_id(relation_id)
    space = get_record(backend, caller, ends[0]).space
    with backend.database.writing(caller.access, space) as view:
        source, target = (memories.get(view, end) for end in ends)
        if undo:
            relations.retract(view, type_, source.id, target.id)
            statuses.recompute(view, ends)
            audit.record_relation(view, caller, "relation.remove", source, type_, target)
        else:
            _remove(view, caller, type_, source, target)


def list_relations(
    backend: Backend, caller: Caller, namespace: str, type: RelationType | None, paging: Paging
) -> Page[Relation]:
    """The relations whose source is in the namespace."""
    selection = selected(caller, namespace, Filters())
    visible = visible_audiences(caller.access.readable, None)
    view = backend.database.view(caller.access)
    return relations.starting_in(view, selection, visible, type, *paging)


def supersede_due(backend: Backend) -> None:
    """Update the statuses that were set to change on a date that has now come."""
    for space, ids in statuses.due(backend.database.unscoped):
        with backend.database.writing(Access.to(space), space) as view:
            statuses.recompute(view, ids)


def _remove(
    view: View, caller: Caller, type_: RelationType, source: Record, target: Record
) -> None:
    if type_ == "CONTRADICTS":  # To remove it is to say that both hold.
        successors_of = statuses.successors_of(view, [source.id, target.id])
        for end in (source, target):
            if successors := successors_of[end.id]:
                raise already_superseded(view, end, successors[0])
    if not relations.dismiss(view, type_, source.id, target.id, caller.user.name):
        if by := relations.dismissed_by(view, type_, source.id, target.id):
            raise Conflict(f"That relation has already been removed by {by}.")
        raise NotFound("There is no relation with that id.")
    statuses.recompute(view, [source.id, target.id])
    audit.record_relation(view, caller, "relation.remove", source, type_, target)
