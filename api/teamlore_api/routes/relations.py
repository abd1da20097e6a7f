"""Routes for relations, the graph and the inbox."""

from typing import Annotated

from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from teamlore_api.routing import Name, Routes, Text, WithBackend, WithCaller, WithPaging
from teamlore_core import limits
from teamlore_core.models import Page
from teamlore_core.models.graph import Concern, Graph
from teamlore_core.models.relations import NewRelation, Relation, RelationType
from teamlore_engine.memories import graph, inbox, relations

_Ids = Annotated[list[str] | None, QueryParameter(max_items=limits.GRAPH_NODES)]

routes = Routes("Relations")


@routes.post("/v1/relations")
def add_relation(backend: WithBackend, caller: WithCaller, data: JSONBody[NewRelation]) -> Relation:
    """Add a relation, or confirm one that was found automatically."""
    return relations.relate(backend, caller, data)


@routes.get("/v1/relations")
def list_relations(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    type: FromQuery[RelationType | None] = None,
    *,
    paging: WithPaging,
) -> Page[Relation]:
    """The relations whose source is in the namespace."""
    return relations.list_relations(backend, caller, namespace, type, paging)


@routes.delete("/v1/relations/{id:str}")
def remove_relation(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> None:
    """Remove a relation. No later import brings it back."""
    relations.unrelate(backend, caller, id)


@routes.get("/v1/graph")
def show_graph(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Text = None,
    memory: _Ids = None,
    impact: _Ids = None,
    until: Text = None,
    weak: FromQuery[bool] = False,
    limit: Annotated[int, QueryParameter(ge=1, le=limits.GRAPH_NODES)] = 60,
) -> Graph:
    """Each `memory` with its neighbours, and each `impact` with all that depends on it.

    With neither, the namespace's latest decisions that have relations, up to the date `until`.
    `weak` adds the relations of mere similarity.
    """
    request = graph.GraphRequest(namespace, memory or [], impact or [], until, weak, limit)
    return graph.show_graph(backend, caller, request)


@routes.get("/v1/inbox")
def list_inbox(
    backend: WithBackend, caller: WithCaller, namespace: Name, paging: WithPaging
) -> Page[Concern]:
    """Contradictions, possibly stale memories, and those that rest on superseded ones."""
    return inbox.list_inbox(backend, caller, namespace, paging)
