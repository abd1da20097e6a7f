"""Saves one note. It is stored within the request, and a worker links it afterwards."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

from teamlore_core.errors import Conflict, Gone, Invalid
from teamlore_core.models.jobs import Progress
from teamlore_core.models.memories import NewMemory, SavedMemory
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact_credentials
from teamlore_core.times import parse_time
from teamlore_engine.backend import Backend
from teamlore_engine.ingest.jobs import Idempotency, new_job
from teamlore_engine.pipeline.commit import commit_steps, require_version
from teamlore_engine.pipeline.drafts import Draft, Submission, draft_note
from teamlore_engine.pipeline.duplicates import plain_form
from teamlore_engine.pipeline.plan import Outcome, Step, plan_steps
from teamlore_engine.pipeline.redaction import masked_in, redacted
from teamlore_engine.pipeline.suggestions import suggest_for_save
from teamlore_engine.pipeline.vectors import embed
from teamlore_engine.queue import INTERACTIVE
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import audit, deletion, jobs, memories
from teamlore_graph.store.memories import Embedded

_AUDIT_ACTIONS = {"created": "memory.save", "updated": "memory.edit"}


class _Stored(NamedTuple):
    record: Record
    outcome: Outcome
    revived: list[Record]


def save(
    backend: Backend, caller: Caller, request: NewMemory, key: str | None = None
) -> SavedMemory:
    """Store a note so that it can be recalled at once. `key` is the request's idempotency key."""
    if not request.ref and (request.if_absent or request.if_version):
        raise Invalid("`if_absent` and `if_version` need a `ref`.")
    namespace_id = caller.namespace(request.namespace).id
    note = redacted(request.note(), backend.settings)
    idempotency = Idempotency.of(caller, key, (namespace_id, note))
    source = request.source and redact_credentials(without_private(request.source))
    submission = Submission.of(caller, namespace_id, idempotency.job_id, source or None)
    draft = draft_note(note, dataclasses.replace(submission, side_branch=request.side_branch))
    draft.record.saved_singly = True
    space = draft.record.space
    caller.access.require_write(space)
    embedded = embed(backend.models.current, [draft])  # Slow, so before the lock is taken.

    job = None
    with backend.database.writing(caller.access, space) as view:
        if earlier := idempotency.earlier_job(view):
            # Its sender has not seen the first answer, so a new memory is still no duplicate.
            outcome: Outcome = "created" if earlier.report.progress.created else "unchanged"
            stored = _Stored(memories.get(view, earlier.saved_id or ""), outcome, [])
        else:
            stored = _store(backend, view, caller, request, draft, embedded)
            # The job links the memory. A repeat needs one only to remember the idempotency key.
            if stored.record.link_job == submission.job_id or idempotency.digest:
                job = new_job(backend, submission, "notes", space, INTERACTIVE)
                job.request_digest, job.saved_id = idempotency.digest, stored.record.id
                job.report.progress = Progress(total=1, done=1, **{stored.outcome: 1})
                jobs.create(view, job)

    may_replace = suggest_for_save(backend, caller.access, stored.record)
    if job:
        backend.queue.notify(job.id, job.queue)
    return stored.record.reply(
        caller.access,
        SavedMemory,
        duplicate=stored.outcome != "created",
        ignored=_ignored(draft.record, stored.record) if stored.outcome == "unchanged" else [],
        may_replace=may_replace,
        masked=masked_in(request, note),
        revived=[each.reference() for each in stored.revived],
    )


def _store(
    backend: Backend,
    view: View,
    caller: Caller,
    request: NewMemory,
    draft: Draft,
    embedded: Mapping[str, Embedded],
) -> _Stored:
    targets = [(each.type, memories.get(view, each.target)) for each in draft.relations]
    # Saving a forgotten text by hand is deliberate, so tombstones count only if asked to.
    (step,) = plan_steps(view, [draft], heed_tombstones=False)
    _require_preconditions(view, request, step)
    revived = commit_steps(view, backend.models, [step], embedded, caller.user.name)
    record = memories.get(view, step.record.id) if step.previous or targets else step.record
    action = _AUDIT_ACTIONS.get(step.outcome, "memory.repeat")
    audit.record_in(view, record.space, caller, action, record.id)
    for type_, target in targets if step.outcome != "skipped" else ():
        audit.record_relation(view, caller, "relation.add", record, type_, target)
    return _Stored(record, step.outcome, revived)


def _ignored(sent: Record, original: Record) -> list[str]:
    """Return the fields that a duplicate stated, and the original has not taken over."""
    is_lost = {
        "title": sent.title and sent.title != original.title,
        "when": sent.when and plain_form(sent.when) not in plain_form(original.when or ""),
        "status": sent.stated_status != original.stated_status,
    }
    return [name for name, lost in is_lost.items() if lost]


def _require_preconditions(view: View, request: NewMemory, step: Step) -> None:
    if request.if_absent and step.previous:
        raise Conflict(f"There is a memory with that ref already: {step.previous.id}.")
    require_version(step.previous, request.if_version)
    if request.unless_forgotten_since and step.writes:
        since = parse_time(request.unless_forgotten_since, "unless_forgotten_since")
        if deletion.tombstoned(view, deletion.tombstone_keys(step.draft.record), since):
            raise Gone("Someone has had this text forgotten since, so it was not saved again.")
