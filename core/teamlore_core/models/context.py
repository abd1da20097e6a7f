"""Working context: the few lines of memory that an agent is given."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from teamlore_core import limits
from teamlore_core.models import Key, Request, Share
from teamlore_core.models.accounts import Role
from teamlore_core.models.memories import Content, Files

Weight = Annotated[float, Meta(ge=0, le=100)]


class Rule(Request, kw_only=True):
    """An instruction file that applies to the files in play. It is quoted, and not stored."""

    path: Key
    text: Content


class ContextRequest(Request, kw_only=True):
    """With no `query`, `files` or `memories`, it asks for a digest of the namespaces.

    A key of `weights` is a namespace, a lifetime, a tag or a memory's id, and 0 leaves it out.
    With `brief`, each of `files` gets its briefing. `search` is what the agent is about to grep
    for, and gives the places where that is known to be.
    A `query` brings at most three memories, all of them guidance.
    `exclude` takes the `delivered` of earlier replies, or the ids of memories to leave out wholly.
    A `preview` counts as no use of any memory.
    """

    budget: Annotated[int, Meta(ge=0, le=limits.CONTEXT_TOKENS)]
    namespace: Key | None = None
    namespaces: Annotated[list[Key], Meta(max_length=limits.PAGE_ITEMS)] | None = None
    query: Annotated[str, Meta(max_length=limits.QUERY_CHARS)] | None = None
    files: Files | None = None
    brief: bool = False
    search: Key | None = None
    memories: Annotated[list[Key], Meta(max_length=limits.RECALL_RESULTS)] | None = None
    task: Key | None = None
    session: Key | None = None
    tool: Key | None = None
    min_score: Share = 0.5
    weights: Annotated[dict[Key, Weight], Meta(max_length=limits.PAGE_ITEMS)] | None = None
    rules: Annotated[list[Rule], Meta(max_length=limits.RULES_PER_CONTEXT)] | None = None
    exclude: Annotated[list[Key], Meta(max_length=limits.EXCLUDED_KEYS)] | None = None
    preview: bool = False


class Context(Struct, kw_only=True):
    """`text` is empty if nothing is relevant. `role` is the caller's in the first namespace."""

    text: str
    tokens: int
    memory_ids: list[str]
    delivered: list[str]
    role: Role | None
    token_expires_at: datetime
