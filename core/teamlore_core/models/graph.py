"""Views of the graph: the inbox, and one memory's history and dependants."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from teamlore_core.models.memories import Memory
from teamlore_core.models.relations import MemoryRef, Relation, Status


class Concern(Struct, kw_only=True):
    """Something that a person should settle.

    `contradiction`: `memory` and `other` are both current, and `relation` says that they clash.
    `stale`: the code has moved on from `memory`.
    `foundation`: `memory` depends, by `relation`, on `other`, which `successor` has replaced.
    `wrong`: members have often marked `memory` wrong since it was last confirmed or edited.
    """

    id: str
    kind: Literal["contradiction", "stale", "foundation", "wrong"]
    memory: Memory
    other: Memory | None = None
    relation: Relation | None = None
    successor: MemoryRef | None = None


class Rendition(Struct, kw_only=True):
    """A memory's whole text as CommonMark, whatever markup it was written in.

    `linked` has the id of the memory that a link's target means. `urls` has the page on the
    repository's forge for the memory's own `ref`, and for those of its evidence.
    """

    markdown: str
    linked: dict[str, str] = {}
    urls: dict[str, str] = {}


class Edit(Struct, kw_only=True):
    """One change. `content`, `title`, `ref` and `status` are as they were before it."""

    at: datetime
    by: str
    changed: list[str]
    content: str
    title: str | None
    ref: str | None
    status: Status


class History(Struct, kw_only=True):
    """`chain` is the memory with its predecessors and successors. Both lists are oldest first."""

    chain: list[Memory]
    edits: list[Edit]


class Dependant(Struct, kw_only=True):
    """A memory that depends on `via`, which is `depth` - 1 steps from the one asked about."""

    memory: MemoryRef
    depth: int
    via: str
    evidence: str
