"""Bounds the size of each request's headers and body, before anything decodes them."""

from collections.abc import Iterator
from contextlib import AsyncExitStack

import anyio
import anyio.to_thread
import numpy as np
from litestar.datastructures import Headers
from litestar.enums import ScopeType
from litestar.exceptions import HTTPException
from litestar.middleware import ASGIMiddleware
from litestar.types import ASGIApp, Receive, ReceiveMessage, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from teamlore_api.shares import Slots
from teamlore_core import limits
from teamlore_core.errors import Invalid, TooLarge, TooManyRequests

LARGE_BYTES = 256 * 1024
LARGE_AT_ONCE = 4
LARGE_PER_USER = 1
TURN_SECONDS = 20

_UPLOAD_SECONDS = 300
_SLICE_BYTES = 256 * 1024
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_AS_SQUARE = bytes.maketrans(b"{}", b"[]")


class BoundBodies(ASGIMiddleware):
    """Reads each body within the limits. Large ones take turns, so that few are in memory."""

    scopes = (ScopeType.HTTP, ScopeType.ASGI)

    def __init__(self) -> None:
        self._turns = anyio.Semaphore(LARGE_AT_ONCE)
        self._own_turns = Slots(LARGE_PER_USER)

    async def handle(self, scope: Scope, receive: Receive, send: Send, next_app: ASGIApp) -> None:
        limit = limits.REQUEST_BYTES if scope.get("user") else limits.SIGN_IN_BYTES
        _check_headers(Headers.from_scope(scope), limit)
        async with AsyncExitStack() as until_answered:
            body = await self._read(scope, receive, limit, until_answered)
            if len(body) > LARGE_BYTES:
                await anyio.to_thread.run_sync(check_shape, body)
            else:
                check_shape(body)
            await next_app(scope, _replaying(body, receive), send)

    async def _read(
        self, scope: Scope, receive: Receive, limit: int, until_answered: AsyncExitStack
    ) -> bytes:
        chunks, size = [], 0
        with anyio.move_on_after(_UPLOAD_SECONDS):
            while (message := await receive())["type"] == "http.request":
                chunks.append(message.get("body", b""))
                before, size = size, size + len(chunks[-1])
                if size > limit:
                    raise _too_large(limit)
                if before <= LARGE_BYTES < size:
                    await self._take_turn(scope["user"].user.id, until_answered)
                if not message.get("more_body"):
                    return b"".join(chunks)
        detail = f"The body did not arrive within {_UPLOAD_SECONDS} s."
        raise HTTPException(detail, status_code=408)

    async def _take_turn(self, user_id: str, until_answered: AsyncExitStack) -> None:
        try:
            with anyio.fail_after(TURN_SECONDS):
                await until_answered.enter_async_context(self._own_turns.held(user_id))
                await until_answered.enter_async_context(self._turns)
        except TimeoutError:
            raise TooManyRequests(
                f"The server takes {LARGE_AT_ONCE} requests of over {LARGE_BYTES // 1024} KB at a "
                f"time, and {LARGE_PER_USER} from each user. Try again in 2 s.",
                retry_after=2,
            ) from None


def check_shape(body: bytes) -> None:
    """Refuse JSON that is deep, or that would grow manyfold when decoded, as `[{},{},…]` does."""
    if len(body) < limits.JSON_VALUES and body.count(b"[") + body.count(b"{") <= limits.JSON_DEPTH:
        return
    values = depth = 0
    for marks in _structure(body):
        values += int(np.count_nonzero(marks != ord("]")))
        steps = (marks == ord("[")).astype(np.int8) - (marks == ord("]"))
        if depth + steps.cumsum(dtype=np.int32).max(initial=0) > limits.JSON_DEPTH:
            raise Invalid(f"JSON may be nested at most {limits.JSON_DEPTH} levels deep.")
        if values > limits.JSON_VALUES:
            raise TooLarge(
                f"A request may hold at most {limits.JSON_VALUES:,} JSON values. "
                "Send it in several parts."
            )
        depth += int(steps.sum())


def _structure(body: bytes) -> Iterator[np.ndarray]:
    """Yield the brackets and commas outside strings, a slice at a time, with `{}` as `[]`."""
    unescaped, in_string = body.replace(b"\\\\", b"").replace(b'\\"', b""), False
    for start in range(0, len(unescaped), _SLICE_BYTES):
        kept = unescaped[start : start + _SLICE_BYTES].translate(_AS_SQUARE, _NOT_STRUCTURE)
        marks = np.frombuffer(kept, np.uint8)
        quotes = marks == ord('"')
        yield marks[~((np.logical_xor.accumulate(quotes) ^ in_string) | quotes)]
        in_string ^= kept.count(b'"') % 2 == 1


def _check_headers(headers: Headers, limit: int) -> None:
    if headers.get("content-encoding", "").strip().lower() not in ("", "identity"):
        raise Invalid("Send the body uncompressed, with no `Content-Encoding`.")
    if int(headers.get("content-length", 0)) > limit:
        raise _too_large(limit)


def _too_large(limit: int) -> TooLarge:
    if limit == limits.SIGN_IN_BYTES:
        return TooLarge(f"A request that needs no token may be at most {limit // 1024} KB.")
    return TooLarge(f"A request may be at most {limit // 2**20} MB. Send it in several parts.")


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Return a `receive` that gives the body again, and then waits for the disconnection."""
    unread = [body]

    async def replay() -> ReceiveMessage:
        if unread:
            return {"type": "http.request", "body": unread.pop(), "more_body": False}
        return await receive()

    return replay


class BoundedHeads(HttpToolsProtocol):
    """Uvicorn's HTTP protocol, which would otherwise buffer a URL or headers without end."""

    _pending = 0

    def data_received(self, data: bytes) -> None:
        self._pending += len(data)
        super().data_received(data)
        if self._pending > limits.HEAD_BYTES and not self.transport.is_closing():
            kilobytes = limits.HEAD_BYTES // 1024
            self.send_400_response(f"A request's URL and headers may be at most {kilobytes} KB.")

    def on_headers_complete(self) -> None:
        self._pending = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending = 0
        super().on_body(body)
