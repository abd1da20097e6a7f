"""Limits how often a token may call, and an address try to sign in. Each process counts alone."""

import math
import time
from collections import OrderedDict

from litestar.enums import ScopeType
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, Scope, Send

from teamlore_core import limits
from teamlore_core.errors import TooManyRequests

_MINUTE = 60


class Allowance:
    """A token bucket for each key: a minute's worth may go at once, and comes back evenly."""

    def __init__(self, per_minute: int, refusal: str) -> None:
        self._interval, self._refusal = _MINUTE / per_minute, refusal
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


class Throttle(ASGIMiddleware):
    """It follows `RequireToken`. The only POST that needs no token is signing in."""

    scopes = (ScopeType.HTTP, ScopeType.ASGI)

    def __init__(self, per_minute: int) -> None:
        self._tokens = Allowance(
            per_minute,
            f"A token may make {per_minute:,} requests a minute (TEAMLORE_REQUESTS_PER_MINUTE).",
        )
        self._addresses = Allowance(
            limits.SIGN_INS_PER_MINUTE,
            f"An address may try to sign in {limits.SIGN_INS_PER_MINUTE} times a minute.",
        )

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        if caller := scope.get("auth"):
            self._tokens.take(caller.token_id, time.monotonic())
        elif scope.get("method") == "POST":
            address, _ = scope.get("client") or ("", 0)
            self._addresses.take(address, time.monotonic())
        await next_app(scope, receive, send)
