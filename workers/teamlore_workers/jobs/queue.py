"""The Celery queues. A message is only a job's id, so Redis can be wiped without loss."""

import logging

from celery import Celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from teamlore_core.errors import Misconfigured
from teamlore_graph.settings import Settings

INTERACTIVE = "interactive"
BULK = "bulk"
RUN_JOB = "teamlore.run_job"

_log = logging.getLogger(__name__)


class JobQueue:
    def __init__(self, settings: Settings) -> None:
        if not settings.redis_url:
            raise Misconfigured("Set TEAMLORE_REDIS_URL, or let `teamlore serve` start Redis.")
        try:
            self._redis = Redis.from_url(settings.redis_url, socket_timeout=1, retry=None)
        except ValueError as error:
            raise Misconfigured(f"TEAMLORE_REDIS_URL cannot be used: {error}") from None
        self.celery = Celery("teamlore", broker=settings.redis_url, set_as_current=False)
        self.celery.conf.update(
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_transport_options={"socket_connect_timeout": 1},
            task_ignore_result=True,
            task_publish_retry=False,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_prefetch_multiplier=1,
        )

    def is_up(self) -> bool:
        try:
            return bool(self._redis.ping())
        except RedisError:
            return False

    def notify(self, job_id: str, queue: str) -> None:
        """Tell the workers of a job. If Redis is away, the sweeper tells them later."""
        try:
            # Celery would spend seconds reconnecting, and a caller may be waiting.
            self._redis.ping()
            self.celery.send_task(RUN_JOB, [job_id], queue=queue)
        except (OperationalError, RedisError, OSError) as error:
            _log.warning("Job %s waits for Redis: %s", job_id, error)
