"""Turns a bearer token into a Caller. Every route passes through here unless marked `public`."""

import anyio.to_thread
from litestar.enums import ScopeType
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, Scope, Send

from teamlore_core.errors import Unauthorized
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import Database
from teamlore_graph.store import namespaces, users

PUBLIC = "public"


class Authenticator:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._callers: dict[str, tuple[int, Caller]] = {}

    def caller(self, secret: str) -> Caller:
        """Check the token on every call; read roles again only after accounts have changed."""
        with self._database.view(Access.nothing()) as view:
            held = users.holder(view, secret)
            if held is None:
                raise Unauthorized(
                    "The token is unknown, expired or revoked. Ask an administrator for a new one."
                )
            user_id, revision = held
            cached = self._callers.get(user_id)
            if cached is None or cached[0] != revision:
                cached = revision, namespaces.caller_for(view, user_id)
                self._callers[user_id] = cached
        return cached[1]


class RequireToken(ASGIMiddleware):
    scopes = (ScopeType.HTTP, ScopeType.ASGI)
    exclude_opt_key = PUBLIC

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        header = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")
        scheme, _, secret = header.partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise Unauthorized("Send a token in the header `Authorization: Bearer TOKEN`.")
        scope["user"] = await anyio.to_thread.run_sync(self._authenticator.caller, secret.strip())
        await next_app(scope, receive, send)
