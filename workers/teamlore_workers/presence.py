"""Workers say in Redis that they are alive, so that a queue with none is noticed."""

import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from redis import Redis, RedisError

from teamlore_graph.settings import Settings

_BEAT_SECONDS = 2
_SILENT_SECONDS = 30


def announce(settings: Settings, queues: Sequence[str]) -> None:
    """Go on announcing this process until it ends."""
    worker = secrets.token_hex(8)

    def beat() -> None:
        while True:
            # A URL that cannot be used is the job queue's to report.
            with suppress(RedisError, ValueError), _redis(settings) as redis:
                seconds = _clock(redis)
                for queue in queues:
                    redis.zadd(_key(queue), {worker: seconds})
                    redis.zremrangebyscore(_key(queue), 0, seconds - _SILENT_SECONDS)
            time.sleep(_BEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()


def workers(settings: Settings, queues: Sequence[str]) -> dict[str, int] | None:
    """Count each queue's workers, or return None if Redis is away."""
    try:
        with _redis(settings) as redis:
            since = _clock(redis) - _SILENT_SECONDS
            return {queue: cast(int, redis.zcount(_key(queue), since, "+inf")) for queue in queues}
    except RedisError:
        return None


def _redis(settings: Settings) -> Redis:
    return Redis.from_url(settings.redis_url or "", socket_timeout=1, retry=None)


def _clock(redis: Redis) -> int:
    """Redis's, as the machines' own may differ."""
    return redis.time()[0]


def _key(queue: str) -> str:
    return f"teamlore:workers:{queue}"
