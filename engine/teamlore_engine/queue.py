"""The Celery queues. A message is only a job's id, so Redis can be wiped without loss."""

import logging
import os
import ssl
import threading
import time
from contextlib import suppress
from queue import Full, Queue

from celery import Celery
from redis import RedisError

from teamlore_core.settings import Settings
from teamlore_engine.redis_access import open_redis

INTERACTIVE = "interactive"
BULK = "bulk"
RUN_JOB = "teamlore.run_job"

_MOST_UNSENT = 10_000
_RETRY_SECONDS = 0.5

_log = logging.getLogger(__name__)


class JobQueue:
    def __init__(self, settings: Settings, key_prefix: str) -> None:
        self._redis = open_redis(settings)
        # Celery prefers these to its configuration, and they are meant for another application.
        for name in [name for name in os.environ if name.startswith("CELERY_")]:
            del os.environ[name]
        url = settings.redis_url or ""
        # Celery checks no certificate unless it is told to. The URL's own options replace these.
        tls = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        self.celery = Celery("teamlore", broker=url, set_as_current=False, fixups=[])
        self.celery.conf.update(
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_transport_options={
                "global_keyprefix": key_prefix,
                "socket_connect_timeout": 1,
                "socket_timeout": 5,
                # An acknowledgement that Redis missed would hold a worker's slot for ever.
                "ack_emulation": False,
            },
            broker_use_ssl=tls if url.startswith("rediss://") else False,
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
