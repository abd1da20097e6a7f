"""Which server to talk to, and with what token."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid, Unauthorized
from teamlore_core.locations import (
    ADMIN_TOKEN_FILE,
    DEFAULT_PORT,
    SERVER_URL_FILE,
    default_data_folder,
)


@dataclass(frozen=True)
class Connection:
    url: str
    token: str = field(repr=False)


def find_connection(url: str | None = None, token: str | None = None) -> Connection:
    """Fill in what is not given: from the environment, `teamlore login`, then a local server."""
    url = _tidy_url(url or os.environ.get("TEAMLORE_URL", ""))
    token = (token or os.environ.get("TEAMLORE_TOKEN", "")).strip()
    for source in (_logged_in, _local_server):
        if not (url and token) and (stored := source()):
            url = url or stored.url
            # A stored token goes only to the server that it was stored for.
            if _same_server(url, stored.url):
                token = token or stored.token
    if not token:
        raise Unauthorized(
            f"There is no token for {url or 'any server'}. Run `teamlore login URL`, set "
            "TEAMLORE_URL and TEAMLORE_TOKEN, or start a server here with `teamlore serve`."
        )
    if not (token.isascii() and token.isprintable()):
        raise Unauthorized("The token holds characters that no token has. Paste it again.")
    return Connection(url or f"http://127.0.0.1:{DEFAULT_PORT}", token)


def remember(connection: Connection) -> Path:
    file = _login_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(mode=0o600)
    file.write_text(json.dumps({"url": connection.url, "token": connection.token}), "utf-8")
    return file


def _login_file() -> Path:
    return platformdirs.user_config_path("teamlore", appauthor=False) / "login.json"


def _logged_in() -> Connection | None:
    file = _login_file()
    try:
        stored = json.loads(decode_text(file.read_bytes()))
        return Connection(_tidy_url(stored["url"]), stored["token"].strip())
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, Invalid):
        raise Invalid(f"{file} cannot be read. Run `teamlore login` again.") from None


def _local_server() -> Connection | None:
    folder = Path(os.environ.get("TEAMLORE_DATA") or default_data_folder()).expanduser()
    try:
        url, token = (
            (folder / name).read_text().strip() for name in (SERVER_URL_FILE, ADMIN_TOKEN_FILE)
        )
    except OSError:
        return None
    return Connection(url, token)


def _tidy_url(url: str) -> str:
    url = url.strip().rstrip("/")
    if url and not url.startswith(("http://", "https://")):
        raise Invalid("The server's URL must start with http:// or https://.")
    return url


def _same_server(first: str, second: str) -> bool:
    return first.replace("//localhost:", "//127.0.0.1:") == second.replace(
        "//localhost:", "//127.0.0.1:"
    )
