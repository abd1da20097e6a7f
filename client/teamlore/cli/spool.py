"""Keeps a save while the server is away, and sends what was kept once it is back."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from teamlore.cli.options import ensure_namespace
from teamlore.cli.output import warn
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
    """Open a client and send what waits, so that the command finds it stored."""
    with Client() as client:
        with suppress(Unavailable):  # A server whose disk is full still answers questions.
            _catch_up(client)
        yield client


def save_or_spool(
    client: Client, call: Call[SavedMemory], *, may_spool: bool = True
) -> SavedMemory | Spooled:
    """A save may have been stored although no answer came, so it is kept under the same key."""
    call = replace(call, idempotency_key=secrets.token_hex(16))
    # Dated now, or it would count as later than all that was saved while it waited.
    dated = {"valid_from": call.fields.get("valid_from") or datetime.now(UTC).isoformat()}
    kept = replace(call, fields={**call.fields, **dated})
    try:
        _catch_up(client)
        ensure_namespace(client, call.fields["namespace"])
        kept = call  # The key is good only for the body that the server may now have seen.
        return client._send(call)
    except Unavailable as away:
        if not may_spool:
            raise Unavailable(f"The note was not saved. {away} {_NO_SPOOL}") from None
        try:
            Spool(client.url).add(kept, creates_namespace=True, sender=client)
        except (OSError, TeamloreError) as error:
            raise Unavailable(f"Nothing was saved. {away} {error}") from None
        return Spooled(detail=str(away))


def _catch_up(client: Client) -> None:
    """Raise only if the server is away. A state folder that cannot be used stops no command."""
    with suppress(OSError):
        replayed = Spool(client.url).replay(client, heed_breaker=False)
        if replayed.replies:
            warn(f"sent {len(replayed.replies)} write(s) that waited in the spool.", label="Note")
        if replayed.dropped:
            warn(f"Dropped {len(replayed.dropped)} spooled save(s). {replayed.dropped[0]}")
        for refusal in dict.fromkeys(replayed.refusals):
            warn(f"A spooled write was refused: {refusal} `teamlore status` tries it again.")
        if isinstance(replayed.stopped_by, Unavailable):
            raise replayed.stopped_by
        if replayed.stopped_by:
            warn(f"Spooled writes are still waiting: {replayed.stopped_by}")
