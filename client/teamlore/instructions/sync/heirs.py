"""Hands what people did to a passage's memory on to the memory that takes its place."""

from contextlib import suppress
from typing import Any

from teamlore.sdk.client import Client
from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound
from teamlore_core.models.memories import Memory, MemoryDetail

_EDITABLE = ("content", "title", "tags", "files", "status")


def edited_fields(client: Client, memory: Memory) -> dict[str, Any]:
    """Return the fields that were changed on the server, with their present values."""
    changed = {
        name
        for edit in client.history(memory.id).edits
        for name in edit.changed
        if (name, edit.status) != ("status", "proposed")  # That is what a merge does.
    }
    return {name: getattr(memory, name) for name in _EDITABLE if name in changed}


def pass_edits_on(client: Client, edited: dict[str, Any], heir: Memory) -> None:
    """Raise Conflict if someone changes the heir meanwhile."""
    if changes := {name: value for name, value in edited.items() if getattr(heir, name) != value}:
        if "title" in changes:
            changes["title"] = changes["title"] or ""
        client.edit(heir.id, if_version=heir.version, **changes)


def pass_relations_on(client: Client, old: MemoryDetail, heir: str) -> None:
    for relation in old.relations:
        ends = (heir if end.id == old.id else end.id for end in (relation.source, relation.target))
        source, target = ends
        if source != target and (relation.origin == "stated" or relation.confirmed_by):
            with suppress(Conflict, Forbidden, Invalid, NotFound):
                client.link(source, relation.type, target, partial=relation.partial)
