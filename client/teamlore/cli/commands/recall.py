"""`recall`, `search`, `list`, `show`, `history` and `impact`: reading memories."""

from collections import defaultdict
from functools import partial
from typing import Annotated, TypedDict, Unpack

from rich.text import Text
from typer import Argument, Option

from teamlore.cli.options import Limit, MemoryId, Namespace, text_or_stdin
from teamlore.cli.output import emit, is_terminal, say, say_indented, table, text, warn
from teamlore.cli.project import current_namespace, repository_paths
from teamlore.cli.spool import open_client
from teamlore.sdk.client import fetch_all
from teamlore.sdk.links import memory_link
from teamlore_core.models import Page
from teamlore_core.models.graph import Dependant, History
from teamlore_core.models.memories import Lifetime, Memory, MemoryDetail, Scope
from teamlore_core.models.recall import EVERY_NAMESPACE, Mode, Recalled, Result
from teamlore_core.models.relations import Relation, Status
from teamlore_core.names import GLOBAL
from teamlore_core.text import clip

# How a relation reads from its source, and from its target.
_VERBS = {
    "RELATED_TO": ("related to", "related to"),
    "DEPENDS_ON": ("depends on", "needed by"),
    "INFLUENCES": ("influences", "influenced by"),
    "SUPERSEDES": ("supersedes", "superseded by"),
    "CONTRADICTS": ("contradicts", "contradicts"),
}
_WEAK_SCORE = 0.3

_Query = Annotated[str | None, Argument(help="The question. If left out, it is read from stdin.")]
_Why = Annotated[bool, Option("--why", help="Explain each result's rank.")]


class _Filters(TypedDict):
    tags: Annotated[list[str] | None, Option("--tag", help="Only memories with this tag.")]
    files: Annotated[
        list[str] | None,
        Option("--file", help="Only those about this file, folder/, glob or file#symbol."),
    ]
    scope: Annotated[Scope | None, "Only those with this scope."]
    lifetime: Annotated[Lifetime | None, "Only those with this lifetime."]
    status: Annotated[Status | None, "Only those with this status."]
    author: Annotated[str | None, "Only those that this person wrote or said."]
    since: Annotated[str | None, "Only from this ISO 8601 date on.", "DATE"]
    until: Annotated[str | None, "Only up to this ISO 8601 date.", "DATE"]
    task: Annotated[str | None, "Leave out the memories of other tasks."]
    session: Annotated[str | None, "Include the memories of this session of yours."]


class _RecallOptions(_Filters):
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Show this many instead of 10.")]
    mode: Annotated[Mode | None, "Match by meaning, by words or both (default)."]
    budget: Annotated[int | None, Option(min=0, metavar="N", help="Use at most this many tokens.")]
    min_score: Annotated[
        float | None, Option(min=0, max=1, metavar="N", help="Drop results below this, 0 to 1.")
    ]
    rerank: Annotated[bool | None, "Rank more accurately, but slower."]
    as_of: Annotated[str | None, "Answer with what held at that date.", "DATE"]


def recall_command(
    query: _Query = None,
    why: _Why = False,
    namespace: Namespace = None,
    **options: Unpack[_RecallOptions],
) -> None:
    """Ask this project's memory a question.

    In a terminal, each result comes with a link to it in the browser.
    """
    namespace = current_namespace(namespace, otherwise=GLOBAL)
    _ask(namespace, query, options, with_namespace=False, why=why)


def search_command(
    query: _Query = None,
    why: _Why = False,
    namespace: Annotated[
        str | None, Option("--namespace", "-n", help="Search only this namespace.")
    ] = None,
    **options: Unpack[_RecallOptions],
) -> None:
    """Ask a question of every namespace that you can read.

    TEAMLORE_NAMESPACE does not narrow the search; --namespace does.
    """
    _ask(namespace or EVERY_NAMESPACE, query, options, with_namespace=True, why=why)


def list_command(
    limit: Limit = 50,
    stale: Annotated[bool, "Only those that a change of the code may have outdated."] = False,
    pinned: Annotated[bool, "Only those that are pinned."] = False,
    namespace: Namespace = None,
    **filters: Unpack[_Filters],
) -> None:
    """List memories, newest first."""
    namespace = current_namespace(namespace, otherwise=GLOBAL)
    filters["files"] = repository_paths(filters["files"]) or None
    flags = {"stale": stale or None, "pinned": pinned or None}
    page = fetch_all(open_client().memories, namespace, most=limit, **flags, **filters)
    emit(page, _show_page)


def show_command(memory_id: MemoryId) -> None:
    """Show one memory, with its relations and their evidence."""
    client = open_client()
    emit(client.memory(memory_id), partial(_show_memory, server=client.url))


def history_command(memory_id: MemoryId) -> None:
    """Show a memory's edits, predecessors and successors."""
    emit(open_client().history(memory_id), _show_history)


def impact_command(memory_id: MemoryId) -> None:
    """Show everything that depends on a memory, directly or not."""
    emit(fetch_all(open_client().impact, memory_id), _show_impact)


def _ask(
    namespace: str, query: str | None, options: _RecallOptions, *, with_namespace: bool, why: bool
) -> None:
    options["files"] = repository_paths(options["files"]) or None
    client = open_client()
    recalled = client.recall(namespace, text_or_stdin(query, "query"), **options)
    emit(recalled, lambda _: _show_results(recalled, client.url, with_namespace, why))


def _show_page(page: Page[Memory]) -> None:
    rows = ((each.id, each.day(), each.status, each.author, _label(each)) for each in page.items)
    table(("ID", "DATE", "STATUS", "AUTHOR", "MEMORY"), rows, "No memories.")
    if page.next:
        say("There are more; raise --limit to see them.")


def _show_results(recalled: Recalled, server: str, with_namespace: bool, why: bool) -> None:
    for warning in recalled.warnings:
        warn(warning)
    if not recalled.results:
        say("Nothing found.")
    elif recalled.results[0].score < _WEAK_SCORE:
        say(text("Nothing matches well. The nearest memories:\n", "yellow"))
    for rank, result in enumerate(recalled.results, start=1):
        say(text(f"[{rank}] ", "dim") + _headline(result))
        if result.title or result.passage:
            say_indented(clip(result.passage or result.content, 400))
        if result.when:
            say_indented(f"applies: {result.when}")
        say_indented(f"score {result.score:.2f} · {_facts(result, with_namespace)}", "dim")
        # Relations of mere similarity are shown only if there are no others.
        typed = [r for r in result.relations if (r.origin, r.type) != ("model", "RELATED_TO")]
        for relation in typed or result.relations[:2]:
            say_indented(_relation_line(relation, result.id))
        _show_cautions(result)
        if why:
            say_indented("why: " + "; ".join(result.why), "dim")
        if is_terminal():
            say(f"    {memory_link(server, result.id)}")
        say("")


def _show_memory(memory: MemoryDetail, *, server: str) -> None:
    say(_headline(memory), text(_facts(memory, with_namespace=True), "dim"))
    say(memory_link(server, memory.id))
    if memory.title:
        say("", text(memory.text or memory.content))
    details: dict[str, list[str]] = {
        "A candidate, which nobody is told": [memory.candidate] if memory.candidate else [],
        "Evidence": [f"{each.kind} {each.ref}" for each in memory.evidence],
        "Applies": [memory.when] if memory.when else [],
        "Authors": memory.authors if len(memory.authors) > 1 else [],
        "Tags": memory.tags,
        "Files": memory.files,
        "Confirmed for": memory.confirmed_files,
        "Rules": list(map(str, memory.rules)),
        "Rejected options": memory.rejected_options,
        "Set by a person, whatever imports say": memory.overridden,
    }
    say("", *(f"{name}: {', '.join(values)}" for name, values in details.items() if values))
    _show_cautions(memory)
    for relation in memory.relations:
        say(_relation_line(relation, memory.id))
        source = f"{relation.origin}, {relation.confidence:.2f}, {relation.id}"
        say_indented(f"{relation.evidence} ({source})", "dim")


def _show_history(history: History) -> None:
    for memory in history.chain:
        say(_headline(memory))
        say_indented(_facts(memory, with_namespace=False), "dim")
    for edit in history.edits:
        say("", f"{edit.at:%Y-%m-%d %H:%M} {edit.by} changed {', '.join(edit.changed)}")
        say_indented(f"before: {clip(edit.content, 300)}", "dim")


def _show_impact(page: Page[Dependant]) -> None:
    below: dict[str, list[Dependant]] = defaultdict(list)
    for each in page.items:
        below[each.via if each.depth > 1 else ""].append(each)
    waiting = below[""][::-1]
    if not waiting:
        say("Nothing depends on it.")
    while waiting:
        each = waiting.pop()
        status = "" if each.memory.status == "current" else f" [{each.memory.status}]"
        say(f"{'  ' * (each.depth - 1)}{each.memory.title}{status} ({each.memory.id})")
        waiting += below[each.memory.id][::-1]


def _label(memory: Memory) -> str:
    return clip(memory.title or memory.content, 100)


def _show_cautions(memory: Result | MemoryDetail) -> None:
    if memory.stale:
        say_indented(f"possibly stale: {memory.stale}", "yellow")
    for each in memory.rests_on_superseded:
        say_indented(f"rests on a superseded decision: {each.title}", "yellow")


def _headline(memory: Memory) -> Text:
    has_passage = getattr(memory, "passage", None)
    headline = text(memory.title or (_label(memory) if has_passage else memory.content), "bold")
    marks: list[str] = [] if memory.status == "current" else [memory.status]
    marks += [f"its status reads “{memory.status_as_written}”"] if memory.status_as_written else []
    marks += ["disputed"] if memory.disputed_by else []
    return headline + text(f" [{': '.join(marks)}]", "yellow") if marks else headline


def _facts(memory: Memory, with_namespace: bool) -> str:
    facts = [
        memory.ref,
        memory.namespace if with_namespace or memory.namespace == GLOBAL else None,
        f"captured by {memory.author}'s agent" if memory.captured else memory.author,
        f"{memory.day()} to {memory.valid_to:%Y-%m-%d}" if memory.valid_to else memory.day(),
        None if memory.scope == "shared" else memory.scope,
        None if memory.lifetime == "persistent" else memory.lifetime,
        "pinned" if memory.pinned else None,
        memory.id,
    ]
    return " · ".join(filter(None, facts))


def _relation_line(relation: Relation, seen_from: str) -> Text:
    incoming = relation.target.id == seen_from
    other = relation.source if incoming else relation.target
    verb = ("partly " if relation.partial else "") + _VERBS[relation.type][incoming]
    return text(f"{verb} ", "cyan") + text(other.title) + text(f" ({other.ref or other.id})", "dim")
