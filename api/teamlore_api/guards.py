"""The checks that every request passes: its URL, its client's version, its token and its rate."""

import math
import time
from collections import OrderedDict
from functools import partial
from urllib.parse import urlsplit

import anyio.to_thread
from litestar.connection import ASGIConnection
from litestar.enums import ScopeType
from litestar.exceptions import HTTPException
from litestar.middleware import ASGIMiddleware
from litestar.status_codes import HTTP_426_UPGRADE_REQUIRED
from litestar.types import ASGIApp, Receive, Scope, Send

from teamlore_api import cookies
from teamlore_api.cookies import Connection
from teamlore_api.routing import PUBLIC
from teamlore_api.shares import Slots
from teamlore_core import __version__, limits
from teamlore_core.errors import Invalid, NotFound, TooManyRequests, Unauthorized
from teamlore_core.versions import OLDEST_CLIENT, release, upgrade_advice
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.backend import Backend

_FILE_NAME_BYTES = 255
_MINUTE = 60


class Guards(ASGIMiddleware):
    """Refuses a request, or puts its Caller in the scope as `user` unless the route is public."""

    scopes = (ScopeType.HTTP, ScopeType.ASGI)

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        # Or a burst from one token would fill the threads before its share is known.
        self._authenticating = Slots(1)
        per_minute = backend.settings.requests_per_minute
        self._per_token = RateLimit(
            per_minute,
            f"A token may make {per_minute:,} requests a minute (TEAMLORE_REQUESTS_PER_MINUTE).",
        )
        self._per_address = RateLimit(
            limits.SIGN_INS_PER_MINUTE if per_minute else 0,
            f"An address may try to sign in {limits.SIGN_INS_PER_MINUTE} times a minute.",
        )

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        connection: Connection = ASGIConnection(scope)
        _check_url(connection)
        _refuse_old_client(connection)
        if not scope["route_handler"].opt.get(PUBLIC):
            secret, by_cookie = _secret_of(connection)
            find_caller = partial(authenticate, self._backend, secret, by_cookie=by_cookie)
            async with self._authenticating.held(secret):
                scope["user"] = caller = await anyio.to_thread.run_sync(find_caller)
            self._per_token.take(caller.token_id, time.monotonic())
        elif scope.get("method") == "POST":  # The only public POST is the one that signs in.
            address, _ = scope.get("client") or ("", 0)
            self._per_address.take(address, time.monotonic())
        await next_app(scope, receive, send)


class RateLimit:
    """A token bucket for each key: a minute's worth may go at once, and comes back evenly.

    Each process counts alone. A limit of 0 is no limit.
    """

    def __init__(self, per_minute: int, refusal: str) -> None:
        self._interval = _MINUTE / per_minute if per_minute else 0
        self._refusal = refusal
        self._full_at: OrderedDict[str, float] = OrderedDict()  # The longest unused is first.

    def __len__(self) -> int:
        return len(self._full_at)

    def take(self, key: str, now: float) -> None:
        while self._full_at and next(iter(self._full_at.values())) <= now:
            self._full_at.popitem(last=False)
        owed = max(self._full_at.get(key, now) - now, 0) + self._interval
        if (wait := math.ceil(round(owed - _MINUTE, 6))) > 0:
            raise TooManyRequests(f"{self._refusal} Try again in {wait} s.", wait)
        self._full_at[key] = now + owed
        self._full_at.move_to_end(key)


def advice_if_newer(connection: Connection) -> str | None:
    """Return what to install if the client is newer than this server."""
    client = _client_version(connection)
    return upgrade_advice(client, __version__) if _is_older(__version__, client) else None


def _check_url(connection: Connection) -> None:
    """Refuse the hosts and file names on which Litestar would fail with a server error."""
    try:
        urlsplit(f"//{connection.headers.get('host', '')}").port  # noqa: B018
    except ValueError:
        raise Invalid("The header `Host` is not a host with an optional port.") from None
    path = connection.scope["path"].encode(errors="replace")
    if path.startswith(b"/static/") and (b"\0" in path or len(path) > _FILE_NAME_BYTES):
        raise NotFound("There is no such file.")


def _refuse_old_client(connection: Connection) -> None:
    client = _client_version(connection)
    if _is_older(client, OLDEST_CLIENT):
        detail = f"The client is too old. {upgrade_advice(client, __version__)}"
        raise HTTPException(detail, status_code=HTTP_426_UPGRADE_REQUIRED)


def _client_version(connection: Connection) -> str:
    """Return the version of our own client. Any other program has none, and is always served."""
    product, _, version = connection.headers.get("user-agent", "").partition("/")
    return version if product == "teamlore" else ""


def _is_older(version: str, other: str) -> bool:
    first, second = release(version), release(other)
    return first is not None and second is not None and first < second


def _secret_of(connection: Connection) -> tuple[str, bool]:
    """Return the request's secret, and whether it is a cookie's."""
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and token.strip():
        return token.strip(), False
    if secret := cookies.secret_in(connection):
        if connection.scope.get("method") != "GET":
            cookies.require_csrf(connection, secret)
        return secret, True
    raise Unauthorized("Send a token in the header `Authorization: Bearer TOKEN`.")
