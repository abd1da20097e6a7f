"""Turns a token or a cookie into a Caller. Every route passes through unless marked `public`."""

from functools import partial

import anyio.to_thread
from litestar.connection import ASGIConnection
from litestar.enums import ScopeType
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, Scope, Send

from teamlore_api import cookies
from teamlore_core.errors import Unauthorized
from teamlore_engine.backend import Backend
from teamlore_graph.access import Access, Account, Caller
from teamlore_graph.store import namespaces, users, vector_index

PUBLIC = "public"


class Authenticator:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._accounts: dict[str, tuple[int, Account]] = {}

    def admit(self, secret: str) -> tuple[Caller]:
        """Only tests/conftest.py and tests/test_pitfalls.py still call this."""
        return (self.authenticate(secret),)

    def authenticate(self, secret: str, *, by_cookie: bool = False) -> Caller:
        """Return the token's caller, at the cost of one query.

        The token is checked on every call; roles are read again only after accounts have changed.
        """
        with self._backend.database.view(Access.nothing()) as view:
            admission = users.admit(view, secret, by_cookie=by_cookie)
            if admission is None and by_cookie:
                raise Unauthorized("The sign-in has ended. Sign in again.")
            if admission is None:
                raise Unauthorized(
                    "The token is unknown, expired or revoked. Ask an administrator for a new one."
                )
            cached = self._accounts.get(admission.user_id)
            if cached is None or cached[0] != admission.accounts_revision:
                cached = admission.accounts_revision, namespaces.account_of(view, admission.user_id)
                self._accounts[admission.user_id] = cached
        self._backend.models.follow(vector_index.decode(admission.vector_index))
        return Caller(
            user=cached[1].user,
            namespaces=cached[1].namespaces,
            token_id=admission.token_id,
            token_hash=admission.token_hash,
            token_expires_at=admission.expires_at,
            clock=admission.clock,
        )


class RequireToken(ASGIMiddleware):
    scopes = (ScopeType.HTTP, ScopeType.ASGI)
    exclude_opt_key = PUBLIC

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        secret, by_cookie = _secret_of(ASGIConnection(scope))
        admit = partial(self._authenticator.authenticate, secret, by_cookie=by_cookie)
        scope["user"] = scope["auth"] = await anyio.to_thread.run_sync(admit)
        await next_app(scope, receive, send)


def _secret_of(connection: cookies.Connection) -> tuple[str, bool]:
    """Return the request's secret, and whether it is a cookie's."""
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and token.strip():
        return token.strip(), False
    if secret := cookies.secret_in(connection):
        if connection.scope.get("method") != "GET":
            cookies.require_csrf(connection, secret)
        return secret, True
    raise Unauthorized("Send a token in the header `Authorization: Bearer TOKEN`.")
