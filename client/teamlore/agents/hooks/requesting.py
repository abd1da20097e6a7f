"""One HTTP request, sent where httpx would send it. Importing httpx takes ten times as long."""

import _socket
import os

from teamlore.local.disk import cached
from teamlore.sdk.connection import is_plain_and_local
from teamlore_core.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LARGEST_REPLY = 1024 * 1024


def request(url: str, path: str, headers: dict[str, str], data: bytes) -> tuple[int, bytes]:
    """POST, and return the reply's status and body. It sets no time limit of its own."""
    settings = [
        item
        for item in sorted(os.environ.items())
        if item[0].lower().endswith("_proxy") or item[0].startswith("SSL_CERT_")
    ]
    route = cached(("route", url, settings), lambda: (_route(url), []))
    if route["proxied"]:
        return _through_proxy(url + path, headers, data)
    return _directly(route, path, headers, data)


def _route(url: str) -> "dict[str, Any]":
    """Work out once how httpx, and so the SDK, would reach the server."""
    from urllib.parse import quote, urlsplit
    from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

    import certifi

    try:
        parts = urlsplit(url)
        port, host = parts.port, (parts.hostname or "").encode("idna").decode()
    except ValueError as error:
        raise Invalid(f"The server's URL cannot be used: {error}") from None
    proxies = {} if is_plain_and_local(url) else getproxies()
    trusted = {"cafile": os.environ.get("SSL_CERT_FILE") or certifi.where()}
    if os.environ.get("SSL_CERT_DIR") and not os.environ.get("SSL_CERT_FILE"):
        trusted = {"capath": os.environ["SSL_CERT_DIR"]}
    return {
        "proxied": bool(proxies.get(parts.scheme) or proxies.get("all"))
        and not proxy_bypass_environment(parts.netloc, proxies),
        "host": host,
        "port": port or (443 if parts.scheme == "https" else 80),
        "authority": (f"[{host}]" if ":" in host else host) + (f":{port}" if port else ""),
        "prefix": quote(parts.path, safe="/%"),
        "trusted": trusted if parts.scheme == "https" else None,
    }


def _through_proxy(url: str, headers: dict[str, str], data: bytes) -> tuple[int, bytes]:
    import httpx

    try:
        response = httpx.post(url, headers=headers, content=data)
    except httpx.TransportError as error:
        raise ConnectionError(str(error) or type(error).__name__) from None
    return response.status_code, response.content


def _directly(
    route: "dict[str, Any]", path: str, headers: dict[str, str], data: bytes
) -> tuple[int, bytes]:
    fields = headers | {"Host": route["authority"], "Content-Length": len(data)}
    lines = [f"POST {route['prefix']}{path} HTTP/1.1", "Connection: close"]
    lines += [f"{name}: {value}" for name, value in fields.items()]
    # As bytes, the name spares Python its IDNA tables.
    host = route["host"].encode()
    line: _socket.socket
    if route["trusted"]:
        from teamlore.agents.hooks.tls import secured

        line = secured(lambda: _connected(host, route["port"]), host, route["trusted"])
    else:
        line = _connected(host, route["port"])
    try:
        line.sendall("\r\n".join([*lines, "", ""]).encode() + data)
        raw = b""
        while len(raw) < _LARGEST_REPLY and (more := line.recv(_LARGEST_REPLY)):
            raw += more
    finally:
        line.close()
    return parse_response(raw)


def _connected(host: bytes, port: int) -> _socket.socket:
    """As `socket.create_connection`, whose import takes a third as long as Python's start."""
    failure = OSError("the name has no address")
    for family, kind, protocol, _, address in _socket.getaddrinfo(
        host, port, 0, _socket.SOCK_STREAM
    ):
        try:
            line = _socket.socket(family, kind, protocol)
            line.connect(address)
        except OSError as error:
            failure = error
        else:
            return line
    raise failure


def parse_response(raw: bytes) -> tuple[int, bytes]:
    """Return the status and the body of a whole HTTP/1.1 response."""
    head, _, body = raw.partition(b"\r\n\r\n")
    try:
        status = int(head.split(None, 2)[1])
        if b"\r\ntransfer-encoding:chunked" not in head.lower().replace(b" ", b""):
            return status, body
        chunks: list[bytes] = []
        while True:
            size_line, _, body = body.partition(b"\r\n")
            if (size := int(size_line.partition(b";")[0], 16)) <= 0:
                return status, b"".join(chunks)
            chunks.append(body[:size])
            body = body[size + 2 :]
    except (ValueError, IndexError):
        raise ConnectionError("the reply was cut off, or is not HTTP") from None
