"""Routes for namespaces, roles, users and tokens."""

from litestar.params import FromPath, JSONBody

from teamlore_api.routing import (
    Name,
    Routes,
    Text,
    WithBackend,
    WithCaller,
    WithPaging,
    WithServerUrl,
)
from teamlore_core.models import Page
from teamlore_core.models.accounts import (
    AuditEntry,
    IssuedToken,
    Membership,
    Namespace,
    NamespaceChanges,
    NewNamespace,
    NewToken,
    NewUser,
    Token,
    User,
    UserChanges,
)
from teamlore_engine.accounts import namespaces, users

namespace_routes = Routes("Namespaces")
user_routes = Routes("Users")


@namespace_routes.post("/v1/namespaces")
def create_namespace(
    backend: WithBackend, caller: WithCaller, data: JSONBody[NewNamespace]
) -> Namespace:
    """For server administrators. The creator becomes the namespace's administrator."""
    return namespaces.create(backend, caller, data)


@namespace_routes.get("/v1/namespaces")
def list_namespaces(
    backend: WithBackend, caller: WithCaller, paging: WithPaging
) -> Page[Namespace]:
    return namespaces.list_namespaces(backend, caller, paging)


@namespace_routes.patch("/v1/namespaces")
def change_namespace(
    backend: WithBackend, caller: WithCaller, data: JSONBody[NamespaceChanges]
) -> Namespace:
    """Rename a namespace, whose old name goes on working, or set its default role."""
    return namespaces.change(backend, caller, data)


@namespace_routes.delete("/v1/namespaces")
def delete_namespace(backend: WithBackend, caller: WithCaller, namespace: Name) -> None:
    """Delete a namespace with all its memories, personal ones too."""
    namespaces.delete(backend, caller, namespace)


@namespace_routes.put("/v1/members")
def grant_role(backend: WithBackend, caller: WithCaller, data: JSONBody[Membership]) -> Membership:
    return namespaces.grant_role(backend, caller, data)


@namespace_routes.get("/v1/members")
def list_members(
    backend: WithBackend, caller: WithCaller, namespace: Name, paging: WithPaging
) -> Page[Membership]:
    return namespaces.list_members(backend, caller, namespace, paging)


@namespace_routes.delete("/v1/members")
def revoke_role(backend: WithBackend, caller: WithCaller, namespace: Name, user: Name) -> None:
    namespaces.revoke_role(backend, caller, namespace, user)


@user_routes.post("/v1/users")
def add_user(backend: WithBackend, caller: WithCaller, data: JSONBody[NewUser]) -> User:
    """Add a person or a bot. For server administrators."""
    return users.add_user(backend, caller, data)


@user_routes.get("/v1/users")
def list_users(backend: WithBackend, caller: WithCaller, paging: WithPaging) -> Page[User]:
    """For server administrators."""
    return users.list_users(backend, caller, paging)


@user_routes.patch("/v1/users/{name:str}")
def change_user(
    backend: WithBackend, caller: WithCaller, name: FromPath[str], data: JSONBody[UserChanges]
) -> User:
    """Appoint, disable or enable a user. Disabling ends their tokens and keeps their memories."""
    return users.change_user(backend, caller, name, data)


@user_routes.post("/v1/tokens")
def issue_token(
    backend: WithBackend, caller: WithCaller, server_url: WithServerUrl, data: JSONBody[NewToken]
) -> IssuedToken:
    """Issue a token for yourself or, as a server administrator, for anyone."""
    return users.issue_token(backend, caller, data, server_url)


@user_routes.get("/v1/tokens")
def list_tokens(backend: WithBackend, caller: WithCaller, paging: WithPaging) -> Page[Token]:
    """Your tokens or, for a server administrator, everyone's."""
    return users.list_tokens(backend, caller, paging)


@user_routes.delete("/v1/tokens/{id:str}")
def revoke_token(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> None:
    """End a token, the tokens that were issued with it, and theirs in turn."""
    users.revoke_token(backend, caller, id)


@user_routes.get("/v1/audit")
def list_audit(
    backend: WithBackend, caller: WithCaller, namespace: Text = None, *, paging: WithPaging
) -> Page[AuditEntry]:
    """Who changed what in a namespace, newest first. For its administrators.

    Without `namespace`, the changes to users, tokens, namespaces and roles. For server
    administrators.
    """
    return namespaces.list_audit(backend, caller, namespace, paging)
