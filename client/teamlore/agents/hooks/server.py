"""Asks the server one thing, by a deadline. The breaker is kept informed."""

import json
import os
import time

from teamlore.agents.hooks.deadline import run_until
from teamlore.agents.hooks.requesting import request
from teamlore.local.breaker import Breaker
from teamlore.local.disk import cached
from teamlore.sdk.connection import Connection, connection_files, find_connection
from teamlore_core import __version__
from teamlore_core.errors import TeamloreError, Unavailable, error_for_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER_VARIABLES = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TEAMLORE_DATA")


def connect() -> Connection:
    key = ("connection", *map(os.environ.get, _FOLDER_VARIABLES))
    return find_connection(files=cached(key, lambda: (connection_files(), [])))


def post(
    connection: Connection, path: str, body: "dict[str, Any]", deadline: float
) -> "dict[str, Any]":
    """`body` must be redacted already. Errors are those of the SDK."""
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
    data = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        status, content = run_until(deadline, lambda: request(connection.url, path, headers, data))
        reply = _parse_reply(status, content)
    except OSError as error:
        breaker.failed()
        raise Unavailable(f"Cannot reach Teamlore at {connection.url}: {error}") from None
    except Unavailable:
        breaker.failed()
        raise
    breaker.succeeded()
    return reply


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
