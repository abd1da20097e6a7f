"""A hook's requests and their time limits. They bypass the SDK, which takes too long to import."""

import _thread
import json
import os
import time
from functools import cache

from teamlore.local.breaker import Breaker
from teamlore.local.state_files import cached
from teamlore.sdk.connection import (
    Connection,
    connection_files,
    find_connection,
    is_plain_and_local,
)
from teamlore_core import __version__
from teamlore_core.errors import Invalid, TeamloreError, Unavailable, error_for_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ssl import SSLContext
    from typing import Any, TypeVar

    T = TypeVar("T")

_FOLDER_VARIABLES = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TEAMLORE_DATA")
_MAX_REPLY_BYTES = 1024 * 1024
# With Python's own start, a hook then takes under two seconds.
_DEFAULT_SECONDS = 1.5
_GRACE_SECONDS = 0.2
_MAX_SECONDS = 60


def server_timeout() -> float:
    """Return how many seconds after its start a hook stops waiting for the server."""
    try:
        seconds = float(os.environ.get("TEAMLORE_HOOK_SECONDS") or _DEFAULT_SECONDS)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _MAX_SECONDS:
        raise ValueError(f"TEAMLORE_HOOK_SECONDS must be above 0 and at most {_MAX_SECONDS}.")
    return seconds


def hook_timeout() -> float:
    """Return how many seconds after its start a hook exits, whatever it is doing."""
    return server_timeout() + _GRACE_SECONDS


def run_until(deadline: float, work: "Callable[[], T]") -> "T":
    """Run the work in a thread, and raise TimeoutError if `time.monotonic()` reaches the deadline.

    This bounds anything: a name lookup, a slow reply, an open pipe. The thread is then left to end
    with the process.
    """
    results: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)
        finally:
            working.release()

    working = _thread.allocate_lock()
    working.acquire()
    _thread.start_new_thread(attempt, ())
    working.acquire(timeout=max(0, deadline - time.monotonic()))
    if results:
        return results[0]
    raise errors[0] if errors else TimeoutError("it took too long")


def connect() -> Connection:
    """Find the server as the SDK does, but cache the paths of the files that name it."""
    key = ("connection", *map(os.environ.get, _FOLDER_VARIABLES))
    return find_connection(files=cached(key, lambda: (connection_files(), [])))


def post(
    connection: Connection, path: str, body: "dict[str, Any]", deadline: float
) -> "dict[str, Any]":
    """Return the reply by the deadline, or raise one of the SDK's errors. Redact `body` first."""
    breaker = Breaker(connection.url)
    if breaker.is_open():
        raise Unavailable(f"Teamlore at {connection.url} has not been answering.")
    if time.monotonic() >= deadline:
        raise TimeoutError("No time was left to ask the server.")
    headers = {
        "Authorization": f"Bearer {connection.token}",
        "User-Agent": f"teamlore/{__version__}",
        "Connection": "close",
        "Content-Type": "application/json",
    }
    url, data = connection.url + path, json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        reply = _parse_reply(*run_until(deadline, lambda: _request(url, headers, data)))
    except OSError as error:
        breaker.failed()
        raise Unavailable(f"Cannot reach Teamlore at {connection.url}: {error}") from None
    except Unavailable:
        breaker.failed()
        raise
    breaker.succeeded()
    return reply


def _request(url: str, headers: dict[str, str], data: bytes) -> tuple[int, bytes]:
    """POST, and return the reply's status and body. No redirect is followed with the token."""
    # These take longer to import than all the rest of a hook, and most events make no request.
    from http.client import HTTPConnection, HTTPException, HTTPSConnection, InvalidURL
    from urllib.parse import quote, urlsplit

    try:
        parts = urlsplit(url)
        route = {} if is_plain_and_local(url) else _route(parts.scheme, parts.netloc)
        if route.get("proxied"):
            return _request_through_proxy(url, headers, data)
        if parts.scheme == "https":
            context = _tls_context(route["certifi"])
            connection: HTTPConnection = HTTPSConnection(parts.netloc, context=context)
        else:
            connection = HTTPConnection(parts.netloc)
        connection.request("POST", quote(parts.path, safe="/%"), data, headers)
        with connection.getresponse() as response:
            return response.status, response.read(_MAX_REPLY_BYTES)
    except (InvalidURL, ValueError, ImportError):  # Their messages may quote the proxy's password.
        raise Invalid("The server's URL cannot be used, or else the proxy's.") from None
    except HTTPException:
        raise ConnectionError("the reply was cut off, or is not HTTP") from None


def _route(scheme: str, host: str) -> "dict[str, Any]":
    """Return whether a proxy applies, and certifi's file. Both need slow imports, so are cached."""

    def find() -> "tuple[dict[str, Any], list[str]]":
        from urllib.request import getproxies, proxy_bypass

        import certifi

        proxied = bool(getproxies().keys() & {scheme, "all"}) and not proxy_bypass(host)
        return {"proxied": proxied, "certifi": certifi.where()}, [certifi.where()]

    proxies = sorted(each for each in os.environ.items() if each[0].lower().endswith("_proxy"))
    return cached(("route", scheme, host, proxies), find)


def _request_through_proxy(url: str, headers: dict[str, str], data: bytes) -> tuple[int, bytes]:
    """Use the SDK's library, as `http.client` cannot reach a proxy over TLS."""
    import httpx

    try:
        response = httpx.post(url, headers=headers, content=data)
    except httpx.TransportError as error:
        raise ConnectionError(str(error) or type(error).__name__) from None
    return response.status_code, response.content


@cache
def _tls_context(certifi_file: str) -> "SSLContext":
    """Trust the same authorities as the SDK. They are slow to load, so requests share them."""
    import ssl

    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    if folder and not file:
        return ssl.create_default_context(capath=folder)
    return ssl.create_default_context(cafile=file or certifi_file)


def _parse_reply(status: int, content: bytes) -> "dict[str, Any]":
    try:
        reply = json.loads(content)
    except ValueError:
        reply = None
    if status != 200:
        detail = reply.get("detail") if isinstance(reply, dict) else None
        raise error_for_status(status, str(detail or f"The server answered {status}."))
    if not isinstance(reply, dict):
        raise TeamloreError("The server did not answer as Teamlore does.")
    return reply
