"""Users, tokens, namespaces and roles."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from teamlore_core.models import Key, Request
from teamlore_core.names import name_key
from teamlore_core.remotes import same_repository

Role = Literal["reader", "writer", "admin"]
DefaultRole = Literal["reader", "writer"]


class User(Struct, kw_only=True):
    id: str
    name: str
    bot: bool
    admin: bool
    disabled: bool


class NewUser(Request, kw_only=True):
    name: Key
    bot: bool = False
    admin: bool = False


class UserChanges(Request, kw_only=True):
    admin: bool | None = None
    disabled: bool | None = None


class Token(Struct, kw_only=True):
    """`issued_by` is the id of the token that issued it. Revoking that one revokes it too.

    In a list, `in_use` marks the token that asked for it, or with which the browser signed in.
    """

    id: str
    user: str
    label: str | None = None
    created_by: str
    issued_by: str | None = None
    created_at: datetime
    expires_at: datetime
    in_use: bool = False


def descendants(token_id: str, tokens: Iterable[Token]) -> list[Token]:
    """Return the tokens that this one issued, those that they issued, and so on."""
    children = defaultdict(list)
    for token in tokens:
        if token.id != token_id:
            children[token.issued_by].append(token)
    found = children[token_id]
    for token in found:
        found.extend(children.pop(token.id, ()))
    return found


class IssuedToken(Token, kw_only=True):
    """A new token. Its secret is shown this once; the server keeps only a hash.

    `client` is a link to the client of the server's own version, for pip or uv.
    """

    token: str
    url: str
    client: str | None = None


class NewToken(Request, kw_only=True):
    """With `rotate`, the token that sends this gets the new secret, and its old one ends."""

    user: Key
    label: Key | None = None
    days: Annotated[float, Meta(gt=0, le=3650)] = 365
    rotate: bool = False


class Credentials(Request, kw_only=True):
    """A token, or the code of a one-time link."""

    token: Key | None = None
    code: Key | None = None


class SignIn(Struct, kw_only=True):
    """Send `csrf` as `X-CSRF-Token` with each request that has the cookie and is not a GET."""

    user: User
    csrf: str


class SignInLink(Struct, kw_only=True):
    url: str
    expires_at: datetime


class Namespace(Struct, kw_only=True):
    id: str
    name: str
    former_names: list[str]
    default_role: DefaultRole | None = None
    role: Role | None = None


class NewNamespace(Request, kw_only=True):
    name: Key
    default_role: DefaultRole | None = None


class NamespaceChanges(Request, kw_only=True):
    namespace: Key
    name: Key | None = None
    default_role: DefaultRole | UnsetType | None = UNSET


class Membership(Request, kw_only=True, forbid_unknown_fields=False):
    namespace: Key
    user: Key
    role: Role


class Grant(Membership, kw_only=True):
    """With `if_absent`, a user who has a role of their own keeps it, and the answer is a 409."""

    if_absent: bool = False


class AuditEntry(Struct, kw_only=True):
    id: str
    at: datetime
    actor: str
    action: str
    subject: str


class Health(Struct, kw_only=True):
    """`ok` when every part answers, `degraded` when it works with the `problems` named.

    `warnings` are risks that a server administrator should know of. They leave the status alone.
    """

    status: Literal["ok", "degraded"]
    version: str
    user: User
    token_expires_at: datetime
    embedding_model: str
    problems: list[str]
    warnings: list[str] = []


class NewModel(Request, kw_only=True):
    model: Key


class Reindexing(Struct, kw_only=True):
    """The store's embedding model, with which `done` of its `total` memories are embedded."""

    model: str
    complete: bool
    done: int
    total: int


def by_name(namespaces: Iterable[Namespace]) -> dict[str, Namespace]:
    return {name_key(name): each for each in namespaces for name in (each.name, *each.former_names)}


def find_named(name: str, known: Mapping[str, Namespace]) -> Namespace | None:
    """Look a name up in what `by_name` gave, or else another address of the same repository."""
    key = same_repository(name_key(name), known)
    return known[key] if key else None
