"""Checks a change, and lets people dismiss or confirm what it finds.

Only what is exact blocks: a broken rule (`rules`), or a reverted change made again (`reverts`).
All that is inferred is `advice`, of which the best few are given.
"""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.models.check import Checked, CheckRequest, Confirmation, Dismissal, Finding
from teamlore_core.models.memories import Filters, Memory
from teamlore_core.paths import normal_path, path_covers
from teamlore_core.redaction import redact_credentials
from teamlore_core.times import now, to_datetime, today
from teamlore_engine.backend import Backend
from teamlore_engine.check import reverts, rules
from teamlore_engine.check.advice import Advice
from teamlore_engine.check.change import Change, read_change
from teamlore_engine.check.matches import CheckInput, Match
from teamlore_engine.code import staleness
from teamlore_engine.codemap.anchors import anchor_keys, stored_anchors
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.memories.read import get_record
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import aliases, audit, code, dismissals, memories, usage
from teamlore_graph.store.usage import Use

_FILES_PER_FINDING = 100


def check(backend: Backend, caller: Caller, request: CheckRequest) -> Checked:
    """What the team remembers that bears on a change. Nothing of the change is kept."""
    namespace = caller.namespace(request.namespace)
    space, change = namespace.id, read_change(request)
    # Findings are posted where the whole team reads them, so the caller's own space stays shut.
    access = Access({space: namespace.name}, frozenset())
    view = backend.database.view(access)
    current = _lasting(view, space, Filters(status="current"))
    groups = [
        *rules.broken(change, rules_in_force(view, space), is_partial=request.partial),
        *reverts.repeated(change, partial(code.reverts_of, view, current)),
    ]
    exact = list(filter(None, groups))
    advice: list[list[Match]] = []
    if not request.blocking_only:
        told = {group[0].record.id for group in exact}
        found = advice_on(backend, view, space, change, backend.code_maps.of(view, space))
        advice = [group for group in found if group[0].record.id not in told]
    kept = _not_dismissed(view, [*exact, *advice])
    blocking = [group for group in kept if group[0].blocking]
    advisory = [group for group in kept if not group[0].blocking][: limits.ADVISORY_FINDINGS]
    findings = [_finding(group, access) for group in (*blocking, *advisory)]
    if not request.preview:
        _count(backend, findings)
    return Checked(
        findings=findings,
        files=len(change.files),
        dismissed=len(exact) + len(advice) - len(kept),
        warnings=change.warnings,
    )


def rules_in_force(view: View, space: str) -> list[Record]:
    """Return the memories whose rules the check enforces."""
    return code.with_rules(view, _lasting(view, space, Filters(status="current")))


def advice_on(
    backend: Backend, view: View, space: str, change: Change, code_map: CodeMap
) -> Advice:
    guidance = _lasting(view, space, Filters()).of_guidance()
    given = CheckInput(change, code_map, stored_anchors(view, guidance))
    return Advice(view, guidance, backend.models.current, given)


def dismiss(backend: Backend, caller: Caller, request: Dismissal) -> None:
    """Silence one kind of finding from a memory, or with `undo` let it speak again."""
    file = request.file and normal_path(redact_credentials(request.file))
    space = get_record(backend, caller, request.memory).space
    with backend.database.writing(caller.access, space) as view:
        if request.undo:
            dismissals.remove(view, request.memory, request.kind, file)
        else:
            dismissals.add(view, request.memory, request.kind, file, caller.user.name)
            usage.add(view, {Use(request.memory, "dismissed", today()): 1})
        if request.kind == "governed" and not request.undo:
            record = memories.get(view, request.memory)
            kept = [path for path in record.confirmed_files if file and not path_covers(file, path)]
            _set_confirmed(view, record, kept)
        action = "finding.restore" if request.undo else "finding.dismiss"
        audit.record_in(view, space, caller, action, f"{request.memory} {request.kind}")


def confirm_link(backend: Backend, caller: Caller, request: Confirmation) -> Memory:
    """Say that a memory governs a file, folder/ or glob. No import undoes that."""
    file = normal_path(redact_credentials(request.file))
    space = get_record(backend, caller, request.memory).space
    with backend.database.writing(caller.access, space) as view:
        record = memories.get(view, request.memory)
        if not record.is_guidance:
            raise Invalid("Only a decision or a note can govern code, and this memory is neither.")
        if len(record.confirmed_files) >= limits.FILES_PER_MEMORY:
            raise Invalid(f"It has {limits.FILES_PER_MEMORY} files already. Confirm a folder.")
        _set_confirmed(view, record, list(dict.fromkeys([*record.confirmed_files, file])))
        staleness.review(view, backend.code_maps, [record])
        dismissals.remove(view, record.id, "governed", file)
        usage.add(view, {Use(record.id, "confirmed", now()): 1})
        audit.record_in(view, space, caller, "finding.confirm", record.id)
    return record.reply(caller.access, Memory)


def _count(backend: Backend, findings: Sequence[Finding]) -> None:
    told = (memory for each in findings for memory in (each.memory, each.successor) if memory)
    backend.counter.add("volunteered", (memory.id for memory in told))
    for each in findings:
        if each.blocking:
            rule = str(each.rule)[: limits.EVIDENCE_CHARS] if each.rule else None
            backend.counter.add("stopped", [each.memory.id], rule)


def _set_confirmed(view: View, record: Record, files: list[str]) -> None:
    record.confirmed_files = files
    code.update_anchors(view, [record])
    aliases.set_anchors(view, record.space, {record.id: anchor_keys(record)})


def _lasting(view: View, space: str, filters: Filters) -> Selection:
    """Select the team's persistent memories that have taken effect."""
    in_effect = replace(filters, lifetime="persistent", until=to_datetime(now()).isoformat())
    return Selection(view.access, [space], in_effect)


def _not_dismissed(view: View, groups: Sequence[list[Match]]) -> list[list[Match]]:
    dismissed = dismissals.of_memories(view, {group[0].record.id for group in groups})

    def is_dismissed(match: Match) -> bool:
        paths = dismissed.get((match.record.id, match.kind), ())
        return any(path_covers(path, match.file) for path in paths)

    return list(filter(None, ([m for m in group if not is_dismissed(m)] for group in groups)))


def _finding(matches: Sequence[Match], access: Access) -> Finding:
    first = matches[0]
    paths = list(dict.fromkeys(each.file for each in matches))[:_FILES_PER_FINDING]
    files = [redact_credentials(path) for path in paths]
    return Finding(
        kind=first.kind,
        blocking=first.blocking,
        file=files[0],
        files=files,
        line=first.line,
        memory=first.record.reply(access, Memory),
        successor=first.successor.reply(access, Memory) if first.successor else None,
        evidence=first.evidence,
        rule=first.rule,
        score=round(first.score, 2),
    )
