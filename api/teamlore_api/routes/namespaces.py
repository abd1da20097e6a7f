from litestar import Router, delete, get, patch, post, put
from litestar.params import JSONBody

from teamlore_api.routing import DEFAULT_LIMIT, Limit, Maybe, Name, WithBackend, WithCaller
from teamlore_core.models import Page
from teamlore_core.models.accounts import Membership, Namespace, NamespaceChanges, NewNamespace
from teamlore_engine.accounts import namespaces
from teamlore_graph.cursors import page_by_name


@post("/namespaces", sync_to_thread=True)
def create_namespace(
    backend: WithBackend, caller: WithCaller, data: JSONBody[NewNamespace]
) -> Namespace:
    """For server administrators. The creator becomes the namespace's administrator."""
    return namespaces.create(backend.database, caller, data)


@get("/namespaces", sync_to_thread=True)
def list_namespaces(
    backend: WithBackend, caller: WithCaller, cursor: Maybe = None, limit: Limit = DEFAULT_LIMIT
) -> Page[Namespace]:
    visible = namespaces.visible(backend.database, caller)
    return page_by_name(visible, cursor, limit, lambda namespace: namespace.name)


@patch("/namespaces", sync_to_thread=True)
def change_namespace(
    backend: WithBackend, caller: WithCaller, data: JSONBody[NamespaceChanges]
) -> Namespace:
    """Rename a namespace, whose old name goes on working, or set its default role."""
    return namespaces.change(backend.database, caller, data)


@delete("/namespaces", sync_to_thread=True)
def delete_namespace(backend: WithBackend, caller: WithCaller, namespace: Name) -> None:
    """Delete a namespace with all its memories, personal ones too."""
    namespaces.delete(backend.database, caller, namespace)


@put("/members", sync_to_thread=True)
def grant_role(backend: WithBackend, caller: WithCaller, data: JSONBody[Membership]) -> Membership:
    name, user = namespaces.set_role(backend.database, caller, data.namespace, data.user, data.role)
    return Membership(namespace=name, user=user, role=data.role)


@get("/members", sync_to_thread=True)
def list_members(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Membership]:
    members = namespaces.members(backend.database, caller, namespace)
    return page_by_name(members, cursor, limit, lambda member: member.user)


@delete("/members", sync_to_thread=True)
def revoke_role(backend: WithBackend, caller: WithCaller, namespace: Name, user: Name) -> None:
    namespaces.set_role(backend.database, caller, namespace, user, None)


router = Router(
    "/v1",
    route_handlers=[
        create_namespace,
        list_namespaces,
        change_namespace,
        delete_namespace,
        grant_role,
        list_members,
        revoke_role,
    ],
    tags=["Namespaces"],
)
