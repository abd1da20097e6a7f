"""The Celery queues. A message is only a job's id, so Redis can be wiped without loss."""

import logging
import threading
import time
from contextlib import suppress
from queue import Full, Queue

from celery import Celery
from redis import Redis, RedisError

from teamlore_core.errors import Misconfigured
from teamlore_graph.settings import Settings

INTERACTIVE = "interactive"
BULK = "bulk"
RUN_JOB = "teamlore.run_job"

_MOST_UNSENT = 10_000
_RETRY_SECONDS = 0.5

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
            broker_transport_options={
                "socket_connect_timeout": 1,
                "socket_timeout": 5,
                # An acknowledgement that Redis missed would hold a worker's slot for ever.
                "ack_emulation": False,
            },
            task_ignore_result=True,
            task_publish_retry=False,
            worker_enable_prefetch_count_reduction=False,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_prefetch_multiplier=1,
        )
        self._unsent: Queue[tuple[str, str]] = Queue(_MOST_UNSENT)
        threading.Thread(target=self._send_for_ever, daemon=True).start()

    def is_up(self) -> bool:
        try:
            return bool(self._redis.ping())
        except RedisError:
            return False

    def notify(self, job_id: str, queue: str) -> None:
        """Tell the workers of a job, without waiting for Redis. The sweeper resends any loss."""
        with suppress(Full):
            self._unsent.put_nowait((job_id, queue))

    def _send_for_ever(self) -> None:
        while True:
            job_id, queue = self._unsent.get()
            while not self.is_up():
                time.sleep(_RETRY_SECONDS)
            try:
                self.celery.send_task(RUN_JOB, [job_id], queue=queue)
            except Exception as error:  # Of many kinds, and none may end this thread.
                _log.warning("Job %s waits for the sweeper: %r", job_id, error)
