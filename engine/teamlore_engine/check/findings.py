"""Checks a change: loads the memories that may bear on it, runs the rules, and words findings.

There is one finding for each memory and kind that matches, unless it has been dismissed.
A new kind of finding is a value of `FindingKind`, and a rule that is listed in `RULES`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import get_args

from teamlore_core.models.check import Checked, CheckRequest, Dismissal, Finding, FindingKind
from teamlore_core.models.memories import Filters, Memory
from teamlore_core.paths import normal_path
from teamlore_core.redaction import redact_credentials
from teamlore_engine.backend import Backend
from teamlore_engine.check import governed, reintroduced, stale
from teamlore_engine.check.change import read_change
from teamlore_engine.check.ruled_out import RuledOut, ruled_out_by
from teamlore_engine.check.rules import Match, RuleInput
from teamlore_engine.codemap.anchors import Anchor, stored_anchors
from teamlore_engine.memories.read import get_record, last_successors
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import audit, dismissals, memories

RULES: tuple[Callable[[RuleInput], Iterable[Match]], ...] = (
    governed.by_anchor,
    governed.by_subject,
    reintroduced.matches,
    stale.matches,
)
_GRAVEST_FIRST = get_args(FindingKind)

_MOST_MEMORIES = 2_000
_MOST_BODIES = 300
_FILES_PER_FINDING = 100


def check(backend: Backend, caller: Caller, request: CheckRequest) -> Checked:
    """What the team remembers that bears on a change. Nothing of the change is kept."""
    namespace = caller.namespace(request.namespace)
    space, change = namespace.id, read_change(request)
    # Findings are posted where the whole team reads them, so the caller's own space stays shut.
    access = Access({space: namespace.name}, frozenset())
    with backend.database.view(access) as view:
        decisions = _decisions(view, space)
        given = RuleInput(
            change=change,
            code_map=backend.code_maps.of(view, space),
            lookup=stored_anchors(view, _current(view, space)),
            decisions=decisions,
            ruled_out=list(_ruled_out(view, space, decisions)) if change.code else [],
        )
        groups: dict[tuple[str, FindingKind], list[Match]] = defaultdict(list)
        for match in (each for rule in RULES for each in rule(given)):
            groups[match.record.id, match.kind].append(match)
        dismissed = dismissals.of_memories(view, {memory_id for memory_id, _ in groups})
    kept = (_not_dismissed(group, dismissed.get(key, [])) for key, group in groups.items())
    findings = [_finding(group, access) for group in kept if group]
    findings.sort(key=lambda each: (_GRAVEST_FIRST.index(each.kind), each.file, each.memory.id))
    return Checked(
        findings=findings,
        files=len(change.files),
        dismissed=len(groups) - len(findings),
        warnings=change.warnings,
    )


def dismiss(backend: Backend, caller: Caller, request: Dismissal) -> None:
    """Silence one kind of finding from a memory, or with `undo` let it speak again."""
    file = request.file and normal_path(redact_credentials(request.file))
    space = get_record(backend, caller, request.memory).space
    with backend.database.writing(caller.access, space) as view:
        if request.undo:
            dismissals.remove(view, request.memory, request.kind, file)
        else:
            dismissals.add(view, request.memory, request.kind, file, caller.user.name)
        action = "finding.restore" if request.undo else "finding.dismiss"
        audit.record_in(view, space, caller, action, f"{request.memory} {request.kind}")


def _current(view: View, space: str, tags: list[str] | None = None) -> Selection:
    filters = Filters(status="current", lifetime="persistent", tags=tags)
    return Selection(view.access, [space], filters)


def _decisions(view: View, space: str) -> list[Record]:
    # Tagged ones are asked for apart, so that a flood of newer notes does not push them out.
    selections = _current(view, space, ["decision"]), _current(view, space)
    latest = (each for s in selections for each in memories.notable(view, s, _MOST_MEMORIES))
    return list({each.id: each for each in latest if each.is_decision}.values())


def _ruled_out(view: View, space: str, decisions: list[Record]) -> Iterator[RuledOut]:
    candidates = (*memories.disfavoured(view, space, _MOST_MEMORIES), *decisions)
    records = list({each.id: each for each in candidates if each.lifetime == "persistent"}.values())
    documents = [each for each in records if each.kind == "documents" and not each.successor_id]
    bodies = memories.bodies(view, documents[:_MOST_BODIES])
    successors = last_successors(view, records)
    for record in records:
        yield from ruled_out_by(record, successors.get(record.id), bodies.get(record.id, ""))


def _not_dismissed(matches: list[Match], paths: list[str]) -> list[Match]:
    anchors = [Anchor("**" if path == "./" else path, "stated") for path in paths]
    return [each for each in matches if not any(anchor.covers(each.file) for anchor in anchors)]


def _finding(matches: list[Match], access: Access) -> Finding:
    first = matches[0]
    paths = list(dict.fromkeys(each.file for each in matches))[:_FILES_PER_FINDING]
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
