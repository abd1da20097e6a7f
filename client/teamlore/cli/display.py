"""How memories, relations and jobs look in a terminal."""

from collections import defaultdict
from collections.abc import Iterable

from rich.text import Text

from teamlore.cli.output import indented, is_for_a_person, say, text, warn
from teamlore.sdk.links import memory_link
from teamlore_core.models import Page
from teamlore_core.models.history import Dependant, History
from teamlore_core.models.jobs import Job
from teamlore_core.models.memories import Memory, MemoryDetail
from teamlore_core.models.recall import Recalled
from teamlore_core.models.relations import MemoryRef, Relation
from teamlore_core.sentences import clip

_VERBS = {
    "RELATED_TO": ("related to", "related to"),
    "DEPENDS_ON": ("depends on", "needed by"),
    "INFLUENCES": ("influences", "influenced by"),
    "SUPERSEDES": ("supersedes", "superseded by"),
    "CONTRADICTS": ("contradicts", "contradicts"),
}
_WEAK_SCORE = 0.3


def show_results(recalled: Recalled, *, server: str, with_namespace: bool, with_why: bool) -> None:
    for warning in recalled.warnings:
        warn(warning)
    if not recalled.results:
        say("Nothing found.")
    elif recalled.results[0].score < _WEAK_SCORE:
        say(text("Nothing matches well. The nearest memories:\n", "yellow"))
    for rank, result in enumerate(recalled.results, start=1):
        say(text(f"[{rank}] ", "dim") + _headline(result))
        if result.title or result.passage:
            say(indented(text(clip(result.passage or result.content, 400))))
        facts = [f"score {result.score:.2f}", *_facts(result, with_namespace)]
        say(indented(text(" · ".join(facts), "dim")))
        typed = [
            each for each in result.relations if each.origin != "model" or each.type != "RELATED_TO"
        ]
        for relation in typed or result.relations[:2]:
            say(indented(_relation_line(relation, result.id)))
        _show_staleness(result)
        _show_foundations(result.rests_on_superseded)
        if with_why:
            say(indented(text("why: " + "; ".join(result.why), "dim")))
        if is_for_a_person():
            say(f"    {memory_link(server, result.id)}")
        say("")


def show_memory(memory: MemoryDetail, *, server: str) -> None:
    say(_headline(memory), text(" · ".join(_facts(memory, with_namespace=True)), "dim"))
    say(memory_link(server, memory.id))
    if memory.title:
        say("", text(memory.text or memory.content))
    details = {
        "Authors": memory.authors if len(memory.authors) > 1 else [],
        "Tags": memory.tags,
        "Files": memory.files,
        "Rejected options": memory.rejected_options,
        "Set by a person, whatever imports say": memory.overridden,
    }
    say("", *(f"{name}: {', '.join(values)}" for name, values in details.items() if values))
    _show_staleness(memory)
    _show_foundations(memory.rests_on_superseded)
    for relation in memory.relations:
        say(_relation_line(relation, memory.id))
        quoted = (
            f"{relation.evidence} ({relation.origin}, {relation.confidence:.2f}, {relation.id})"
        )
        say(indented(text(quoted, "dim")))


def show_history(history: History) -> None:
    for memory in history.chain:
        say(_headline(memory), indented(text(" · ".join(_facts(memory, False)), "dim")))
    for edit in history.edits:
        say("", f"{edit.at:%Y-%m-%d %H:%M} {edit.by} changed {', '.join(edit.changed)}")
        say(indented(text(f"before: {clip(edit.content, 300)}", "dim")))


def show_impact(page: Page[Dependant]) -> None:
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


def show_job(job: Job) -> None:
    say(f"Job {job.id} is {job.state}: {summary([job])}")
    show_problems(job)


def show_problems(job: Job) -> None:
    for warning in job.warnings:
        warn(warning)
    for error in job.errors:
        warn(error.error, label=clip(error.ref or f"Item {error.index}", 200))
    if job.error:
        warn(job.error, label="Error")


def summary(jobs: Iterable[Job]) -> str:
    progresses = [job.progress for job in jobs]
    outcomes = ("created", "updated", "renamed", "unchanged", "removed", "skipped", "failed")
    counts = {name: sum(getattr(each, name) for each in progresses) for name in outcomes}
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "nothing done"


def label(memory: Memory, chars: int = 100) -> str:
    return clip(memory.title or memory.content, chars)


def _show_staleness(memory: Memory) -> None:
    if memory.stale:
        say(indented(text(f"possibly stale: {memory.stale}", "yellow")))


def _show_foundations(superseded: list[MemoryRef]) -> None:
    for each in superseded:
        say(indented(text(f"rests on a superseded decision: {each.title}", "yellow")))


def _headline(memory: Memory) -> Text:
    is_long = getattr(memory, "passage", None)
    headline = text(memory.title or (label(memory) if is_long else memory.content), "bold")
    marks: list[str] = [] if memory.status == "current" else [memory.status]
    marks += [f"its status reads “{memory.status_as_written}”"] if memory.status_as_written else []
    marks += ["disputed"] if memory.disputed_by else []
    return headline + text(f" [{': '.join(marks)}]", "yellow") if marks else headline


def _facts(memory: Memory, with_namespace: bool) -> list[str]:
    held = memory.day()
    held += f" to {memory.valid_to:%Y-%m-%d}" if memory.valid_to else ""
    facts = [
        memory.ref,
        memory.namespace if with_namespace or memory.namespace == "global" else None,
        f"captured by {memory.author}'s agent" if memory.captured else memory.author,
        held,
        None if memory.scope == "shared" else memory.scope,
        None if memory.lifetime == "persistent" else memory.lifetime,
        memory.id,
    ]
    return [fact for fact in facts if fact]


def _relation_line(relation: Relation, seen_from: str) -> Text:
    incoming = relation.target.id == seen_from
    other = relation.source if incoming else relation.target
    verb = ("partly " if relation.partial else "") + _VERBS[relation.type][incoming]
    return text(f"{verb} ", "cyan") + text(other.title) + text(f" ({other.ref or other.id})", "dim")
