from litestar import Router, delete, get, patch, post
from litestar.params import FromPath, JSONBody

from teamlore_api.routing import DEFAULT_LIMIT, Limit, Maybe, WithBackend, WithCaller, WithServerUrl
from teamlore_core.models import Page
from teamlore_core.models.accounts import (
    AuditEntry,
    IssuedToken,
    NewToken,
    NewUser,
    Token,
    User,
    UserChanges,
)
from teamlore_engine.accounts import namespaces, users
from teamlore_graph.cursors import page_by_name


@post("/users", sync_to_thread=True)
def add_user(backend: WithBackend, caller: WithCaller, data: JSONBody[NewUser]) -> User:
    """Add a person or a bot. For server administrators."""
    return users.add_user(backend.database, caller, data)


@get("/users", sync_to_thread=True)
def list_users(
    backend: WithBackend, caller: WithCaller, cursor: Maybe = None, limit: Limit = DEFAULT_LIMIT
) -> Page[User]:
    """For server administrators."""
    everyone = users.list_users(backend.database, caller)
    return page_by_name(everyone, cursor, limit, lambda user: user.name)


@patch("/users/{name:str}", sync_to_thread=True)
def change_user(
    backend: WithBackend, caller: WithCaller, name: FromPath[str], data: JSONBody[UserChanges]
) -> User:
    """Appoint, disable or enable a user. Disabling ends their tokens and keeps their memories."""
    return users.change_user(backend.database, caller, name, data)


@post("/tokens", sync_to_thread=True)
def issue_token(
    backend: WithBackend,
    caller: WithCaller,
    server_url: WithServerUrl,
    data: JSONBody[NewToken],
) -> IssuedToken:
    """Issue a token for yourself or, as a server administrator, for anyone."""
    return users.issue_token(backend.database, caller, data, server_url)


@get("/tokens", sync_to_thread=True)
def list_tokens(
    backend: WithBackend, caller: WithCaller, cursor: Maybe = None, limit: Limit = DEFAULT_LIMIT
) -> Page[Token]:
    """Your tokens or, for a server administrator, everyone's."""
    tokens = users.list_tokens(backend.database, caller)
    return page_by_name(tokens, cursor, limit, lambda token: f"{token.user} {token.id}")


@delete("/tokens/{id:str}", sync_to_thread=True)
def revoke_token(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> None:
    """End a token, the tokens that were issued with it, and theirs in turn."""
    users.revoke_token(backend.database, caller, id)


@get("/audit", sync_to_thread=True)
def list_audit(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Maybe = None,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[AuditEntry]:
    """Who changed what in a namespace, newest first. For its administrators.

    Without `namespace`, the changes to users, tokens, namespaces and roles. For server
    administrators.
    """
    if namespace is None:
        return users.audit_log(backend.database, caller, cursor, limit)
    return namespaces.audit_log(backend.database, caller, namespace, cursor, limit)


router = Router(
    "/v1",
    route_handlers=[
        add_user,
        list_users,
        change_user,
        issue_token,
        list_tokens,
        revoke_token,
        list_audit,
    ],
    tags=["Users"],
)
