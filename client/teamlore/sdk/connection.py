"""Which server to talk to, and with what token.

Hooks import this on every event, so `pathlib` and `platformdirs` load only when they are needed.
"""

import json
import os

from teamlore_core.atomic import atomic_write
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid, Unauthorized

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


class Connection:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self.token = token


def find_connection(
    url: str | None = None, token: str | None = None, *, files: dict[str, str] | None = None
) -> Connection:
    """Fill in what is not given: from the environment, `teamlore login`, then a local server.

    `files` is an earlier result of `connection_files`.
    """
    url = _tidy_url(url or os.environ.get("TEAMLORE_URL", ""))
    token = (token or os.environ.get("TEAMLORE_TOKEN", "")).strip()
    for source in (_logged_in, _local_server):
        if not (url and token) and (stored := source(files or connection_files())):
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
    if not url:
        from teamlore_core.locations import DEFAULT_PORT

        url = f"http://127.0.0.1:{DEFAULT_PORT}"
    return Connection(url, token)


def connection_files() -> dict[str, str]:
    """Return where `teamlore login` and a local server leave a URL and a token."""
    from pathlib import Path

    from teamlore_core.locations import ADMIN_TOKEN_FILE, SERVER_URL_FILE, default_data_folder

    data = Path(os.environ.get("TEAMLORE_DATA") or default_data_folder()).expanduser()
    return {
        "login": str(_login_file()),
        "local_url": str(data / SERVER_URL_FILE),
        "local_token": str(data / ADMIN_TOKEN_FILE),
    }


def save_login(connection: Connection) -> "Path":
    file = _login_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    stored = {"url": connection.url, "token": connection.token}
    atomic_write(file, json.dumps(stored).encode())
    return file


def _login_file() -> "Path":
    import platformdirs

    return platformdirs.user_config_path("teamlore", appauthor=False) / "login.json"


def _logged_in(files: dict[str, str]) -> Connection | None:
    try:
        stored = json.loads(_text_of(files["login"]))
        return Connection(_tidy_url(stored["url"]), stored["token"].strip())
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, Invalid):
        raise Invalid(f"{files['login']} cannot be read. Run `teamlore login` again.") from None


def _local_server(files: dict[str, str]) -> Connection | None:
    try:
        return Connection(_text_of(files["local_url"]), _text_of(files["local_token"]))
    except OSError:
        return None


def _text_of(file: str) -> str:
    with open(file, "rb") as stream:  # noqa: PTH123
        return decode_text(stream.read()).strip()


def _tidy_url(url: str) -> str:
    url = url.strip().rstrip("/")
    if url and not url.startswith(("http://", "https://")):
        raise Invalid("The server's URL must start with http:// or https://.")
    if "@" in url.partition("//")[2].partition("/")[0]:
        raise Invalid(
            "The server's URL cannot hold a user and password: the token takes their place."
        )
    return url


def is_plain_and_local(url: str) -> bool:
    """Whether this is http:// on this machine. A proxy would see the token, so none is used."""
    hosts = ("127.0.0.1", "localhost", "[::1]")
    return f"{url}/".startswith(tuple(f"http://{host}{end}" for host in hosts for end in ":/"))


def _same_server(first: str, second: str) -> bool:
    first, second = (url.replace("//localhost:", "//127.0.0.1:") for url in (first, second))
    return first == second
