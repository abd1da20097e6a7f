"""Refuses a URL that the framework would trip over."""

from urllib.parse import urlsplit

from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, Scope, Send

from teamlore_core.errors import Invalid, NotFound

_FILE_NAME_BYTES = 255


class CheckAddress(ASGIMiddleware):
    scopes = (ScopeType.HTTP, ScopeType.ASGI)

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        try:
            urlsplit(f"//{Headers.from_scope(scope).get('host', '')}").port  # noqa: B018
        except ValueError:
            raise Invalid("The header `Host` is not a host with an optional port.") from None
        path = scope["path"].encode(errors="replace")
        if path.startswith(b"/static/") and (b"\0" in path or len(path) > _FILE_NAME_BYTES):
            raise NotFound("There is no such file.")
        await next_app(scope, receive, send)
