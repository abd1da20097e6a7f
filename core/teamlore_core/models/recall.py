"""Recall requests and their results."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.models import Key, Share, Timestamp
from teamlore_core.models.memories import Filters, Memory
from teamlore_core.models.relations import MemoryRef, Relation

Mode = Literal["hybrid", "vector", "keyword"]
EVERY_NAMESPACE = "*"


class RecallRequest(Filters, kw_only=True):
    """Give `namespace`, or `namespaces`, where `*` stands for every readable one.

    `browsing` is for a person's search: a superseded memory is listed as well as its successor,
    and no result counts as used.
    """

    query: Annotated[str, Meta(min_length=1, max_length=limits.QUERY_CHARS)]
    namespace: Key | None = None
    namespaces: Annotated[list[Key], Meta(max_length=limits.PAGE_ITEMS)] | None = None
    limit: Annotated[int, Meta(ge=1, le=limits.RECALL_RESULTS)] = 10
    mode: Mode = "hybrid"
    budget: Annotated[int, Meta(ge=0)] | None = None
    as_of: Timestamp | None = None
    rerank: bool = False
    min_score: Share = 0.0
    browsing: bool = False


class Result(Memory, kw_only=True):
    """A recalled memory. `passage` is the part that matched, where the memory is long.

    `section` has the headings that the passage stands under, such as `Context`.
    """

    score: float
    why: list[str]
    passage: str | None
    relations: list[Relation]
    rests_on_superseded: list[MemoryRef]
    section: str | None = None


class Recalled(Struct, kw_only=True):
    """`tokens` counts the titles, contents and passages of the results."""

    results: list[Result]
    tokens: int
    warnings: list[str]
