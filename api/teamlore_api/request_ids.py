"""The id of the request being served. It is separate so that workers need not import Litestar."""

from contextvars import ContextVar

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
