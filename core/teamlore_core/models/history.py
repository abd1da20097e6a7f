"""A memory's edits, its predecessors and successors, and what depends on it."""

from datetime import datetime

from msgspec import Struct

from teamlore_core.models.memories import Memory
from teamlore_core.models.relations import MemoryRef, Status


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
