"""The way to Redis, which other applications and other stores may share."""

from contextlib import closing
from functools import cache

from redis import Redis, RedisError

from teamlore_core.errors import Misconfigured
from teamlore_core.settings import Settings
from teamlore_graph.access import Access
from teamlore_graph.database import Database
from teamlore_graph.store.identity import store_id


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
    with closing(Database(settings)) as database, database.view(Access.nothing()) as view:
        return f"teamlore:{store_id(view)[:16].lower()}:"
