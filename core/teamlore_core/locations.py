"""Where a client finds a local server, and whether an address is safe for tokens."""

from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

ADMIN_TOKEN_FILE = "admin.token"
SERVER_URL_FILE = "server.url"
LISTENING_FILE = "run/listening.url"
DEFAULT_PORT = 7420


def default_data_folder() -> Path:
    return platformdirs.user_data_path("teamlore", appauthor=False)


def cleartext_warning(url: str) -> str | None:
    """Return a warning if the URL is plain HTTP, and leads beyond this machine."""
    try:
        parts = urlsplit(url)
    except ValueError:  # Nothing can be sent to it, and whoever tries will say so.
        return None
    if parts.scheme != "http" or _is_loopback(parts.hostname or ""):
        return None
    return (
        f"{url} is plain HTTP, so tokens and memories cross the network in clear. "
        "Keep the server on 127.0.0.1, and reach it by https:// through a TLS proxy."
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
