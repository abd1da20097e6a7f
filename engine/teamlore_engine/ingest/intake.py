"""Accepts bulk input: checks and redacts it, and commits it as a job. Invalid items fail alone."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from teamlore_core import limits
from teamlore_core.errors import Invalid, TooLarge
from teamlore_core.models import safe_message
from teamlore_core.models.jobs import Commit, IngestRequest, ItemError, Progress, Receipt, Revision
from teamlore_core.models.memories import Kind, Note
from teamlore_core.paths import normal_path
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact, redact_credentials
from teamlore_core.settings import Settings
from teamlore_core.text import clip
from teamlore_core.times import parse_time
from teamlore_engine.backend import Backend
from teamlore_engine.ingest.jobs import Idempotency, new_job
from teamlore_engine.pipeline import drafts
from teamlore_engine.pipeline.drafts import AnyItem, Submission
from teamlore_engine.pipeline.redaction import masked_in, redacted
from teamlore_engine.queue import BULK, INTERACTIVE
from teamlore_engine.text.classification import worth_keeping
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.store import audit, deletion, jobs, sources
from teamlore_graph.store.jobs import JobItem, JobRecord

# Someone is probably waiting for a job this small, so it goes ahead of imports.
_INTERACTIVE_ITEMS = 10
_INTERACTIVE_CHARS = 20_000
_ITEMS_NAMED = 20

_OLD_CHECKOUT = (
    "This checkout is older than the one last imported, so nothing was changed. "
    "Pull first, or import with --force."
)
_SIDE_BRANCH = (
    "This is a side branch: its new records were added as proposed, and the team's were left as "
    "they are. Import again after merging, or with --force."
)
_SIDE_BRANCH_CODE = (
    "This is a side branch, so the team's map of the code was left as it is. "
    "Import again after merging, or with --force."
)


def submit(
    backend: Backend, caller: Caller, request: IngestRequest, key: str | None = None
) -> Receipt:
    """Store a batch durably and queue it."""
    shared, private = caller.spaces(caller.namespace(request.namespace))
    if request.kind != "notes" or request.manifest is not None or request.revision:
        caller.access.require_write(shared)
    if len(request.items) > limits.ITEMS_PER_JOB:
        raise TooLarge(f"A job takes at most {limits.ITEMS_PER_JOB} items; send several jobs.")
    source = request.source and redact_credentials(request.source)
    accepted, errors, warnings = _validated(backend, request)
    asked = (shared, request.kind, source, accepted, request.manifest, request.revision)
    idempotency = Idempotency.of(caller, key, asked)
    submission = Submission.of(caller, shared, idempotency.job_id, source)
    items = [_job_item(submission, position, item) for position, item in accepted.items()]
    if request.manifest is not None:
        items.append(_manifest_item(shared, request.kind, request.manifest))

    spaces = {item.space for item in items}
    if request.kind == "notes" and any(_was_private(request.items[e.index or 0]) for e in errors):
        spaces.add(private)  # The job's errors name the item, so the team must not see them.
    if request.revision or not spaces:
        spaces.add(shared)
    job_space = private if private in spaces else shared
    job = new_job(backend, submission, request.kind, job_space, _queue_for(items))
    job.request_digest = idempotency.digest
    job.report.warn(_safe_text(each, backend.settings) for each in request.warnings or ())
    job.report.warn(warnings)
    refused = list(_refused_notes(backend, request, errors, submission, job_space))
    if request.kind == "documents" and not request.manifest_follows:
        job.checks_links_of = "job" if request.manifest is None else "source"

    with backend.database.writing(caller.access, *spaces) as view:
        if idempotency.earlier_job(view):
            return Receipt(job_id=job.id)
        if request.revision:
            items = _allowed_by_revision(view, job, shared, request.revision, items)
        job.report.errors = errors
        job.report.progress = _first_progress(len(request.items), items, len(errors))
        forgotten = deletion.tombstoned(view, filter(None, (each.fingerprint for each in refused)))
        jobs.create(view, job, items + [e for e in refused if e.fingerprint not in forgotten])
        if any(item.space == shared for item in items):
            audit.record_in(view, shared, caller, "job.submit", f"{job.id} {job.kind}")
    backend.queue.notify(job.id, job.queue)
    return Receipt(job_id=job.id)


def _queue_for(items: list[JobItem]) -> str:
    chars = sum(len(item.payload or "") for item in items)
    return INTERACTIVE if len(items) <= _INTERACTIVE_ITEMS and chars <= _INTERACTIVE_CHARS else BULK


def _first_progress(sent: int, items: list[JobItem], failed: int) -> Progress:
    """Count as done the items that were refused or left out, and so never reach a worker."""
    done = sent - sum(item.position != jobs.MANIFEST_POSITION for item in items)
    return Progress(total=sent, done=done, failed=failed, skipped=done - failed)


def _validated(
    backend: Backend, request: IngestRequest
) -> tuple[dict[int, AnyItem], list[ItemError], list[str]]:
    """Return the redacted items by position, errors for the invalid ones, and warnings."""
    accepted, masked, errors = {}, {}, []
    for position, raw in enumerate(request.items):
        try:
            sent = msgspec.convert(raw, drafts.ITEM_TYPES[request.kind])
            item = redacted(sent, backend.settings)
            drafts.validate(item)
            accepted[position], masked[position] = item, masked_in(sent, item)
        except (msgspec.ValidationError, Invalid) as error:
            errors.append(ItemError(index=position, ref=_ref_of(raw), error=safe_message(error)))
    commits = {position: item for position, item in accepted.items() if isinstance(item, Commit)}
    for position, keep in zip(commits, worth_keeping(list(commits.values())), strict=True):
        if not keep:
            del accepted[position]
    return accepted, errors, _masking_warnings(accepted, masked)


def _masking_warnings(items: dict[int, AnyItem], masked: dict[int, list[str]]) -> list[str]:
    """Return one warning that names the items in which text was masked, if there are any."""
    names = [
        f"{clip(item.ref or f'item {position + 1}', 200)} ({', '.join(masked[position])})"
        for position, item in items.items()
        if masked[position]
    ]
    more = f", and {len(names) - _ITEMS_NAMED} more" if len(names) > _ITEMS_NAMED else ""
    warning = f"Text was masked or dropped in {', '.join(names[:_ITEMS_NAMED])}{more}."
    return [warning] if names else []


def _job_item(submission: Submission, position: int, item: AnyItem) -> JobItem:
    author = getattr(item, "speaker", None) or getattr(item, "author", None)
    return JobItem(
        position=position,
        space=submission.space_for(item),
        payload=msgspec.json.encode(item).decode(),
        fingerprint=drafts.fingerprint(item, submission),
        session=item.session if isinstance(item, Note) else None,
        author_key=author and author.casefold(),
    )


def _refused_notes(
    backend: Backend,
    request: IngestRequest,
    errors: list[ItemError],
    submission: Submission,
    space: str,
) -> Iterator[JobItem]:
    """Keep the text of each refused note for its error to quote, as it may have no ref."""
    for error in errors if request.kind == "notes" else ():
        index = error.index or 0
        raw = request.items[index]
        # A misspelt field may have been meant to keep it from the team.
        if not isinstance(raw, dict) or raw.get("session") or raw.keys() - Note.__struct_fields__:
            continue
        text = {
            "content": raw.get("content"),
            "scope": "personal" if _was_private(raw) else "shared",
        }
        try:
            note = redacted(msgspec.convert(text, Note), backend.settings)
        except (msgspec.ValidationError, Invalid):
            continue  # The text itself is at fault, and may not be safe to store.
        yield replace(_job_item(submission, jobs.REFUSED_FROM + index, note), space=space)


def _safe_text(text: str, settings: Settings) -> str:
    return redact(without_private(text), urls=settings.redact_urls, keep=settings.allow_list)


def _manifest_item(space: str, kind: Kind, manifest: list[str]) -> JobItem:
    refs = map(redact_credentials, manifest)
    spelt = [normal_path(ref) if kind in ("documents", "code") else ref for ref in refs]
    return JobItem(
        position=jobs.MANIFEST_POSITION, space=space, payload=msgspec.json.encode(spelt).decode()
    )


def _was_private(raw: Any) -> bool:
    """Say whether a note that was refused may have been meant for its author alone."""
    return isinstance(raw, dict) and bool(
        raw.get("scope") not in (None, "shared", "coding")
        or raw.get("lifetime") not in (None, "persistent", "task")
        or raw.get("in_review")
    )


def _ref_of(raw: Any) -> str | None:
    ref = raw.get("ref") if isinstance(raw, dict) else None
    return clip(redact_credentials(ref), limits.KEY_CHARS) if isinstance(ref, str) else None


def _allowed_by_revision(
    view: View, job: JobRecord, space: str, revision: Revision, items: list[JobItem]
) -> list[JobItem]:
    """Return the items that this checkout may write, and record its commit as the source's.

    This keeps an old checkout or a side branch from rolling the team's records back.
    """
    source = sources.get(view, space, job.kind, job.source)
    committed_at = parse_time(revision.at, "revision.at")
    if revision.side_branch:
        if job.kind == "code":
            if source.commit is None and not source.manifest_at:
                return items  # There is no earlier map to roll back.
            job.report.warn([_SIDE_BRANCH_CODE])
            return []
        job.side_branch = True
        job.report.warn([_SIDE_BRANCH])
        return [item for item in items if item.position != jobs.MANIFEST_POSITION]
    # A shallow clone or a rewritten history lacks the last commit; then the later one wins.
    descends = source.commit in (revision.commit, *(revision.ancestors or ()))
    if not descends and source.committed_at is not None and committed_at <= source.committed_at:
        job.report.warn([_OLD_CHECKOUT])
        return []
    commit = redact_credentials(revision.commit)
    sources.put(view, replace(source, commit=commit, committed_at=committed_at))
    return items
