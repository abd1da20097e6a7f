"""The MCP tools. Each is a class whose docstring and fields the agent reads, so they are short.

To add one, write its class and list it in `TOOLS`.
"""

from typing import Annotated, Any, ClassVar, Literal, TypeVar

from msgspec import Meta
from msgspec.structs import asdict

from teamlore_core.models import Key, Request, usage
from teamlore_core.models.code import BriefingRequest, FindRequest
from teamlore_core.models.context import ContextRequest
from teamlore_core.models.memories import (
    Filters,
    Lifetime,
    Memory,
    NewMemory,
    Scope,
    masking_notice,
    revival_notices,
    unused_notice,
)
from teamlore_core.models.recall import EVERY_NAMESPACE, RecallRequest
from teamlore_core.models.relations import NewRelation, RelationType, StatedRelation
from teamlore_core.quoting import framed, inert, quoted, without_frames
from teamlore_core.text import clip
from teamlore_core.tools.operations import Operations

_Budget = Annotated[int, Meta(ge=0, le=20_000)]
_Limit = Annotated[int, Meta(ge=1, le=50)]
_SHOWN_CHARS = 700
_LISTED_CHARS = 160
_NAMESPACES_SHOWN = 30
# An agent that asks is shown weaker matches than a hook would inject.
_MIN_SCORE = 0.2
# Arguments that the schemas leave out, as their defaults nearly always serve. They still work.
UNLISTED = frozenset({"lifetime", "limit", "session", "task", "title"})

_Request = TypeVar("_Request", bound=Request)


class Tool(Request, kw_only=True):
    # Agents may call a tool that only reads without asking, so a tool must say that it does.
    effect: ClassVar[Literal["reads", "writes", "deletes"]] = "writes"

    def run(self, operations: Operations) -> str:
        raise NotImplementedError

    def _request(self, kind: type[_Request], operations: Operations, **given: Any) -> _Request:
        """Fill a request by field name: from `given`, else from this call, else from defaults."""
        own = asdict(self)
        defaults = {k: own.get(k) or each for k, each in vars(operations.defaults).items()}
        values = own | defaults | given
        if "namespace" in kind.__struct_fields__:
            values["namespace"] = operations.defaults.namespace_or(values["namespace"])
        return kind(**{name: values[name] for name in kind.__struct_fields__ if name in values})


class Save(Tool, kw_only=True):
    """Save a lasting decision, gotcha or fact, and why. Always give when: 'when adding a job'."""

    content: str
    when: str | None = None
    title: str | None = None
    tags: list[str] | None = None
    files: list[str] | None = None
    scope: Scope = "shared"
    lifetime: Lifetime = "persistent"
    supersedes: Annotated[str, Meta(description="An id")] | None = None
    keep_personal_data: bool = False
    task: str | None = None
    session: str | None = None
    namespace: str | None = None

    def run(self, operations: Operations) -> str:
        replaced = [self.supersedes] if self.supersedes else []
        request = self._request(
            NewMemory,
            operations,
            content=without_frames(self.content),
            tags=self.tags or None,
            worktree=operations.defaults.worktree if self.lifetime == "session" else None,
            relations=[StatedRelation(type="SUPERSEDES", target=each) for each in replaced],
        )
        saved = operations.save(request)
        if saved is None:
            return "The server is away. The note will be sent later; do not save it again."
        to_keep = "forget it and save it again with keep_personal_data"
        lines = [f"{'Already known as' if saved.duplicate else 'Saved'} {saved.id}."]
        lines += masking_notice(saved.masked, to_keep) + unused_notice(saved.ignored)
        if saved.may_replace:
            lines.append(framed([quoted(m.title, f"id {m.id}") for m in saved.may_replace]))
            lines.append(
                "It may replace that. If it does, call link with "
                f"source {saved.id}, type SUPERSEDES and target {saved.may_replace[0].id}."
            )
        return "\n".join(lines)


class Search(Tool, kw_only=True):
    """Search all projects."""

    effect = "reads"
    query: str
    limit: _Limit = 5
    tags: list[str] | None = None

    def run(self, operations: Operations) -> str:
        return self._search(operations, EVERY_NAMESPACE)

    def _search(self, operations: Operations, namespace: str) -> str:
        recalled = operations.recall(
            self._request(RecallRequest, operations, namespace=namespace, min_score=_MIN_SCORE)
        )
        lines = [
            _line(each, clip(each.passage or each.content, _SHOWN_CHARS), namespace)
            for each in recalled.results
        ]
        return "\n".join([framed(lines) if lines else "Nothing found.", *recalled.warnings])


class Recall(Search, kw_only=True):
    """Before exploring: what this team decided or learned."""

    files: list[str] | None = None
    session: str | None = None
    namespace: str | None = None

    def run(self, operations: Operations) -> str:
        return self._search(operations, operations.defaults.namespace_or(self.namespace))


class Context(Tool, kw_only=True):
    """Notes for a query or files, or a digest."""

    effect = "reads"
    query: str | None = None
    files: list[str] | None = None
    budget: _Budget = 800
    task: str | None = None
    session: str | None = None
    namespace: str | None = None

    def run(self, operations: Operations) -> str:
        request = self._request(ContextRequest, operations)
        request.rules = operations.rules(self.files) if self.files else None
        return operations.context(request).text or "Nothing relevant."


class Why(Tool, kw_only=True):
    """Before editing a file: its decisions and gotchas."""

    effect = "reads"
    path: str
    budget: _Budget | None = None
    namespace: str | None = None

    def run(self, operations: Operations) -> str:
        briefing = operations.why(self._request(BriefingRequest, operations))
        more = f"\n{briefing.left_out} more need a larger budget." if briefing.left_out else ""
        return (briefing.text + more).strip() or "Nothing is known of that path."


class Find(Tool, kw_only=True):
    """Find code by meaning, export, folder or import."""

    effect = "reads"
    query: str | None = None
    exports: str | None = None
    under: str | None = None
    depends_on: str | None = None
    limit: _Limit = 5
    namespace: str | None = None

    def run(self, operations: Operations) -> str:
        found = operations.find(self._request(FindRequest, operations))
        lines = [f"- {inert(each.line())}" for each in found.files]
        more = 0 if self.query else found.total - len(lines)
        rest = f"\n{more} more need a larger limit." if more else ""
        return framed(lines) + rest if lines else "No file matches."


class List(Tool, kw_only=True):
    """Newest memories."""

    effect = "reads"
    limit: _Limit = 20
    tags: list[str] | None = None
    cursor: str | None = None
    namespace: str | None = None

    def run(self, operations: Operations) -> str:
        namespace = operations.defaults.namespace_or(self.namespace)
        filters = self._request(Filters, operations)
        page = operations.memories(namespace, filters, self.cursor, self.limit)
        lines = [_line(each, clip(each.content, _LISTED_CHARS), namespace) for each in page.items]
        more = f"\nMore: cursor {page.next}" if page.next else ""
        return framed(lines) + more if lines else "No memories."


class Forget(Tool, kw_only=True):
    """Delete for good. If outdated, supersede it."""

    effect = "deletes"
    id: Key

    def run(self, operations: Operations) -> str:
        revived = operations.forget(self.id).revived
        return inert(" ".join(["Forgotten.", *revival_notices(revived)]))


class Link(Tool, kw_only=True):
    """Relate two memory ids."""

    source: str
    type: RelationType
    target: str

    def run(self, operations: Operations) -> str:
        operations.link(NewRelation(source=self.source, type=self.type, target=self.target))
        return "Linked."


class Mark(Tool, kw_only=True):
    """Rate a note."""

    id: Key
    mark: usage.Mark

    def run(self, operations: Operations) -> str:
        operations.mark(self.id, usage.Marking(mark=self.mark))
        return "Marked."


class Health(Tool, kw_only=True):
    """Status and namespaces."""

    effect = "reads"

    def run(self, operations: Operations) -> str:
        health, here = operations.health(), operations.defaults.namespace
        facts = [
            f"Teamlore is {health.status}. You are {health.user.name}.",
            *health.problems,
            f"This project: {here}." if here else "",
            f"Namespaces: {', '.join(operations.namespaces()[:_NAMESPACES_SHOWN])}.",
        ]
        return inert(" ".join(facts))


TOOLS: dict[str, type[Tool]] = {
    tool.__name__.lower(): tool
    for tool in (Save, Recall, Search, Context, Why, Find, List, Forget, Link, Mark, Health)
}


def _line(memory: Memory, text: str, namespace: str) -> str:
    titled = memory.title and not text.startswith(memory.title)
    shown = f"{memory.title}: {text}" if titled else text
    return quoted(shown, *memory.attribution(namespace), f"id {memory.id}")
