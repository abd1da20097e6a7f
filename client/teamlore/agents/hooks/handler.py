"""What a hook does with one event: queue the capture, fetch notes, and warn the user."""

import os

from teamlore.agents.hooks import server, server_state
from teamlore.agents.hooks.deadline import hook_timeout, run_until, server_timeout
from teamlore.agents.hooks.events import Event, Output, find_hook, parse_payload, read_event
from teamlore.agents.hooks.injection import Injection
from teamlore.agents.hooks.queue import queue_capture
from teamlore.agents.hooks.repository import Repository
from teamlore.agents.hooks.session import Session
from teamlore_core.errors import Forbidden, Invalid, NotFound, Unauthorized

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_PAYLOAD_BYTES = 64 * 1024 * 1024
_SEE_STATUS = "`teamlore status` says more."


def respond(arguments: list[str], started: float) -> "dict[str, Any]":
    """Return what to print: after an error or at the time limit, what there is so far."""
    tool, name = [*arguments, "", ""][:2]
    hook, output = None, Output()

    def act() -> None:
        if hook and (event := read_event(tool, hook, _read_payload())):
            _handle(event, output, started + server_timeout())

    try:
        hook = find_hook(tool, name)
        run_until(started + hook_timeout(), act)
    except Exception as error:
        server_state.record_error(" ".join(["hook", *arguments[:2]]), error)
    return output.for_tool(tool, hook) if hook else {}


def _read_payload() -> "dict[str, Any]":
    """Read until the JSON is complete, since the tool may keep the pipe open."""
    data = bytearray()
    while len(data) < _MAX_PAYLOAD_BYTES and (chunk := os.read(0, 1024 * 1024)):
        data += chunk
        could_be_whole = chunk.rstrip(b" \t\r\n\0").endswith(b"}")
        if could_be_whole and (payload := parse_payload(bytes(data))) is not None:
            return payload
    raise Invalid("Standard input did not hold a JSON object.")


def _handle(event: Event, output: Output, deadline: float) -> None:
    current = Repository(event.folder)
    # A log holds the whole session, so it goes to the project in which the session began.
    first = Repository(Session(event.session).first_folder(event.folder))
    if not (current.namespace or first.namespace):
        return
    try:
        connection = server.connect()
    except (Unauthorized, Invalid) as error:
        _warn_once(event, output, "token", f"Teamlore is off. {error}")
        raise
    url = connection.url

    # Capture comes first, so that it never waits for the server.
    queue_capture(event, url, current if current.is_same_project(first) else first)
    if stuck := server_state.stuck_captures(url):
        message = f"Teamlore has not been able to deliver {stuck} capture(s). {_SEE_STATUS}"
        _warn_once(event, output, "spool", message)
    if not current.namespace:
        return

    injection = Injection(event, connection, current, output.context, deadline)
    try:
        injection.run()
    except (NotFound, Forbidden):
        server_state.record_role(url, current.namespace, None)
    except Unauthorized:
        message = f"Teamlore refused your token. Run `teamlore login {url}`."
        _warn_once(event, output, "token", message)
        raise
    if reply := injection.last_reply:
        server_state.record_role(url, current.namespace, reply["role"])
        if server_state.expires_soon(expiry := str(reply["token_expires_at"])):
            message = f"Your Teamlore token expires on {expiry[:10]}. Get a new one soon."
            _warn_once(event, output, "expiry", message)


def _warn_once(event: Event, output: Output, subject: str, message: str) -> None:
    if event.hook.takes_context and Session(event.session).is_first_time(subject):
        output.warnings.append(message)
