"""A single save: stored within the request, and linked by a worker afterwards."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

from teamlore_core.errors import Conflict, Gone, Invalid
from teamlore_core.models.jobs import Progress
from teamlore_core.models.memories import NewMemory, SavedMemory
from teamlore_core.times import parse_time
from teamlore_engine.backend import Backend
from teamlore_engine.ingest.idempotency import Idempotency
from teamlore_engine.ingest.intake import new_job, submission_of
from teamlore_engine.pipeline import commit, drafts, plan
from teamlore_engine.pipeline.redaction import masked_in, redacted
from teamlore_engine.pipeline.suggestions import suggest_for_save
from teamlore_engine.pipeline.vectors import embed
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import audit, deletion, jobs, memories
from teamlore_graph.store.memories import Embedded

_ACTIONS = {"created": "memory.save", "updated": "memory.edit"}


class _Stored(NamedTuple):
    record: Record
    outcome: plan.Outcome
    revived: list[Record]


def save(
    backend: Backend, caller: Caller, request: NewMemory, key: str | None = None
) -> SavedMemory:
    if not request.ref and (request.if_absent or request.if_version):
        raise Invalid("`if_absent` and `if_version` need a `ref`.")
    shared = caller.namespace(request.namespace).id
    note = redacted(request.note(), backend.settings)
    replay = Idempotency.of(caller, key, (shared, note))
    submission = submission_of(caller, shared, job_id=replay.job_id)
    submission = dataclasses.replace(submission, side_branch=request.side_branch)
    draft = drafts.draft_note(note, submission)
    draft.record.saved_singly = True
    space = draft.record.space
    caller.access.require_write(space)
    embedded = embed(backend.models.current, [draft])
    job = new_job(backend, submission, "notes", space, interactive=True)
    with backend.database.writing(caller.access, space) as view:
        if earlier := replay.earlier(view):
            stored = _Stored(memories.get(view, earlier.saved_id or ""), "unchanged", [])
        else:
            stored = _store(backend, view, caller, request, draft, embedded)
        if needs_job := not earlier and (stored.record.link_job == job.id or bool(replay.digest)):
            job.request_digest, job.saved_id = replay.digest, stored.record.id
            job.report.progress = Progress(total=1, done=1, **{stored.outcome: 1})
            jobs.create(view, job)
    may_replace = suggest_for_save(backend, caller.access, stored.record)
    if needs_job:
        backend.queue.notify(job.id, job.queue)
    return stored.record.reply(
        caller.access,
        SavedMemory,
        duplicate=stored.outcome != "created",
        may_replace=may_replace,
        masked=masked_in(request, note),
        revived=[each.reference() for each in stored.revived],
    )


def _store(
    backend: Backend,
    view: View,
    caller: Caller,
    request: NewMemory,
    draft: drafts.Draft,
    embedded: Mapping[str, Embedded],
) -> _Stored:
    targets = [(each.type, memories.get(view, each.target)) for each in draft.relations]
    # Saving a forgotten text by hand is deliberate, so tombstones count only if asked to.
    (step,) = plan.plan_steps(view, [draft], heed_tombstones=False)
    _require_preconditions(view, request, step)
    revived = commit.commit_steps(view, backend.models, [step], embedded, caller.user.name)
    record = memories.get(view, step.record.id) if step.previous or targets else step.record
    action = _ACTIONS.get(step.outcome, "memory.repeat")
    audit.record_in(view, record.space, caller, action, record.id)
    for type_, target in targets if step.outcome != "skipped" else ():
        audit.record_relation(view, caller, "relation.add", record, type_, target)
    return _Stored(record, step.outcome, revived)


def require_version(stored: Record | None, version: str | None) -> None:
    if version is not None and (stored is None or stored.version != version):
        raise Conflict("Someone changed the memory meanwhile. Read it again, then retry.")


def _require_preconditions(view: View, request: NewMemory, step: plan.Step) -> None:
    if request.if_absent and step.previous:
        raise Conflict(f"There is a memory with that ref already: {step.previous.id}.")
    require_version(step.previous, request.if_version)
    if request.unless_forgotten_since and step.writes:
        since = parse_time(request.unless_forgotten_since, "unless_forgotten_since")
        if deletion.tombstoned(view, deletion.tombstone_keys(step.draft.record), since):
            raise Gone("Someone has had this text forgotten since, so it was not saved again.")
