"""Gives each request an id, a line in the log and a place in the metrics."""

import logging
import re
import secrets
import time
from collections.abc import Iterator
from typing import cast

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from teamlore_api.request_ids import request_id
from teamlore_core.times import SECOND
from teamlore_engine.health import QUEUES, ServerStatus

_OF_THIS_PROCESS = CollectorRegistry()
ProcessCollector(registry=_OF_THIS_PROCESS)

REQUEST_SECONDS = Histogram(
    "teamlore_request_seconds",
    "How long requests took.",
    ("method", "route", "status"),
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=_OF_THIS_PROCESS,
)


def exposition(vitals: ServerStatus) -> bytes:
    return generate_latest(_OF_THIS_PROCESS) + generate_latest(_OfTheStore(vitals))


class _OfTheStore(Collector):
    def __init__(self, vitals: ServerStatus) -> None:
        self._vitals = vitals

    def collect(self) -> Iterator[Metric]:
        vitals = self._vitals
        for name, meaning, values in (
            ("queue_depth", "Jobs that are pending or running.", vitals.unfinished),
            ("queue_age_seconds", "The age of the oldest of those jobs.", vitals.oldest_seconds),
            ("queue_workers", "Workers that serve the queue.", vitals.workers or {}),
        ):
            gauge = GaugeMetricFamily(f"teamlore_{name}", meaning, labels=["queue"])
            for queue in QUEUES:
                gauge.add_metric([queue], values.get(queue, 0))
            yield gauge
        for name, meaning, value in (
            ("failed_jobs", "Jobs that have failed and not been retried.", vitals.failed_jobs),
            ("redis_up", "Whether Redis answers.", vitals.workers is not None),
            ("disk_full", "Whether writes are refused for lack of room.", bool(vitals.disk_error)),
            (
                "backup_failing",
                "Whether the last scheduled backup failed.",
                bool(vitals.backup_error),
            ),
            (
                "backup_timestamp_seconds",
                "When a scheduled backup last succeeded, or 0.",
                (vitals.backed_up_at or 0) / SECOND,
            ),
        ):
            yield GaugeMetricFamily(f"teamlore_{name}", meaning, value=value)


_HEADER = b"x-request-id"
# The ids that proxies make. Anything freer would let a caller write to the log.
_USABLE_ID = re.compile(rb"[0-9a-fA-F-]{16,36}")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_CLIENT_LEFT = 499

_log = logging.getLogger(__name__)


class Observed:
    """Wraps the whole application, so that requests which match no route count too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            await self._app(scope, receive, send)
            return
        # Litestar keeps the body in the scope, and an idle connection keeps the scope that it made.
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


def _record(scope: Scope, status: int, seconds: float) -> None:
    """By the route's template: URLs hold names and filters that are nobody else's business."""
    method = cast(str, scope.get("method"))
    method = method if method in _METHODS else "OTHER"
    route = scope.get("path_template") or "none"
    REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    if method == "GET" and status < 400:
        return  # Health checks and polling would drown the rest.
    fields = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds, 1)}
    if caller := scope.get("user"):
        fields["user"] = caller.user.name
    _log.log(
        logging.WARNING if status >= 500 else logging.INFO, "request", extra={"fields": fields}
    )
