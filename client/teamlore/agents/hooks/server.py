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
        "Content-Type": "application/json",
    }
    url, data = connection.url + path, json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        status, content = run_until(deadline, lambda: _request(url, headers, data))
        reply = _parse_reply(status, content)
    except OSError as error:
        breaker.failed()
        cause = getattr(error, "reason", error)  # urllib wraps what the socket raised.
        raise Unavailable(f"Cannot reach Teamlore at {connection.url}: {cause}") from None
    except Unavailable:
        breaker.failed()
        raise
    breaker.succeeded()
    return reply


def _request(url: str, headers: dict[str, str], data: bytes) -> tuple[int, bytes]:
    """POST, through the same proxy as the SDK, and return the reply's status and body."""
    # These take longer to import than all the rest of a hook, and most events make no request.
    from http.client import HTTPException, InvalidURL
    from urllib import request
    from urllib.parse import quote, urlsplit

    scheme = url.partition(":")[0]
    proxies = {} if is_plain_and_local(url) else request.getproxies()
    proxy = proxies.get(scheme) or proxies.get("all") or ""
    if "://" in proxy.removeprefix("http://"):  # urllib would send its password unencrypted.
        raise Invalid("Hooks can use only a proxy whose URL starts with http://.")
    # Unlike `urlopen`, this opener follows no redirect, which would take the token elsewhere.
    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler({scheme: proxy} if proxy else {}))
    opener.add_handler(request.HTTPHandler())
    if scheme == "https":
        opener.add_handler(request.HTTPSHandler(context=_tls_context()))
    try:
        host = urlsplit(url).hostname or ""
        ascii_url = quote(url.replace(host, host.encode("idna").decode(), 1), safe=":/%[]")
        with opener.open(request.Request(ascii_url, data, headers)) as response:
            return response.status, response.read(_MAX_REPLY_BYTES)
    except (InvalidURL, ValueError):  # Its message may quote the proxy's password.
        raise Invalid("The server's URL cannot be used, or else the proxy's.") from None
    except HTTPException:
        raise ConnectionError("the reply was cut off, or is not HTTP") from None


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
