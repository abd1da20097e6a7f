"""A single save: stored within the request, and linked by a worker afterwards."""

from teamlore_core.models.jobs import Progress
from teamlore_core.models.memories import NewMemory, SavedMemory
from teamlore_graph.access import Caller
from teamlore_graph.store import audit, jobs, memories
from teamlore_workers.backend import Backend
from teamlore_workers.jobs.intake import new_job, submission_of
from teamlore_workers.jobs.replays import Replay
from teamlore_workers.pipeline import drafts, storing
from teamlore_workers.pipeline.embedding import embed
from teamlore_workers.pipeline.redacting import redacted

_ACTIONS = {"created": "memory.save", "updated": "memory.edit"}


def save(
    backend: Backend, caller: Caller, request: NewMemory, key: str | None = None
) -> SavedMemory:
    shared, note = (
        caller.namespace(request.namespace).id,
        redacted(request.note(), backend.settings),
    )
    replay = Replay.of(caller, key, (shared, note))
    submission = submission_of(caller, shared, job_id=replay.job_id)
    draft = drafts.draft(note, submission)
    draft.record.saved_singly = True
    space = draft.record.space
    caller.access.require_write(space)
    embedded = embed(backend.models.current, [draft])
    job = new_job(backend, submission, "notes", space, interactive=True)

    with backend.database.writing(caller.access, space) as view:
        if earlier := replay.earlier(view):
            record = memories.get(view, earlier.saved_id or "")
            return record.reply(caller.access, SavedMemory, duplicate=True)
        targets = [(each.type, memories.get(view, each.target)) for each in draft.relations]
        # Saving a forgotten text by hand is deliberate, so tombstones do not stand in the way.
        (step,) = storing.plan(view, [draft], heed_tombstones=False)
        storing.commit(view, backend.models, [step], embedded, caller.user.name)
        record = memories.get(view, step.record.id) if step.previous else step.record
        audit.record_in(view, space, caller, _ACTIONS.get(step.outcome, "memory.repeat"), record.id)
        for type_, target in targets if step.outcome != "skipped" else ():
            audit.record_relation(view, caller, "relation.add", record, type_, target)
        if needs_job := record.link_job == job.id or bool(replay.digest):
            job.request_digest, job.saved_id = replay.digest, record.id
            job.report.progress = Progress(total=1, done=1, **{step.outcome: 1})
            jobs.create(view, job)
    if needs_job:
        backend.queue.notify(job.id, job.queue)
    return record.reply(caller.access, SavedMemory, duplicate=step.outcome != "created")
