"""What is done for one event: capture is queued first, as it must not wait for the server."""

from teamlore.agents.hooks import server, server_state
from teamlore.agents.hooks.capturing import queue_capture
from teamlore.agents.hooks.injecting import Injection
from teamlore.agents.hooks.payloads import Answer, Event
from teamlore.agents.hooks.repository import Place
from teamlore.agents.hooks.session import Session
from teamlore.sdk.connection import Connection
from teamlore_core.errors import Forbidden, Invalid, NotFound, Unauthorized

_STATUS = "`teamlore status` says more."


def handle(event: Event, answer: Answer, deadline: float) -> None:
    session, place = Session(event.session), Place(event.folder)
    # A log holds the whole session, so it goes to the project in which the session began.
    home = Place(session.home(event.folder))
    if not (place.namespace or home.namespace):
        return

    def notify(subject: str, message: str) -> None:
        if event.wire.takes_context and session.first_time(subject):
            answer.notices.append(message)

    try:
        connection = server.connect()
    except (Unauthorized, Invalid) as error:
        notify("token", f"Teamlore is off. {error}")
        raise
    is_at_home = place.own_namespace == home.own_namespace and bool(place.root) == bool(home.root)
    queue_capture(event, connection.url, place if is_at_home else home)
    if stuck := server_state.stuck_captures(connection.url):
        notify("spool", f"Teamlore has not been able to deliver {stuck} capture(s). {_STATUS}")
    try:
        expiry = _inject(event, connection, place, answer, deadline)
    except Unauthorized:
        notify("token", f"Teamlore refused your token. Run `teamlore login {connection.url}`.")
        raise
    if expiry and server_state.expires_soon(expiry):
        notify("expiry", f"Your Teamlore token expires on {expiry[:10]}. Get a new one soon.")


def _inject(
    event: Event, connection: Connection, place: Place, answer: Answer, deadline: float
) -> str | None:
    """Return when the token expires, if the server was asked."""
    if not place.namespace:
        return None
    injection = Injection(event, connection, place, answer.context, deadline)
    try:
        injection.run()
    except (NotFound, Forbidden):
        server_state.note_role(connection.url, place.namespace, None)
    if not injection.last_reply:
        return None
    server_state.note_role(connection.url, place.namespace, injection.last_reply["role"])
    return str(injection.last_reply["token_expires_at"])
