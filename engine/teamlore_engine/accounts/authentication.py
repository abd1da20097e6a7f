"""Finds who is calling from a token, or from a browser's sign-in, which stands in for one."""

from teamlore_core.errors import Invalid, Unauthorized
from teamlore_core.models.accounts import Credentials, SignInLink, User
from teamlore_core.times import DAY, SECOND, now, to_datetime
from teamlore_engine.backend import Backend
from teamlore_graph.access import Caller
from teamlore_graph.store import namespaces, users, vector_index

SIGN_IN_SECONDS = 30 * DAY // SECOND
_LINK_SECONDS = 3600


def authenticate(backend: Backend, secret: str, *, by_cookie: bool = False) -> Caller:
    """Return the caller who holds the secret, usually at the cost of one query.

    The token is checked on every call. Roles are read again only after accounts have changed.
    """
    view = backend.database.unscoped
    token = users.admit(view, secret, by_cookie=by_cookie)
    if token is None and by_cookie:
        raise Unauthorized("The sign-in has ended. Sign in again.")
    if token is None:
        raise Unauthorized(
            "The token is unknown, expired or revoked. Ask an administrator for a new one."
        )
    revision, account = backend.accounts.get(token.user_id, (None, None))
    if account is None or revision != token.accounts_revision:
        account = namespaces.account_of(view, token.user_id)
        backend.accounts[token.user_id] = token.accounts_revision, account
    # The same query tells whether another process has changed the embedding model.
    backend.models.follow(vector_index.decode(token.vector_index))
    return Caller(
        user=account.user,
        namespaces=account.namespaces,
        token_id=token.token_id,
        token_hash=token.token_hash,
        token_expires_at=token.expires_at,
        clock=token.clock,
    )


def sign_in(backend: Backend, credentials: Credentials) -> tuple[User, str]:
    """Trade a token or a link's code for a sign-in. Return its user and the cookie's secret."""
    if bool(credentials.token) == bool(credentials.code):
        raise Invalid("Give either `token` or `code`.")
    expires_at = now() + SIGN_IN_SECONDS * SECOND
    view = backend.database.unscoped
    secret: str | None
    if credentials.token:
        token_hash = authenticate(backend, credentials.token.strip()).token_hash
        secret = users.create_sign_in(view, token_hash, expires_at, is_link=False)
    else:
        secret = users.redeem_link(view, credentials.code or "", expires_at)
    if not secret:
        raise Unauthorized(
            "That link has been used or has expired. `teamlore browse` makes another."
        )
    return authenticate(backend, secret, by_cookie=True).user, secret


def sign_out(backend: Backend, secret: str) -> None:
    users.end_sign_in(backend.database.unscoped, secret)


def make_sign_in_link(backend: Backend, caller: Caller, server_url: str) -> SignInLink:
    """A link that signs one browser in as you, within an hour."""
    expires_at = min(now() + _LINK_SECONDS * SECOND, caller.token_expires_at)
    view = backend.database.unscoped
    code = users.create_sign_in(view, caller.token_hash, expires_at, is_link=True)
    # The code is in the fragment, which reaches no server and no log.
    return SignInLink(url=f"{server_url}/#/sign-in/{code}", expires_at=to_datetime(expires_at))
