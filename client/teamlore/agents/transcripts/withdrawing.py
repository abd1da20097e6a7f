"""Retires the choices that were sent before their session overruled them."""

from collections.abc import Iterator
from contextlib import suppress

from teamlore.agents.transcripts.progress import note_digest, open_ledger
from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.errors import Conflict, Forbidden, NotFound
from teamlore_core.models.jobs import FINISHED_STATES
from teamlore_core.models.memories import Memory

_WAIT_SECONDS = 30


def withdraw_overruled(client: Client, namespace: str) -> int:
    """Return how many were retired. One that was edited, or also said elsewhere, stays.

    Call it after a replay of the spool. Whatever stops it, a later call takes it up again.
    """
    with open_ledger(client.url, namespace) as ledger:
        due = set(ledger.progress.overruled)
    if not due or Spool(client.url).backlog().waiting:
        return 0
    user, count = client.health().user.name, 0
    for job in client.jobs(namespace).items:
        if job.state not in FINISHED_STATES and (job.kind, job.submitted_by) == ("notes", user):
            client.wait(job.id, timeout=_WAIT_SECONDS)
    for memory in list(_captured_choices(client, namespace, user)):
        if note_digest(memory.content) in due and not memory.repeats:
            with suppress(Conflict, Forbidden, NotFound):
                client.edit(memory.id, status="superseded", if_version=memory.version)
                count += 1
    with open_ledger(client.url, namespace) as ledger:
        ledger.progress.overruled -= due
        ledger.save()
    return count


def _captured_choices(client: Client, namespace: str, user: str) -> Iterator[Memory]:
    cursor = None
    while True:
        page = client.memories(
            namespace,
            captured="decision",
            status="current",
            author=user,
            cursor=cursor,
            limit=limits.PAGE_ITEMS,
        )
        yield from page.items
        if not (cursor := page.next):
            return
