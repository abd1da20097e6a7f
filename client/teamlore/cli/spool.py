"""Keeps a save in the spool while the server is away, and sends the spool once it is back."""

from contextlib import suppress

import msgspec

from teamlore.cli.output import note, warn
from teamlore.cli.project import connect, ensure_namespace
from teamlore.local.saving import send_or_spool
from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore.sdk.transport import Call
from teamlore_core.errors import Unavailable
from teamlore_core.models.memories import SavedMemory


class Spooled(msgspec.Struct, kw_only=True):
    """What `save` answers in place of a memory. `detail` says why it is not stored yet."""

    spooled: bool = True
    detail: str


def open_client() -> Client:
    """Connect and send the spool first, so that the command finds those saves stored."""
    client = connect()
    with suppress(Unavailable):  # A server whose disk is full still answers questions.
        _send_spool(client)
    return client


def save_or_spool(
    client: Client, call: Call[SavedMemory], *, even_in_ci: bool
) -> SavedMemory | Spooled:
    """Send a save, or put it in the spool if the server is unreachable."""

    def prepare() -> None:
        _send_spool(client)
        ensure_namespace(client, call.fields["namespace"])

    sent = send_or_spool(
        client, call, prepare=prepare, even_in_ci=even_in_ci, creates_namespace=True
    )
    return Spooled(detail=str(sent)) if isinstance(sent, Unavailable) else sent


def _send_spool(client: Client) -> None:
    """Raise only if the server is away. A state folder that cannot be used stops no command."""
    with suppress(OSError):
        replayed = Spool(client.url).replay(client, heed_breaker=False)
        if replayed.replies:
            note(f"sent {len(replayed.replies)} write(s) that waited in the spool.")
        if replayed.dropped:
            warn(f"Dropped {len(replayed.dropped)} spooled save(s). {replayed.dropped[0]}")
        for refusal in dict.fromkeys(replayed.refusals):
            warn(f"A spooled write was refused: {refusal} `teamlore status` tries it again.")
        if isinstance(replayed.stopped_by, Unavailable):
            raise replayed.stopped_by
        if replayed.stopped_by:
            warn(f"Spooled writes are still waiting: {replayed.stopped_by}")
