"""Edits a memory, which may move it between the shared space and a private one."""

from typing import Literal

from msgspec.structs import asdict, replace

from teamlore_core.errors import Conflict, Forbidden, Invalid
from teamlore_core.models.memories import EditedMemory, MemoryChanges
from teamlore_core.times import parse_time
from teamlore_engine.backend import Backend
from teamlore_engine.ingest.jobs import new_job
from teamlore_engine.memories.consequences import Surroundings
from teamlore_engine.pipeline import drafts
from teamlore_engine.pipeline.commit import commit_steps, require_version
from teamlore_engine.pipeline.drafts import Submission
from teamlore_engine.pipeline.duplicates import is_same_statement
from teamlore_engine.pipeline.plan import revision_of, with_overridden
from teamlore_engine.pipeline.redaction import masked_in, redacted
from teamlore_engine.pipeline.vectors import embed
from teamlore_engine.queue import INTERACTIVE
from teamlore_engine.text.classification import recognise
from teamlore_engine.text.entities import find_files, find_symbols
from teamlore_graph import keys
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record, encoded
from teamlore_graph.store import audit, deletion, jobs, memories, relations, statuses


class DuplicateMemory(Conflict):
    def __init__(self, original_id: str) -> None:
        super().__init__(f"That would make it the same as the memory {original_id}.")
        self.original_id = original_id


def edit_memory(
    backend: Backend, caller: Caller, memory_id: str, changes: MemoryChanges
) -> EditedMemory:
    action = {True: "memory.pin", False: "memory.unpin", None: "memory.edit"}[changes.pinned]
    return edit(backend, caller, memory_id, changes, action)


def edit(
    backend: Backend,
    caller: Caller,
    memory_id: str,
    changes: MemoryChanges,
    action: str,
    *,
    for_review: bool = False,
    verdict: Literal["accepted", "rejected", "waiting"] | None = None,
) -> EditedMemory:
    """Apply the changes, and queue the memory to be linked again.

    A new scope ends a review, unless `for_review` starts one. A new lifetime or task revives a
    memory whose task has closed. A `verdict` settles a candidate. `action` names the change in the
    audit log.
    """
    view = backend.database.view(caller.access)
    before = memories.get(view, memory_id)
    body = memories.bodies(view, [before]).get(memory_id)
    caller.access.require_write(before.space)
    require_version(before, changes.if_version)
    submission = Submission.of(caller, keys.namespace_id_of(before.space), keys.new_id())
    safe = redacted(changes, backend.settings, edited=before)
    after = _with_changes(before, safe, for_review, is_document=bool(body))
    if verdict:
        after.candidate = None if verdict == "accepted" else verdict
    after = _as_new_version(after, before, submission, body)
    moves = after.space != before.space
    if moves and before.saved_by != caller.user.name:
        raise Forbidden(f"Only {before.saved_by}, who saved it, can take it from the team.")
    caller.access.require_write(after.space)

    draft = drafts.redraft(after, body)
    model = backend.models.current
    embedded = embed(model, [draft], memories.vectors_by_text(view, model.index, [memory_id]))
    job = new_job(backend, submission, after.kind, after.space, INTERACTIVE)
    spaces = (before.space, after.space)
    with backend.database.writing(caller.access, *spaces, preview=changes.preview) as view:
        stored = memories.get(view, memory_id)
        # An import of code may have marked it stale meanwhile, which is not a competing edit.
        require_version(replace(stored, stale=before.stale), before.version)
        _refuse_duplicate(view, stored, after)
        surroundings = Surroundings.of(view, memory_id) if changes.preview else None
        left_behind = []
        if moves:
            left_behind = deletion.unlink(view, [memory_id])
            deletion.add_tombstones(view, [before])  # Or the next import would share it again.
        step = revision_of(stored, draft)
        revived = commit_steps(view, backend.models, [step], embedded, caller.user.name)
        revived += statuses.recompute(view, left_behind)
        if revived and not (changes.status or changes.valid_from):
            _keep_retired(view, revived, memory_id)
            revived = []
        result = memories.get(view, memory_id)
        if changes.status not in (None, "superseded") and result.successor_id:
            raise Conflict(
                f"It cannot be {changes.status} while it has a successor, "
                f"“{memories.get(view, result.successor_id).label}”. "
                "First remove the relation that supersedes it."
            )
        if moves:  # The team's log shows only that a memory came or went.
            audit.record_in(view, before.space, caller, "memory.forget", memory_id)
        audit.record_in(view, after.space, caller, "memory.save" if moves else action, memory_id)
        jobs.create(view, job)
        consequences = surroundings.consequences(view) if surroundings else None
    if not changes.preview:
        backend.queue.notify(job.id, job.queue)
    others = [each.reference() for each in revived if each.id != memory_id]
    return result.reply(
        caller.access,
        EditedMemory,
        revived=others,
        masked=masked_in(changes, safe),
        consequences=consequences,
    )


def _with_changes(
    before: Record, changes: MemoryChanges, for_review: bool, *, is_document: bool
) -> Record:
    if before.kind == "code":
        raise Invalid("This is a file of the code map, which only `teamlore import code` changes.")
    if is_document and changes.content is not None:
        raise Invalid("This memory is a document: edit the file, and import it again.")
    if before.kind != "notes" and changes.rules is not None:
        raise Invalid("Only a note's rules can be set. Write a record's in its front matter.")
    given = {
        name: value
        for name, value in asdict(changes).items()
        if value is not None and name in Record.__struct_fields__
    }
    after = with_overridden(before, given)
    if changes.rules is not None:
        given["rules"] = encoded(changes.rules)
    if "status" in given:
        given |= {"stated_status": given.pop("status"), "status_as_written": None}
    if changes.valid_from:
        given["dated"] = True
        given["valid_from"] = parse_time(changes.valid_from, "valid_from")
    if before.ended_at and (changes.lifetime or changes.task):
        given |= {"ended_at": None, "in_review": False}
    if changes.scope and not given.get("ended_at", before.ended_at):
        given["in_review"] = for_review
    after = replace(after, **given)
    after.content = after.content.strip()
    after.title, after.when = drafts.tidy_line(after.title), drafts.tidy_line(after.when)
    drafts.validate(after)

    after.own_tags = before.own_tags or changes.tags is not None
    if changes.content:
        _reclassify(after, before)
    _update_anchors(after, changes)
    after.tags, after.files = drafts.tidy_tags(after.tags), drafts.tidy_files(after.files)
    return after


def _as_new_version(
    after: Record, before: Record, submission: Submission, body: str | None
) -> Record:
    """Update what follows from the changed fields: the space, the hashes and the times."""
    after.space = submission.space_for(after)
    if after.kind == "notes" or after.space != before.space:
        sent = before.sent_fingerprint or before.fingerprint
        after.sent_fingerprint = sent if after.space == before.space else None
        after.fingerprint = drafts.text_fingerprint(after.space, body or after.content)
    # The digest stays, so that importing the same item again does not undo the edit.
    after.updated_at = after.submitted_at = submission.at
    after.link_job = submission.job_id
    return drafts.with_text_keys(after)


def _reclassify(record: Record, before: Record) -> None:
    if record.kind == "commits":  # What a commit reverts is read from its original message.
        record.imported_content = before.imported_content or before.content
    elif not record.captured:
        record.recognised_as = recognise(record.content)
    if not record.own_tags:
        record.tags = drafts.guess_tags(record.title, record.content, record.recognised_as)


def _update_anchors(record: Record, changes: MemoryChanges) -> None:
    if changes.files is not None:
        record.own_files, record.touched = True, []
    if changes.content and record.kind != "commits":
        record.symbols = find_symbols(record.content)
        record.files = record.files if record.own_files else find_files(record.content)
    if changes.content or changes.files is not None:  # It has been checked, so it is not stale.
        record.baselines = record.stale = None


def _keep_retired(view: View, revived: list[Record], edited_id: str) -> None:
    """Keep a change of scope or lifetime from reviving what the memory had superseded."""
    for record in revived:
        if record.id != edited_id and record.space == keys.namespace_id_of(record.space):
            raise Conflict(
                f"It supersedes “{record.label}” ({record.id}), which this change would make "
                "current again. If that is meant, first remove the relation: teamlore unlink "
                f"{relations.relation_id('SUPERSEDES', edited_id, record.id)}"
            )
    statuses.retire(view, revived)


def _refuse_duplicate(view: View, before: Record, record: Record) -> None:
    duplicates = memories.having(view, "identity", [record.identity])
    # Two memories may say the same after a change back, so only becoming a duplicate is refused.
    is_new = (record.text_key, record.stated_status) != (before.text_key, before.stated_status)
    if is_new and record.text_key and record.stated_status == "current" and not record.successor_id:
        duplicates += [
            each
            for each in memories.possible_duplicates(view, [record])
            if each.text_key == record.text_key and is_same_statement(each.content, record.content)
        ]
    for other in duplicates:
        if other.id != record.id:
            raise DuplicateMemory(other.id)
