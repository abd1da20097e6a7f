"""Addresses of pages that the server shows to people."""

from urllib.parse import quote, urlsplit


def memory_view(memory_id: str) -> str:
    return f"/memory/{quote(memory_id, safe='')}"


def overview_view(namespace: str) -> str:
    return f"/overview?namespace={quote(namespace)}"


def memory_link(server_url: str, memory_id: str) -> str:
    return _link(server_url, memory_view(memory_id))


def decisions_link(server_url: str, namespace: str) -> str:
    return _link(server_url, f"/decisions?namespace={quote(namespace)}")


def leading_to(sign_in_url: str, view: str) -> str:
    """Return a one-time link that goes on to the view once it has signed its user in."""
    return f"{sign_in_url}?next={quote(view, safe='')}"


def _link(server_url: str, view: str) -> str:
    # Links get published, so a user and password in the URL are left out.
    url = urlsplit(server_url)
    server = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{quote(url.path, safe='/%')}"
    return f"{server.rstrip('/')}/#{view}"
