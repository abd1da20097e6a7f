"""Gives each user a bounded share of the server, so that one cannot stall the others."""

import asyncio
import math
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from typing import Literal

from litestar.enums import ScopeType
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, ReceiveMessage, Scope, Send

from teamlore_core import limits
from teamlore_core.cancellation import Cancelled, cancel_when
from teamlore_core.errors import TooManyRequests, Unavailable
from teamlore_engine.backend import Backend

_Lane = Literal["hooks", "checks", "reads", "writes", "archives", "mcp"]

# Apart from the GETs, which read, any other route writes.
_LANES: dict[str, _Lane] = {
    **dict.fromkeys(("/v1/context", "/v1/health"), "hooks"),
    "/v1/check": "checks",
    **dict.fromkeys(("/v1/recall", "/v1/why", "/v1/find"), "reads"),
    **dict.fromkeys(("/v1/export", "/v1/backup", "/v1/restore"), "archives"),
    "/mcp": "mcp",
}


class Slots:
    """Lets so many tasks run at once for each key, and the others wait in order."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._semaphores: dict[Hashable, asyncio.Semaphore] = {}
        self.wanted: Counter[Hashable] = Counter()

    @asynccontextmanager
    async def held(self, key: Hashable) -> AsyncIterator[None]:
        semaphore = self._semaphores.setdefault(key, asyncio.Semaphore(self._size))
        self.wanted[key] += 1
        try:
            async with semaphore:
                yield
        finally:
            self.wanted[key] -= 1
            if not self.wanted[key]:
                del self.wanted[key], self._semaphores[key]


class FairShares(ASGIMiddleware):
    """A request waits only for its user's others in its lane. The body must come in one piece."""

    scopes = (ScopeType.HTTP, ScopeType.ASGI)

    def __init__(self, backend: Backend) -> None:
        self._refusals = backend.refusals
        half_the_cores = math.ceil((os.cpu_count() or 1) / 2)
        self._running = Slots(backend.settings.requests_at_once or half_the_cores)

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        caller, lane = scope.get("user"), _lane_of(scope)
        if not (caller and lane):
            await next_app(scope, receive, send)
            return
        key = (caller.user.id, lane)
        if self._running.wanted[key] >= limits.REQUESTS_IN_FLIGHT:
            self._refusals.append(time.monotonic())
            raise TooManyRequests(
                f"You have {limits.REQUESTS_IN_FLIGHT} such requests under way. Try again in 1 s."
            )
        unread = [await receive()]
        hung_up = scope["state"]["hung_up"] = asyncio.ensure_future(receive())

        async def replay() -> ReceiveMessage:
            return unread.pop() if unread else await asyncio.shield(hung_up)

        try:
            async with self._running.held(key):
                if hung_up.done():
                    return
                # An MCP request may write, so its tools decide for themselves.
                only_reads = lane in ("hooks", "checks", "reads")
                with while_wanted(scope) if only_reads else nullcontext():
                    await next_app(scope, replay, send)
        except Unavailable:
            if not hung_up.done():
                raise
        finally:
            scope["state"].pop("hung_up").cancel()


@contextmanager
def while_wanted(scope: Scope) -> Iterator[None]:
    """Stop a read at its deadline, or once its caller hangs up."""
    hung_up, deadline = scope["state"]["hung_up"], time.monotonic() + limits.READ_SECONDS
    try:
        with cancel_when(lambda: hung_up.done() or time.monotonic() > deadline):
            yield
    except Cancelled:
        raise Unavailable(
            f"The request was stopped after {limits.READ_SECONDS} s. Ask for less at a time."
        ) from None


def _lane_of(scope: Scope) -> _Lane | None:
    path, is_get = scope["path"].rstrip("/"), scope.get("method") == "GET"
    if is_get and path == "/mcp":
        return None  # It is a stream of events, which stays open and does no work.
    return _LANES.get(path, "reads" if is_get else "writes")
