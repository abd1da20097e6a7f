"""Workers say in Redis that they are alive, so that a queue with none is noticed."""

import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from redis import Redis, RedisError

from teamlore_core.errors import TeamloreError
from teamlore_core.settings import Settings
from teamlore_engine.redis_access import key_prefix, open_redis

_BEAT_SECONDS = 2
_SILENT_SECONDS = 30


def announce(settings: Settings, queues: Sequence[str]) -> None:
    """Go on announcing this process until it ends."""
    worker = secrets.token_hex(8)

    def beat() -> None:
        while True:
            # A wrong setting, or a Neo4j that has not started, is the backend's to report.
            with suppress(RedisError, TeamloreError), open_redis(settings) as redis:
                seconds = _clock(redis)
                for key in (_key(settings, queue) for queue in queues):
                    redis.zadd(key, {worker: seconds})
                    redis.zremrangebyscore(key, 0, seconds - _SILENT_SECONDS)
            time.sleep(_BEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()


def workers(settings: Settings, queues: Sequence[str]) -> dict[str, int] | None:
    """Count each queue's workers, or return None if Redis is away."""
    try:
        with open_redis(settings) as redis:
            since = _clock(redis) - _SILENT_SECONDS
            return {
                queue: cast(int, redis.zcount(_key(settings, queue), since, "+inf"))
                for queue in queues
            }
    except RedisError:
        return None


def _clock(redis: Redis) -> int:
    """Redis's, as the machines' own may differ."""
    return redis.time()[0]


def _key(settings: Settings, queue: str) -> str:
    return f"{key_prefix(settings)}workers:{queue}"
