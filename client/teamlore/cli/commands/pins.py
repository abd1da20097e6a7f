"""`pin` and `unpin`: choosing what every digest holds."""

from teamlore.cli.options import MemoryId
from teamlore.cli.output import emit, warn
from teamlore.cli.spool import open_client
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.limits import DIGEST_TOKENS
from teamlore_core.models.memories import Memory


def pin_command(memory_id: MemoryId) -> None:
    """Put a memory first in every digest.

    If it is superseded, its successor takes its place. `teamlore list --pinned` shows the pins.
    """
    client = open_client()
    pinned = client.edit(memory_id, pinned=True)
    left_out = _left_out(client, pinned.namespace)
    instead = " It is superseded, so digests give only its successor."
    emit(pinned, f"Pinned {pinned.id}.{instead if pinned.status == 'superseded' else ''}")
    if left_out:
        ids = ", ".join(each.id for each in left_out)
        warn(
            f"The {DIGEST_TOKENS} tokens of a hook's digest leave out {ids}. Unpin or shorten some."
        )


def unpin_command(memory_id: MemoryId) -> None:
    """Remove a memory's pin, and any that it took over from a memory that it superseded."""
    client = open_client()
    chain = client.history(memory_id).chain
    upto = [each.id for each in chain].index(memory_id)
    holders = [each for each in chain[:upto] if each.status == "superseded"] + [chain[upto]]
    unpinned = [client.edit(each.id, pinned=False).id for each in holders if each.pinned]
    said = f"Unpinned {', '.join(unpinned)}." if unpinned else "It was not pinned."
    emit({"unpinned": unpinned}, said)


def _left_out(client: Client, namespace: str) -> list[Memory]:
    """Return the pinned memories that are not in the digest that hooks ask for."""
    given = client.context(namespace, budget=DIGEST_TOKENS).memory_ids
    pins = fetch_all(client.memories, namespace, pinned=True, lifetime="persistent").items
    return [each for each in pins if each.status != "superseded" and each.id not in given]
