"""Imports the benchmark's namespaces into a store, unless it holds them already."""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bench.guidance.cases import Item, Namespace
from bench.stack import load, running
from teamlore.local.state_files import name_for
from teamlore.sdk.client import fetch_all
from tests.harness import Member, Server


def fill(store: Path, spaces: Sequence[Namespace]) -> None:
    """Run a server just for the import, without the slow search for conflicting notes."""
    markers = {
        store / f"filled-{name_for(each.name, each.records, each.commits, each.notes)}": each
        for each in spaces
    }
    if missing := [marker for marker in markers if not marker.exists()]:
        with running(store, TEAMLORE_CONFLICT_MODEL="none") as server:
            for marker in missing:
                _import(server, markers[marker])
                marker.touch()


def member_of(server: Server, namespace: str) -> Member:
    return Member(server.url, server.admin.token, "admin", namespace)


def refs_by_id(member: Member) -> dict[str, str]:
    memories = fetch_all(member.memories, member.namespace).items
    return {memory.id: memory.ref for memory in memories if memory.ref}


def _import(server: Server, space: Namespace) -> None:
    started = time.monotonic()
    if space.name not in {each.name for each in server.admin.namespaces().items}:
        server.admin.create_namespace(space.name)
    member = member_of(server, space.name)
    for source, records in _by_folder(space.records).items():
        load(member, "documents", records, source=source)
    load(member, "commits", space.commits, source=space.name)
    load(member, "notes", space.notes)
    print(f"Imported {space.name} in {time.monotonic() - started:.0f} s.", file=sys.stderr)


def _by_folder(records: Sequence[Item]) -> dict[str, list[Item]]:
    """Each folder is a source of its own, since folders use the same numbers."""
    folders = defaultdict(list)
    for record in records:
        folders[record["ref"].rpartition("/")[0] or "records"].append(record)
    return folders
