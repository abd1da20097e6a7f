"""Tells a client that is too old or too new what to install. Other callers are always served."""

from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.exceptions import HTTPException
from litestar.middleware import ASGIMiddleware
from litestar.status_codes import HTTP_426_UPGRADE_REQUIRED
from litestar.types import ASGIApp, Receive, Scope, Send

from teamlore_core import __version__
from teamlore_core.versions import OLDEST_CLIENT, release, upgrade_advice

_PRODUCT = "teamlore/"


class RefuseOldClients(ASGIMiddleware):
    scopes = (ScopeType.HTTP, ScopeType.ASGI)

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        client = _client_version(scope)
        if _precedes(client, OLDEST_CLIENT):
            detail = f"The client is too old. {upgrade_advice(client, __version__)}"
            raise HTTPException(detail, status_code=HTTP_426_UPGRADE_REQUIRED)
        await next_app(scope, receive, send)


def advice_if_newer(scope: Scope) -> str | None:
    """For a request with a route, field or value that this server does not know."""
    client = _client_version(scope)
    return upgrade_advice(client, __version__) if _precedes(__version__, client) else None


def _client_version(scope: Scope) -> str:
    agent = Headers.from_scope(scope).get("user-agent", "")
    return agent.removeprefix(_PRODUCT) if agent.startswith(_PRODUCT) else ""


def _precedes(version: str, other: str) -> bool:
    first, second = release(version), release(other)
    return first is not None and second is not None and first < second
