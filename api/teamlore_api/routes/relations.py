from litestar import Router, delete, get, post
from litestar.params import FromPath, FromQuery, JSONBody

from teamlore_api.routing import DEFAULT_LIMIT, Limit, Maybe, Name, WithBackend, WithCaller
from teamlore_core.models import Page
from teamlore_core.models.relations import NewRelation, Relation, RelationType
from teamlore_engine.memories import read, relations


@post("/relations", sync_to_thread=True)
def add_relation(backend: WithBackend, caller: WithCaller, data: JSONBody[NewRelation]) -> Relation:
    """Add a relation, or confirm one that was found automatically."""
    return relations.relate(backend, caller, data)


@get("/relations", sync_to_thread=True)
def list_relations(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    type: FromQuery[RelationType | None] = None,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Relation]:
    """The relations whose source is in the namespace."""
    return read.list_relations(backend.database, caller, namespace, type, cursor, limit)


@delete("/relations/{id:str}", sync_to_thread=True)
def remove_relation(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> None:
    """Remove a relation. No later import brings it back."""
    relations.unrelate(backend, caller, id)


router = Router(
    "/v1", route_handlers=[add_relation, list_relations, remove_relation], tags=["Relations"]
)
