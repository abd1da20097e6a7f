"""Typed links between memories."""

from typing import Literal

from msgspec import Struct

from teamlore_core.models import Key, Request

RelationType = Literal["RELATED_TO", "DEPENDS_ON", "INFLUENCES", "SUPERSEDES", "CONTRADICTS"]
Origin = Literal["stated", "rule", "model", "llm"]
Status = Literal["current", "proposed", "rejected", "superseded"]


class MemoryRef(Struct, kw_only=True):
    """Enough of a memory to name it. `title` is the start of its content if it has no title."""

    id: str
    ref: str | None = None
    title: str
    status: Status


class Relation(Struct, kw_only=True):
    id: str
    type: RelationType
    source: MemoryRef
    target: MemoryRef
    confidence: float
    origin: Origin
    evidence: str
    partial: bool = False
    confirmed_by: str | None = None


class StatedRelation(Request, kw_only=True):
    """A relation from the memory being saved. A `partial` SUPERSEDES retires nothing."""

    type: RelationType
    target: Key
    partial: bool = False


class NewRelation(StatedRelation, kw_only=True):
    """`instead_of` is an earlier target, to which the relation is removed in the same step."""

    source: Key
    instead_of: Key | None = None
