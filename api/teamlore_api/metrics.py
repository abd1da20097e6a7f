"""Prometheus metrics. None names a namespace or a user, so any token may read them."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from teamlore_core.times import SECOND
from teamlore_engine.accounts.vitals import QUEUES, Vitals

_OF_THIS_PROCESS = CollectorRegistry()
ProcessCollector(registry=_OF_THIS_PROCESS)

REQUEST_SECONDS = Histogram(
    "teamlore_request_seconds",
    "How long requests took.",
    ("method", "route", "status"),
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=_OF_THIS_PROCESS,
)


def exposition(vitals: Vitals) -> bytes:
    return generate_latest(_OF_THIS_PROCESS) + generate_latest(_OfTheStore(vitals))


class _OfTheStore(Collector):
    def __init__(self, vitals: Vitals) -> None:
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
