"""Request ids, the request log and Prometheus metrics.

No metric names a namespace or a user, so any token may read them.
"""

import logging
import re
import secrets
import time
from typing import cast

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, generate_latest

from teamlore_api.request_ids import request_id
from teamlore_core.times import SECOND
from teamlore_engine.health import QUEUES, ServerStatus

_HEADER = b"x-request-id"
# Only ids like those that proxies make are kept, or a caller could write to the log.
_USABLE_ID = re.compile(rb"[0-9a-fA-F-]{16,36}")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_CLIENT_LEFT = 499

_log = logging.getLogger(__name__)

_PROCESS_METRICS = CollectorRegistry()
ProcessCollector(registry=_PROCESS_METRICS)

_REQUEST_SECONDS = Histogram(
    "teamlore_request_seconds",
    "How long requests took.",
    ("method", "route", "status"),
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=_PROCESS_METRICS,
)


class Observed:
    """Gives each request an id, and records it.

    This wraps the whole application, so that requests which match no route count too.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            await self._app(scope, receive, send)
            return
        # Litestar keeps the body in the scope, and an idle connection would keep the original.
        scope = cast(Scope, {**scope, "state": dict(scope.get("state", {}))})
        given = dict(scope["headers"]).get(_HEADER, b"")
        own_id = given.decode() if _USABLE_ID.fullmatch(given) else secrets.token_hex(8)
        status, started = _CLIENT_LEFT, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (_HEADER, own_id.encode())]
            await send(message)

        outer = request_id.set(own_id)
        try:
            await self._app(scope, receive, send_with_id)
        finally:
            _record(scope, status, time.perf_counter() - started)
            request_id.reset(outer)


def exposition(status: ServerStatus) -> bytes:
    """Return the metrics of this process and of the whole server, in Prometheus's format."""
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"teamlore_{name}", meaning, labels, registry=registry)

    for name, meaning, by_queue in (
        ("queue_depth", "Jobs that are pending or running.", status.unfinished),
        ("queue_age_seconds", "The age of the oldest of those jobs.", status.oldest_seconds),
        ("queue_workers", "Workers that serve the queue.", status.workers or {}),
    ):
        labelled = gauge(name, meaning, "queue")
        for queue in QUEUES:
            labelled.labels(queue).set(by_queue.get(queue, 0))
    backed_up_at = (status.backed_up_at or 0) / SECOND
    for name, meaning, value in (
        ("failed_jobs", "Jobs that have failed and not been retried.", status.failed_jobs),
        ("refused_requests", "Refused for a full share, last minute.", status.refused_requests),
        ("redis_up", "Whether Redis answers.", status.workers is not None),
        ("disk_full", "Whether writes are refused for lack of room.", bool(status.disk_error)),
        ("backup_failing", "Whether the last scheduled backup failed.", bool(status.backup_error)),
        ("backup_timestamp_seconds", "When a scheduled backup last succeeded, or 0.", backed_up_at),
    ):
        gauge(name, meaning).set(value)
    return generate_latest(_PROCESS_METRICS) + generate_latest(registry)


def _record(scope: Scope, status: int, seconds: float) -> None:
    """Count and log a request by its route's template, since a URL may hold private names."""
    method = cast(str, scope.get("method"))
    method = method if method in _METHODS else "OTHER"
    route = scope.get("path_template") or "none"
    _REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    if method == "GET" and status < 400:
        return  # Health checks and polling would drown the rest.
    fields = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds, 1)}
    if caller := scope.get("user"):
        fields["user"] = caller.user.name
    _log.log(
        logging.WARNING if status >= 500 else logging.INFO, "request", extra={"fields": fields}
    )
