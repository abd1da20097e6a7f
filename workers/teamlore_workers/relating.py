"""Relations that people add, confirm and remove. Their word outlasts any later import."""

from teamlore_core.errors import Invalid
from teamlore_core.models.relations import NewRelation, Relation
from teamlore_graph.access import Caller
from teamlore_graph.store import audit, memories, relations, retiring
from teamlore_graph.store.relations import Edge
from teamlore_workers.backend import Backend


def relate(backend: Backend, caller: Caller, request: NewRelation) -> Relation:
    """Add the relation, or confirm it if it was found automatically."""
    with backend.database.view(caller.access) as view:
        space = memories.get(view, request.source).space
    with backend.database.writing(caller.access, space) as view:
        source, target = memories.get(view, request.source), memories.get(view, request.target)
        if source.id == target.id:
            raise Invalid("A memory cannot be related to itself.")
        edge = Edge(
            type=request.type,
            source=source.id,
            target=target.id,
            basis="person",
            stated_in=source.id,
            origin="stated",
            confidence=1.0,
            evidence=f"Linked by {caller.user.name}.",
            partial=request.partial,
            confirmed_by=caller.user.name,
        )
        relations.add(view, [edge])
        audit.record_relation(view, caller, "relation.add", source, request.type, target)
        retiring.settle(view, [source.id, target.id])
        around = relations.of_memory(
            view, memories.get(view, source.id).reference(), [target.audience]
        )
    ends = {source.id, target.id}
    return next(
        relation
        for relation in around
        if relation.type == request.type
        and {relation.source.id, relation.target.id} == ends
        and (relation.source.id == source.id or request.type in relations.SYMMETRIC)
    )


def unrelate(backend: Backend, caller: Caller, relation_id: str) -> None:
    type_, source_id, target_id = relations.parse_id(relation_id)
    with backend.database.view(caller.access) as view:
        source, target = memories.get(view, source_id), memories.get(view, target_id)
    with backend.database.writing(caller.access, source.space) as view:
        relations.dismiss(view, type_, source_id, target_id)
        retiring.settle(view, [source_id, target_id])
        audit.record_relation(view, caller, "relation.remove", source, type_, target)
