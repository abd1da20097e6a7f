"""Sends a save, or keeps it in the spool while the server is away."""

import os
import secrets
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore.sdk.transport import Call
from teamlore_core.errors import TeamloreError, Unavailable
from teamlore_core.models.memories import SavedMemory

_NO_SPOOL = (
    "A CI job's disk seldom outlives it, so the note waits on it only with `teamlore save --spool`."
)


def send_or_spool(
    client: Client,
    call: Call[SavedMemory],
    *,
    prepare: Callable[[], None],
    even_in_ci: bool = False,
    creates_namespace: bool,
) -> SavedMemory | Unavailable:
    """Run `prepare` and send the save. If either finds the server away, spool it and return why."""
    # A save may be stored although no answer comes, so the spool repeats it under the same key.
    call = replace(call, idempotency_key=secrets.token_hex(16))
    # It is dated now, or it would count as later than all that is saved while it waits.
    dated = {"valid_from": call.fields.get("valid_from") or datetime.now(UTC).isoformat()}
    to_spool = replace(call, fields={**call.fields, **dated})
    try:
        prepare()
        to_spool = call  # The key is good only for the body that the server may now have seen.
        return client._send(call)
    except Unavailable as away:
        if os.environ.get("CI", "").lower() not in ("", "0", "false") and not even_in_ci:
            raise Unavailable(f"The note was not saved. {away} {_NO_SPOOL}") from None
        try:
            Spool(client.url).add(to_spool, creates_namespace=creates_namespace, sender=client)
        except (OSError, TeamloreError) as error:
            raise Unavailable(f"Nothing was saved. {away} {error}") from None
        return away
