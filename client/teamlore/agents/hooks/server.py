"""A hook's requests to the server. They bypass the SDK, which takes too long to import."""

import json
import os
import time

from teamlore.agents.hooks.deadline import run_until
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
    from ssl import SSLContext
    from typing import Any

_FOLDER_VARIABLES = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TEAMLORE_DATA")
_MAX_REPLY_BYTES = 1024 * 1024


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
        status, content = run_until(deadline, lambda: _request(url, headers, data))
        reply = _parse_reply(status, content)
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
        if not is_plain_and_local(url) and _has_proxy(parts.scheme, parts.netloc):
            return _request_through_proxy(url, headers, data)
        host = parts.netloc.rpartition("@")[2]
        if parts.scheme == "https":
            connection: HTTPConnection = HTTPSConnection(host, context=_tls_context())
        else:
            connection = HTTPConnection(host)
        connection.request("POST", quote(parts.path, safe="/%"), data, headers)
        with connection.getresponse() as response:
            return response.status, response.read(_MAX_REPLY_BYTES)
    except (InvalidURL, ValueError, ImportError):  # Their messages may quote the proxy's password.
        raise Invalid("The server's URL cannot be used, or else the proxy's.") from None
    except HTTPException:
        raise ConnectionError("the reply was cut off, or is not HTTP") from None


def _has_proxy(scheme: str, host: str) -> bool:
    from urllib.request import getproxies, proxy_bypass

    return bool(getproxies().keys() & {scheme, "all"}) and not proxy_bypass(host)


def _request_through_proxy(url: str, headers: dict[str, str], data: bytes) -> tuple[int, bytes]:
    """Use the SDK's library, as `http.client` cannot reach a proxy over TLS."""
    import httpx

    try:
        response = httpx.post(url, headers=headers, content=data)
    except httpx.TransportError as error:
        raise ConnectionError(str(error) or type(error).__name__) from None
    return response.status_code, response.content


def _tls_context() -> "SSLContext":
    """Trust the same authorities as the SDK."""
    import ssl

    if file := os.environ.get("SSL_CERT_FILE"):
        return ssl.create_default_context(cafile=file)
    if folder := os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context(capath=folder)
    import certifi

    return ssl.create_default_context(cafile=certifi.where())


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
