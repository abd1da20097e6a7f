"""A part of the graph, as the browser draws it."""

from datetime import datetime

from msgspec import Struct

from teamlore_core.models.memories import Kind, Lifetime, Scope
from teamlore_core.models.relations import MemoryRef, Relation, Status


class Node(MemoryRef, kw_only=True):
    """`unseen` counts its neighbours that the graph leaves out.

    `unseen_from` gives the `valid_from` of each of those, by its id.
    `stated_status` is the status that it has when nothing supersedes it.
    `partly_superseded_from` is the date of the first memory to replace a part of it.
    """

    namespace: str
    kind: Kind
    scope: Scope
    lifetime: Lifetime
    stated_status: Status
    valid_from: datetime
    valid_to: datetime | None
    partly_superseded_from: datetime | None
    unseen: int
    unseen_from: dict[str, datetime]


class Graph(Struct, kw_only=True):
    """`truncated` says that a limit cut it short."""

    nodes: list[Node]
    edges: list[Relation]
    truncated: bool
