"""The job queue on a Redis that others use too, or that is reached through TLS."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from teamlore_core.errors import Misconfigured
from teamlore_core.settings import Settings
from teamlore_engine.queue import BULK, JobQueue, key_prefix
from tests.deploy.proxying import Authority
from tests.harness import eventually


def test_a_store_keeps_to_its_own_keys(backend):
    other = JobQueue(backend.settings, "another-store:")
    with Redis.from_url(backend.settings.redis_url, decode_responses=True) as redis:
        other.notify("theirs", BULK)
        eventually(lambda: redis.llen(f"another-store:{BULK}"))
        keys = set(redis.keys())
        redis.delete(*redis.keys("another-store:*"))
    ours = key_prefix(backend.settings)
    assert f"{ours}workers:{BULK}" in keys
    assert all(key.startswith((ours, "another-store:")) for key in keys)


def test_another_applications_variables_are_not_obeyed(monkeypatch):
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL"):
        monkeypatch.setenv(f"CELERY_{name}", "memory://")
    celery = JobQueue(Settings(redis_url="redis://127.0.0.1:1/3"), "test:").celery
    for connection in (celery.connection_for_read(), celery.connection_for_write()):
        assert (connection.transport_cls, connection.host) == ("redis", "127.0.0.1:1")


@pytest.mark.parametrize(
    ("query", "named", "is_trusted"),
    [
        ("", "127.0.0.1", False),
        ("?ssl_ca_certs={authority}", "127.0.0.1", True),
        ("?ssl_ca_certs={authority}", "127.0.0.9", False),
        ("?ssl_cert_reqs=none", "127.0.0.1", True),
    ],
)
def test_the_password_goes_only_to_a_trusted_certificate(tmp_path, query, named, is_trusted):
    authority = Authority(tmp_path)
    authority.issue(named, tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "fullchain.pem", tmp_path / "key.pem")

    def first_words(listener):
        with listener, suppress(ssl.SSLError, ConnectionError):
            listener.settimeout(30)
            with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
                return connection.recv(1000)
        return b""

    listener = socket.create_server(("127.0.0.1", 0))
    url = f"rediss://:tulip@127.0.0.1:{listener.getsockname()[1]}/0"
    queue = JobQueue(Settings(redis_url=url + query.format(authority=authority.file)), "test:")
    with ThreadPoolExecutor() as pool:
        heard = pool.submit(first_words, listener)
        with pytest.raises((OperationalError, RedisError)):
            queue.celery.connection_for_write().connect()
        assert (b"tulip" in heard.result()) == is_trusted


def test_a_misspelt_tls_option_is_refused():
    with pytest.raises(Misconfigured, match="TEAMLORE_REDIS_URL"):
        JobQueue(Settings(redis_url="rediss://127.0.0.1:1/0?ssl_cert_reqs=requierd"), "test:")
