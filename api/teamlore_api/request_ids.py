"""The id of the request being served. Apart, so that a worker's log need not import Litestar."""

from contextvars import ContextVar

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
