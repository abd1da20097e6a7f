"""Runs the rules over a change, and keeps what people have dismissed out of the reply."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from teamlore_core.models.check import Checked, CheckRequest, Dismissal, Finding, FindingKind
from teamlore_core.models.memories import Filters, Memory
from teamlore_core.paths import normal_path
from teamlore_core.redaction import redact_credentials
from teamlore_engine.backend import Backend
from teamlore_engine.check import governed
from teamlore_engine.check.anchored import anchored_on
from teamlore_engine.check.change import Change, read_change
from teamlore_engine.check.definitions import outline_of
from teamlore_engine.check.hits import Hit
from teamlore_engine.check.returns import Returns
from teamlore_engine.check.ruled_out import RuledOut, ruled_out_by
from teamlore_engine.check.stale import Losses
from teamlore_engine.codemap.anchors import Anchor
from teamlore_engine.codemap.map import CodeMap
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import audit, dismissals, memories

_MOST_MEMORIES = 2_000
_MOST_BODIES = 300
_LONGEST_SUCCESSION = 20
_FILES_PER_FINDING = 100
_GRAVEST_FIRST = ("superseded", "dead_end", "stale", "governed")


def check(backend: Backend, caller: Caller, request: CheckRequest) -> Checked:
    namespace = caller.namespace(request.namespace)
    change = read_change(request)
    # Findings are posted where the whole team reads them, so the caller's own space stays shut.
    access = Access({namespace.id: namespace.name}, frozenset())
    with backend.database.view(access) as view:
        hits = _hits(view, namespace.id, backend.code_maps.of(view, namespace.id), change)
        silenced = dismissals.of_memories(view, {hit.record.id for hit in hits})
    groups: dict[tuple[str, FindingKind], list[Hit]] = defaultdict(list)
    for hit in hits:
        groups[hit.record.id, hit.kind].append(hit)
    findings = [
        _finding(left, access)
        for key, group in groups.items()
        if (left := _not_silenced(group, silenced.get(key, [])))
    ]
    findings.sort(key=lambda f: (_GRAVEST_FIRST.index(f.kind), f.file, f.memory.id))
    return Checked(
        findings=findings,
        files=len(change.files),
        dismissed=len(groups) - len(findings),
        warnings=change.warnings,
    )


def dismiss(backend: Backend, caller: Caller, request: Dismissal) -> None:
    file = request.file and normal_path(redact_credentials(request.file))
    with backend.database.view(caller.access) as view:
        space = memories.get(view, request.memory).space
    with backend.database.writing(caller.access, space) as view:
        if request.undo:
            dismissals.remove(view, request.memory, request.kind, file)
        else:
            dismissals.add(view, request.memory, request.kind, file, caller.user.name)
        action = "finding.restore" if request.undo else "finding.dismiss"
        audit.record_in(view, space, caller, action, f"{request.memory} {request.kind}")


def _hits(view: View, space: str, code_map: CodeMap, change: Change) -> list[Hit]:
    outlines = {file.old: outline_of(file) for file in change.code if file.old}
    anchored = anchored_on(view, _current(view, space), code_map, change, outlines)
    decisions = _decisions(view, space)
    hits = [
        *governed.by_anchor(anchored, change, outlines, code_map),
        *governed.by_subject(decisions, change),
        *Losses(change, outlines, code_map).hits(anchored),
    ]
    if change.code:
        hits += Returns(change, code_map, decisions).hits(_ruled_out(view, space, decisions))
    return hits


def _current(view: View, space: str, tags: list[str] | None = None) -> Selection:
    filters = Filters(status="current", lifetime="persistent", tags=tags)
    return Selection(view.access, [space], filters)


def _decisions(view: View, space: str) -> list[Record]:
    """Ask for tagged ones apart, so that a flood of newer notes does not push them out."""
    selections = _current(view, space, ["decision"]), _current(view, space)
    latest = (each for s in selections for each in memories.notable(view, s, _MOST_MEMORIES))
    return list({each.id: each for each in latest if each.is_decision}.values())


def _ruled_out(view: View, space: str, decisions: list[Record]) -> Iterator[RuledOut]:
    candidates = (*memories.disfavoured(view, space, _MOST_MEMORIES), *decisions)
    records = list({each.id: each for each in candidates if each.lifetime == "persistent"}.values())
    documents = [each for each in records if each.kind == "documents" and not each.successor_id]
    bodies = memories.bodies(view, documents[:_MOST_BODIES])
    successors = _last_successors(view, records)
    for record in records:
        yield from ruled_out_by(record, successors.get(record.id), bodies.get(record.id, ""))


def _last_successors(view: View, records: Iterable[Record]) -> dict[str, Record]:
    last: dict[str, Record] = {}
    following = {each.id: each.successor_id for each in records if each.successor_id}
    for _ in range(_LONGEST_SUCCESSION):
        found = memories.by_id(view, following.values())
        reached = {first: found[then] for first, then in following.items() if then in found}
        last |= reached
        following = {first: r.successor_id for first, r in reached.items() if r.successor_id}
    return last


def _not_silenced(hits: list[Hit], places: list[str]) -> list[Hit]:
    anchors = [Anchor("**" if place == "./" else place, "stated") for place in places]
    return [hit for hit in hits if not any(anchor.covers(hit.file) for anchor in anchors)]


def _finding(hits: list[Hit], access: Access) -> Finding:
    first = hits[0]
    paths = list(dict.fromkeys(hit.file for hit in hits))[:_FILES_PER_FINDING]
    files = [redact_credentials(path) for path in paths]
    return Finding(
        kind=first.kind,
        file=files[0],
        files=files,
        line=first.line,
        memory=first.record.reply(access, Memory),
        successor=first.successor.reply(access, Memory) if first.successor else None,
        evidence=first.evidence,
    )
