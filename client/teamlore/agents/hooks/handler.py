"""What a hook does with one event: check an edit, or queue the capture and fetch notes."""

import os
import time
from contextlib import suppress

from teamlore.agents.hooks import events, server, server_state
from teamlore.agents.hooks.events import COMPACTING, END, PROMPT, REPLIED, START, Event, Output
from teamlore.agents.hooks.injection import Injection
from teamlore.agents.hooks.queue import CaptureQueue
from teamlore.agents.hooks.repository import Repository
from teamlore.agents.hooks.session import Session, redacted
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
        if hook and (event := events.read_event(tool, hook, _read_payload())):
            _handle(event, output, started + server.server_timeout())

    try:
        hook = events.find_hook(tool, name)
        server.run_until(started + server.hook_timeout(), act)
    except Exception as error:
        server_state.record_error(" ".join(["hook", *arguments[:2]]), error)
    return output.for_tool(tool, hook) if hook else {}


def _read_payload() -> "dict[str, Any]":
    """Read until the JSON is complete, since the tool may keep the pipe open."""
    data = bytearray()
    while len(data) < _MAX_PAYLOAD_BYTES and (chunk := os.read(0, 1024 * 1024)):
        data += chunk
        could_be_whole = chunk.rstrip(b" \t\r\n\0").endswith(b"}")
        if could_be_whole and (payload := events.parse_payload(bytes(data))) is not None:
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
    if event.kind == events.EDITING:
        from teamlore.agents.hooks.edit_check import reason_to_stop

        with suppress(NotFound, Forbidden):  # This project is not on the server, or not the user's.
            output.denial = reason_to_stop(event, connection, current, deadline)
        return

    # Capture comes first, so that it never waits for the server.
    _queue_capture(event, url, current if current.is_same_project(first) else first)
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


def _queue_capture(event: Event, url: str, repository: Repository) -> None:
    """Queue what the event adds to its session. `batch.QueueItem` lists an item's fields."""
    if not (repository.root and repository.namespace) or repository.is_overridden:
        return
    urgent = event.kind in (START, COMPACTING, END) and event.agent == event.session
    may_write = server_state.may_write(url, repository.namespace) is not False
    work = {}
    if event.has_readable_log():
        # The user is waiting on a start or a prompt, and another event always follows.
        work = {} if event.kind in (START, PROMPT) else _from_log(event)
        if event.kind == REPLIED and may_write and event.reply:
            work["reply"] = redacted(event.reply)  # The log may not have it yet.
    elif may_write:
        work = _from_payload(event)
    else:
        Session(event.agent).pop("prompt")  # Drop one that came before the role was known.
    if urgent or (work and may_write):
        item = {
            "namespace": repository.namespace,
            "root": repository.root,
            "task": repository.task,
            "tool": event.tool,
            "session": event.session,
            "starts": urgent and event.kind == START,
            "at": time.time(),
        }
        CaptureQueue(url).add(item | work, urgent=urgent)


def _from_log(event: Event) -> dict[str, str | bool]:
    Session(event.agent).pop("prompt")  # Drop one that came before the log existed.
    session, log = (event.agent, event.agent_log) if event.agent_log else (event.session, event.log)
    return {"session": session, "log": log, "final": event.kind == END and session == event.agent}


def _from_payload(event: Event) -> dict[str, str | bool]:
    """Only Gemini CLI repeats the prompt with the reply, so for the others it is kept till then."""
    own, main = Session(event.agent), Session(event.session)
    main.remember_private_words(event.prompt)
    if event.kind == PROMPT and event.agent == event.session:  # A model wrote a sub-agent's.
        own.put("prompt", redacted(event.prompt))
    if event.kind not in (REPLIED, END):
        return {}
    prompt, reply = own.pop("prompt") or redacted(event.prompt), main.redacted_reply(event.reply)
    return {"session": event.agent, "prompt": prompt, "reply": reply} if prompt or reply else {}
