"""Users, tokens, namespaces and roles, and the server itself."""

from types import NoneType
from typing import Literal

from teamlore.sdk.transport import NULL, Call, path
from teamlore_core.models import Page
from teamlore_core.models.accounts import (
    AuditEntry,
    DefaultRole,
    Health,
    IssuedToken,
    Membership,
    Namespace,
    Reindexing,
    Role,
    SignInLink,
    Token,
    User,
)


def health() -> Call[Health]:
    """Get who you are, and how the server is doing."""
    return Call("GET", "/v1/health", Health)


def add_user(name: str, *, bot: bool = False, admin: bool = False) -> Call[User]:
    """Add a person or a bot."""
    return Call("POST", "/v1/users", User, locals())


def edit_user(name: str, *, admin: bool | None = None, disabled: bool | None = None) -> Call[User]:
    """Appoint, disable or enable a user."""
    return Call("PATCH", path("users", name), User, {"admin": admin, "disabled": disabled})


def users(*, cursor: str | None = None, limit: int | None = None) -> Call[Page[User]]:
    """List users."""
    return Call("GET", "/v1/users", Page[User], locals())


def issue_token(
    user: str, *, label: str | None = None, days: float | None = None, rotate: bool = False
) -> Call[IssuedToken]:
    """Issue a token. Its secret is in this reply and nowhere else.

    With `rotate`, this client's own token gets the new secret, and its old one ends.
    """
    body = {"user": user, "label": label, "days": days, "rotate": rotate or None}
    return Call("POST", "/v1/tokens", IssuedToken, body)


def revoke_token(token_id: str) -> Call[None]:
    """End a token at once, with the tokens that it issued, and theirs."""
    return Call("DELETE", path("tokens", token_id), NoneType)


def tokens(*, cursor: str | None = None, limit: int | None = None) -> Call[Page[Token]]:
    """List your tokens or, for a server administrator, everyone's."""
    return Call("GET", "/v1/tokens", Page[Token], locals())


def sign_in_link() -> Call[SignInLink]:
    """Get a link that signs you in to the browser, once."""
    return Call("POST", "/v1/sign-in/links", SignInLink)


def create_namespace(name: str, *, default_role: DefaultRole | None = None) -> Call[Namespace]:
    """Create a namespace, of which you become the administrator."""
    return Call("POST", "/v1/namespaces", Namespace, locals())


def edit_namespace(
    namespace: str,
    *,
    name: str | None = None,
    default_role: DefaultRole | Literal["none"] | None = None,
) -> Call[Namespace]:
    """Rename a namespace, or set the role that every person has in it."""
    role = NULL if default_role == "none" else default_role
    body = {"namespace": namespace, "name": name, "default_role": role}
    return Call("PATCH", "/v1/namespaces", Namespace, body)


def delete_namespace(namespace: str) -> Call[None]:
    """Delete a namespace with all its memories."""
    return Call("DELETE", "/v1/namespaces", NoneType, {"namespace": namespace})


def namespaces(*, cursor: str | None = None, limit: int | None = None) -> Call[Page[Namespace]]:
    """List the namespaces that you can see."""
    return Call("GET", "/v1/namespaces", Page[Namespace], locals())


def grant(namespace: str, user: str, role: Role) -> Call[Membership]:
    """Give a user a role in a namespace."""
    return Call("PUT", "/v1/members", Membership, locals())


def revoke(namespace: str, user: str) -> Call[None]:
    """Take a user's role in a namespace away."""
    return Call("DELETE", "/v1/members", NoneType, locals())


def members(
    namespace: str, *, cursor: str | None = None, limit: int | None = None
) -> Call[Page[Membership]]:
    """List a namespace's members."""
    return Call("GET", "/v1/members", Page[Membership], locals())


def audit(
    namespace: str | None = None, *, cursor: str | None = None, limit: int | None = None
) -> Call[Page[AuditEntry]]:
    """List who changed what in a namespace or, without one, among the server's accounts."""
    return Call("GET", "/v1/audit", Page[AuditEntry], locals())


def reindex(model: str) -> Call[Reindexing]:
    """Start changing the embedding model."""
    return Call("POST", "/v1/reindex", Reindexing, {"model": model})


def reindexing() -> Call[Reindexing]:
    """Get how far a change of model has come."""
    return Call("GET", "/v1/reindex", Reindexing)
