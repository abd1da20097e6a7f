"""Keeps a save in the spool while the server is away, and sends the spool once it is back."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from teamlore.cli.output import note, warn
from teamlore.cli.project import ensure_namespace
from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore.sdk.transport import Call
from teamlore_core.errors import TeamloreError, Unavailable
from teamlore_core.models.memories import SavedMemory

_NO_SPOOL = "A CI job's disk seldom outlives it, so the note waits on it only with --spool."


class Spooled(msgspec.Struct, kw_only=True):
    """What `save` answers in place of a memory. `detail` says why it is not stored yet."""

    spooled: bool = True
    detail: str


@contextmanager
def open_client() -> Iterator[Client]:
    """Open a client and send the spool first, so that the command finds those saves stored."""
    with Client() as client:
        with suppress(Unavailable):  # A server whose disk is full still answers questions.
            _send_spool(client)
        yield client


def save_or_spool(
    client: Client, call: Call[SavedMemory], *, may_spool: bool
) -> SavedMemory | Spooled:
    """Send a save, or put it in the spool if the server is unreachable."""
    # A save may be stored although no answer comes, so the spool repeats it under the same key.
    call = replace(call, idempotency_key=secrets.token_hex(16))
    # It is dated now, or it would count as later than all that is saved while it waits.
    dated = {"valid_from": call.fields.get("valid_from") or datetime.now(UTC).isoformat()}
    to_spool = replace(call, fields={**call.fields, **dated})
    try:
        _send_spool(client)
        ensure_namespace(client, call.fields["namespace"])
        to_spool = call  # The key is good only for the body that the server may now have seen.
        return client._send(call)
    except Unavailable as away:
        if not may_spool:
            raise Unavailable(f"The note was not saved. {away} {_NO_SPOOL}") from None
        try:
            Spool(client.url).add(to_spool, creates_namespace=True, sender=client)
        except (OSError, TeamloreError) as error:
            raise Unavailable(f"Nothing was saved. {away} {error}") from None
        return Spooled(detail=str(away))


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
