"""What the tools need from the transport that serves them."""

from dataclasses import dataclass
from typing import Protocol

from teamlore_core.errors import Invalid
from teamlore_core.models import Page
from teamlore_core.models.accounts import Health
from teamlore_core.models.code import Briefing, BriefingRequest, FindRequest, FoundFiles
from teamlore_core.models.context import Context, ContextRequest, Rule
from teamlore_core.models.memories import Filters, Forgotten, Memory, NewMemory, SavedMemory
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_core.models.relations import NewRelation, Relation
from teamlore_core.models.usage import Marking, Usage


@dataclass(frozen=True, kw_only=True)
class Defaults:
    """Values for what a call leaves out, as far as the transport can tell where the agent works."""

    namespace: str | None = None
    tool: str | None = None
    task: str | None = None
    session: str | None = None
    worktree: str | None = None

    def namespace_or(self, given: str | None) -> str:
        if namespace := given or self.namespace:
            return namespace
        raise Invalid("Give `namespace`, such as github.com/acme/shop; `health` lists yours.")


class Operations(Protocol):
    """Over HTTP these call the engine, and over stdio they call the API."""

    defaults: Defaults

    def save(self, request: NewMemory) -> SavedMemory | None:
        """Return None if the note waits in a spool."""

    def recall(self, request: RecallRequest) -> Recalled: ...
    def context(self, request: ContextRequest) -> Context: ...
    def why(self, request: BriefingRequest) -> Briefing: ...
    def find(self, request: FindRequest) -> FoundFiles: ...
    def rules(self, files: list[str]) -> list[Rule]: ...
    def forget(self, memory_id: str) -> Forgotten: ...
    def link(self, request: NewRelation) -> Relation: ...
    def mark(self, memory_id: str, request: Marking) -> Usage: ...
    def candidates(self, namespace: str, limit: int) -> Page[Memory]: ...
    def health(self) -> Health: ...
    def namespaces(self) -> list[str]: ...
    def memories(
        self, namespace: str, filters: Filters, cursor: str | None, limit: int
    ) -> Page[Memory]: ...
