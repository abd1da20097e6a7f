"""The browser's sign-in cookie, and its CSRF token."""

import hashlib
import hmac
from typing import Any

from litestar.connection import ASGIConnection

from teamlore_core.errors import Forbidden

Connection = ASGIConnection[Any, Any, Any, Any]


def secret_in(connection: Connection) -> str | None:
    return connection.cookies.get(_name(connection))


def header(connection: Connection, secret: str, seconds: int) -> dict[str, str]:
    """Return the header that sets the cookie.

    It has no `Path`, so browsers send it to `/v1` only, wherever a proxy has mounted that.
    """
    is_secure = connection.headers.get("origin", connection.url.scheme).startswith("https")
    cookie = f"{_name(connection)}={secret}; Max-Age={seconds}; HttpOnly; SameSite=Strict"
    return {"Set-Cookie": f"{cookie}; Secure" if is_secure else cookie}


def csrf_for(secret: str) -> str:
    return hashlib.sha256(f"csrf {secret}".encode(errors="replace")).hexdigest()


def require_csrf(connection: Connection, secret: str) -> None:
    """SameSite is not enough, because other ports and sibling hosts count as the same site."""
    given = connection.headers.get("x-csrf-token", "").encode(errors="replace")
    if not hmac.compare_digest(given, csrf_for(secret).encode()):
        raise Forbidden("The header X-CSRF-Token is missing or wrong. Reload the page.")


def _name(connection: Connection) -> str:
    # Browsers share cookies between the ports of a host, and each port may be another server.
    port = connection.headers.get("host", "").rpartition(":")[2]
    return f"teamlore_{port}" if port.isascii() and port.isdigit() else "teamlore"
