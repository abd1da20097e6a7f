"""Users, their tokens, and the browser's sign-ins, each of which stands in for a token."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import asdict

from teamlore_core.errors import Conflict, NotFound
from teamlore_core.models import archives
from teamlore_core.models.accounts import Token, User
from teamlore_core.names import name_key
from teamlore_core.times import DAY, now
from teamlore_graph.database import View
from teamlore_graph.keys import new_id
from teamlore_graph.mapping import from_stored
from teamlore_graph.store import audit

_TOKEN_PREFIX = "tlore_"


class Admission(NamedTuple):
    """A valid token's user, and the store's state at the moment when the token was checked."""

    user_id: str
    token_id: str
    token_hash: str
    expires_at: int
    accounts_revision: int
    clock: int
    vector_index: str


def create(view: View, name: str, *, bot: bool = False, admin: bool = False) -> User:
    if find(view, name):
        raise Conflict(f"There is already a user named {name!r}.")
    user = User(id=new_id(), name=name, bot=bot, admin=admin, disabled=False)
    put(view, user)
    return user


def put(view: View, user: User | archives.User, instead_of: str | None = None) -> None:
    """Store the user. With `instead_of`, replace the user with that id and keep their tokens."""
    query = "MERGE (u:User {id: $id}) SET u = $user, u.key = $key"
    view.run(query, id=instead_of or user.id, user=asdict(user), key=name_key(user.name))


def find(view: View, name: str) -> User | None:
    """Return the user with this name or, failing that, this id."""
    query = """
        MATCH (u:User) WHERE u.key = $key OR u.id = $key
        WITH u ORDER BY u.key = $key DESC RETURN properties(u)
        """
    return view.one(User, query, key=name_key(name))


def named(view: View, name: str) -> User:
    if user := find(view, name):
        return user
    raise NotFound(f"There is no user named {name!r}. Add one with `teamlore user add`.")


def everyone(view: View) -> list[User]:
    return view.many(User, "MATCH (u:User) RETURN properties(u)")


def update(view: View, user: User) -> None:
    """Store the user's flags. Disabling ends their tokens for good."""
    put(view, user)
    if user.disabled:
        delete_tokens(view, tokens(view, user))


def issue_token(
    view: View, actor: str, user: User, days: float, label: str | None, issuer_id: str | None
) -> tuple[Token, str]:
    """Return a new token and its secret, and log it. `issuer_id` is the actor's own token."""
    secret = _new_secret()
    token = {
        "id": new_id(),
        "hash": hashed(secret),
        "label": label,
        "created_by": actor,
        "issued_by": issuer_id,
        "created_at": now(),
        "expires_at": now() + int(days * DAY),
    }
    view.run("MATCH (u:User {id: $id}) CREATE (:Token $token)-[:OF]->(u)", id=user.id, token=token)
    audit.record(view, actor, "token.issue", f"{token['id']} for {user.name}")
    return from_stored(Token, token, user=user.name), secret


def rotate_token(
    view: View, actor: str, token_id: str, days: float, label: str | None
) -> tuple[Token, str]:
    """Give a token a new secret and term, end its sign-ins, and log it.

    It keeps its id, so that the tokens it issued stay, and can still be revoked with it.
    """
    secret = _new_secret()
    query = """
        MATCH (t:Token {id: $id})-[:OF]->(u:User)
        SET t.hash = $hash, t.expires_at = $expires_at, t.label = coalesce($label, t.label)
        CALL (t) { MATCH (i:SignIn)-[:WITH]->(t) DETACH DELETE i }
        RETURN t {.*, user: u.name}
        """
    expires_at = now() + int(days * DAY)
    token = view.value(query, id=token_id, hash=hashed(secret), expires_at=expires_at, label=label)
    audit.record(view, actor, "token.rotate", f"{token_id} of {token['user']}")
    return from_stored(Token, token), secret


def has_token(view: View, token_hash: str) -> bool:
    return bool(view.value("RETURN EXISTS { (:Token {hash: $hash}) }", hash=token_hash))


def tokens(view: View, owner: User | None) -> list[Token]:
    """Return one user's tokens, or everyone's."""
    query = """
        MATCH (t:Token)-[:OF]->(u:User) WHERE $owner IS NULL OR u.id = $owner
        RETURN t {.*, user: u.name}
        """
    return [from_stored(Token, each) for each in view.column(query, owner=owner and owner.id)]


def delete_tokens(view: View, deleted: Iterable[Token]) -> None:
    """Delete tokens. Those that they issued pass to their own issuer, and so stay revocable."""
    query = """
        MATCH (t:Token {id: $id})
        CALL (t) { MATCH (child:Token {issued_by: t.id}) SET child.issued_by = t.issued_by }
        DETACH DELETE t
        """
    for token in deleted:
        view.run(query, id=token.id)


def admit(view: View, secret: str, *, by_cookie: bool = False) -> Admission | None:
    """Check a token's secret, or that of a sign-in, which lasts only while its token does."""
    sign_in = "(i:SignIn {hash: $hash, is_link: false} WHERE i.expires_at > $now)"
    token = f"{sign_in}-[:WITH]->(t:Token)" if by_cookie else "(t:Token {hash: $hash})"
    query = f"""
        MATCH {token}-[:OF]->(u:User), (s:Store {{singleton: true}})
        WHERE t.expires_at > $now AND NOT u.disabled
        RETURN u.id, t.id, t.hash, t.expires_at, s.accounts_revision, s.clock, s.vector_index
        """
    rows = view.rows(query, hash=hashed(secret), now=now())
    return Admission(*rows[0]) if rows else None


def create_sign_in(view: View, token_hash: str, expires_at: int, *, is_link: bool) -> str:
    """Return the secret of a new sign-in or link. It is void if the token has just changed."""
    secret = secrets.token_hex(24)
    query = """
        MATCH (t:Token {hash: $token_hash}) SET t.created_at = t.created_at
        WITH t WHERE properties(t).hash = $token_hash
        CREATE (:SignIn $sign_in)-[:WITH]->(t)
        """
    sign_in = {"hash": hashed(secret), "expires_at": expires_at, "is_link": is_link}
    view.run(query, token_hash=token_hash, sign_in=sign_in)
    return secret


def redeem_link(view: View, code: str, expires_at: int) -> str | None:
    """Turn a one-time link into a sign-in and return its secret, or None if it is used up."""
    secret = secrets.token_hex(24)
    query = """
        MATCH (i:SignIn {hash: $code}) SET i.expires_at = i.expires_at
        WITH i WHERE i.is_link AND i.expires_at > $now
        SET i.is_link = false, i.hash = $hash, i.expires_at = $end
        RETURN true
        """
    redeemed = view.value(query, code=hashed(code), hash=hashed(secret), end=expires_at, now=now())
    return secret if redeemed else None


def end_sign_in(view: View, secret: str) -> None:
    view.run("MATCH (i:SignIn {hash: $hash}) DETACH DELETE i", hash=hashed(secret))


def drop_expired_sign_ins(view: View) -> None:
    view.run("MATCH (i:SignIn) WHERE i.expires_at < $now DETACH DELETE i", now=now())


def hashed(secret: str) -> str:
    # Secrets are 192 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _new_secret() -> str:
    return _TOKEN_PREFIX + secrets.token_hex(24)
