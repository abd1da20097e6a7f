"""Tells when tokens would cross a network unencrypted."""

from ipaddress import ip_address
from urllib.parse import urlsplit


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
