"""Fetches the memories that belong in instruction files."""

from contextlib import suppress
from typing import Unpack

from teamlore.instructions.sync.table import Layer
from teamlore.sdk.calls.memories import Filters
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.errors import NotFound
from teamlore_core.models.memories import Memory
from teamlore_core.names import GLOBAL, name_key

_KEY_TAGS = ("decision", "bug")
_MEMORY_TOOL_REFS = "/memories/"
# A file holds a few hundred notes, so the newest pages are enough however large a namespace is.
_PAGES = 2


def gather(
    client: Client, namespace: str | None, task: str | None, session: str | None
) -> dict[Layer, list[Memory]]:
    layers: dict[Layer, list[Memory]] = {"global": []}
    with suppress(NotFound):  # A bot reads it only with a grant.
        layers["global"] = _fetch(client, GLOBAL, lifetime="persistent")
    if namespace and name_key(namespace) != GLOBAL:
        layers["project"] = _fetch(client, namespace, lifetime="persistent")
    if namespace and task:
        layers["task"] = _fetch(client, namespace, lifetime="task", task=task)
    if namespace and session:
        layers["session"] = _fetch(client, namespace, lifetime="session", session=session)
    return layers


def _fetch(client: Client, namespace: str, **filters: Unpack[Filters]) -> list[Memory]:
    notes: Filters = {**filters, "kind": "notes"}
    found = _newest(client, namespace, notes)
    if len(found) == _PAGES * limits.PAGE_ITEMS:
        found += _newest(client, namespace, {**notes, "tags": _KEY_TAGS})
    found += _newest(client, namespace, {**filters, "kind": "documents", "tags": ["decision"]})
    return list({memory.id: memory for memory in found if _belongs(memory)}.values())


def _newest(client: Client, namespace: str, filters: Filters) -> list[Memory]:
    current: Filters = {**filters, "status": "current"}
    found: list[Memory] = []
    cursor = None
    for _ in range(_PAGES):
        page = client.memories(namespace, cursor=cursor, limit=limits.PAGE_ITEMS, **current)
        found += page.items
        if not (cursor := page.next):
            break
    return found


def _belongs(memory: Memory) -> bool:
    if memory.kind == "documents" and memory.recognised_as != "decision":
        return False
    is_working_file = (memory.ref or "").startswith(_MEMORY_TOOL_REFS)
    return not (memory.in_review or memory.captured == "trace" or is_working_file)
