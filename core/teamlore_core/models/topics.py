"""Topics: the technologies, services and other things that notes and documents name."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from teamlore_core.models.memories import Memory
from teamlore_core.models.relations import MemoryRef

TopicKind = Literal["technology", "service", "name"]
# `doubtful` is current, but disputed, possibly stale or superseded in part.
Standing = Literal["current", "doubtful", "proposed", "superseded", "rejected"]


class TopicSummary(Struct, kw_only=True):
    """`category` is what a technology is for. `current` counts some of its `memories`."""

    name: str
    kind: TopicKind
    category: str | None
    memories: int
    current: int
    latest: datetime


class Mention(Struct, kw_only=True):
    """What a memory says of a topic. `sentence` is null if it names the topic only in passing."""

    memory: Memory
    sentence: str | None
    standing: Standing
    successor: MemoryRef | None
    amended_by: list[MemoryRef]


class TopicFact(Struct, kw_only=True):
    """Such as Checkout USES Redis. It stands or falls with its `source`."""

    subject: str
    predicate: str
    target: str
    source: Mention


class RestingMemory(Struct, kw_only=True):
    """A current memory that depends `on` one that is about the topic."""

    memory: MemoryRef
    on: MemoryRef


class Topic(TopicSummary, kw_only=True):
    """`facts` that hold come first, and `mentions` are the latest few hundred, latest first.

    Three things depend on a topic: the subjects of the facts in `needed_by`, nearest first, the
    memories in `resting`, and the code map's files that import it, which are `importers`.
    """

    facts: list[TopicFact]
    mentions: list[Mention]
    needed_by: list[TopicFact]
    resting: list[RestingMemory]
    importers: list[str]
