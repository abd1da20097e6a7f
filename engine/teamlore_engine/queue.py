"""All that goes through Redis: the Celery queues, and the workers' signs of life.

A message is only a job's id, so Redis can be wiped without loss. Other applications and other
stores may share it, so every key has a prefix.
"""

import logging
import os
import secrets
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from queue import Full, Queue
from typing import cast

from celery import Celery
from redis import Redis, RedisError

from teamlore_core.errors import Misconfigured, TeamloreError
from teamlore_core.settings import Settings
from teamlore_graph.database import Database, store_id

INTERACTIVE = "interactive"
BULK = "bulk"
RUN_JOB = "teamlore.run_job"

_MOST_UNSENT = 10_000
_RETRY_SECONDS = 0.5
_BEAT_SECONDS = 2
_SILENT_SECONDS = 30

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
        """Tell the workers of a job, without waiting for Redis. A worker resends what is lost."""
        with suppress(Full):
            self._unsent.put_nowait((job_id, queue))

    def _send_for_ever(self) -> None:
        while True:
            job_id, queue = self._unsent.get()
            while not self.is_up():
                time.sleep(_RETRY_SECONDS)
            try:
                self.celery.send_task(RUN_JOB, [job_id], queue=queue)
            except Exception as error:  # No error may end this thread.
                _log.warning("Job %s was not sent, and will be sent again: %r", job_id, error)


def announce_worker(settings: Settings, queues: Sequence[str]) -> None:
    """Keep saying that this worker is alive, so that a queue without one is noticed."""
    worker = secrets.token_hex(8)

    def beat() -> None:
        while True:
            # `open_backend` reports a wrong setting, or a Neo4j that has not started.
            with suppress(RedisError, TeamloreError), open_redis(settings) as redis:
                seconds = _clock(redis)
                for key in (_workers_key(settings, queue) for queue in queues):
                    redis.zadd(key, {worker: seconds})
                    redis.zremrangebyscore(key, 0, seconds - _SILENT_SECONDS)
            time.sleep(_BEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()


def count_workers(settings: Settings, queues: Sequence[str]) -> dict[str, int] | None:
    """Count each queue's workers, or return None if Redis is away."""
    try:
        with open_redis(settings) as redis:
            since = _clock(redis) - _SILENT_SECONDS
            counts = (redis.zcount(_workers_key(settings, each), since, "+inf") for each in queues)
            return dict(zip(queues, cast(Iterator[int], counts), strict=True))
    except RedisError:
        return None


def open_redis(settings: Settings) -> Redis:
    """Return a client, which connects when it is first used."""
    if not settings.redis_url:
        raise Misconfigured("Set TEAMLORE_REDIS_URL, or let `teamlore serve` start Redis.")
    try:
        redis = Redis.from_url(settings.redis_url, socket_timeout=1, retry=None)
        # This checks the URL's options. Celery would take a misspelt `ssl_cert_reqs` for `none`.
        redis.connection_pool.make_connection()
    except (ValueError, TypeError, RedisError) as error:
        raise Misconfigured(f"TEAMLORE_REDIS_URL cannot be used: {error}") from None
    return redis


@cache
def key_prefix(settings: Settings) -> str:
    """Return what all of this store's keys start with. The first call asks Neo4j."""
    with closing(Database(settings)) as database:
        return f"teamlore:{store_id(database.unscoped)[:16].lower()}:"


def _clock(redis: Redis) -> int:
    """Return Redis's time, as the machines' own clocks may differ."""
    return redis.time()[0]


def _workers_key(settings: Settings, queue: str) -> str:
    return f"{key_prefix(settings)}workers:{queue}"
