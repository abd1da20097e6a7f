"""Runs an attempt at a job. Each batch commits, so the job can stop and resume anywhere."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from threading import Event
from typing import TypeVar

import msgspec

from teamlore_core.cancellation import Cancelled, cancel_when
from teamlore_core.errors import Invalid, TeamloreError, Unavailable
from teamlore_core.models.jobs import ItemError
from teamlore_core.models.memories import revival_notices
from teamlore_core.times import SECOND, now
from teamlore_engine.backend import Backend
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.vocabulary import PREDECESSOR_NAME, SUCCESSOR_NAME
from teamlore_engine.pipeline import commit, plan
from teamlore_engine.pipeline.drafts import Draft
from teamlore_engine.pipeline.mentions import find_mentions
from teamlore_engine.pipeline.vectors import embed
from teamlore_engine.queue import BULK
from teamlore_graph.database import View
from teamlore_graph.outages import Outage, Throttled
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, deletion, jobs, memories, sources
from teamlore_graph.store.jobs import InLine, JobItem, JobRecord
from teamlore_workers.extract.linker import Linker
from teamlore_workers.extract.references import unlinked_supersessions
from teamlore_workers.jobs.lease import Lease, LeaseLost
from teamlore_workers.jobs.manifests import apply_manifest, follow_entries
from teamlore_workers.jobs.poison_items import PoisonGuard
from teamlore_workers.jobs.turns import Turns
from teamlore_workers.readers import kinds

RETRIES = 3
# A batch holds its space's lock while it commits, and saves wait for that.
BATCH = 125
_BATCH_CHARS = 40_000
_POISON = (
    "The worker died twice on this item alone, perhaps for lack of memory or of time "
    "(TEAMLORE_JOB_STEP_SECONDS); see its log."
)
_RELEASE_SECONDS = 0.25
_LONGEST_THROTTLE = 3600 * SECOND
_DOCUMENTS_READ = 25
# Parsing a document is slow, so this first rules out the many that mention no supersession.
_MAY_STATE_ONE = re.compile(
    rf"{PREDECESSOR_NAME}|{SUCCESSOR_NAME}|super[sc]e+d|obsolet|replaced[\W_]+(?:by|with|in fav)"
    r"|(?:deprecat|retir|revok|revers|invalidat)e[sd]"
)

_Work = TypeVar("_Work", JobItem, Record)
_log = logging.getLogger(__name__)


def run_next(backend: Backend, job_id: str, stopping: Event, turns: Turns) -> None:
    """Answer the message for a job. Among imports, it is for whichever has the next turn."""
    try:
        line = turns.in_order(jobs.in_line_with(backend.database.unscoped, job_id, BULK))
    except Unavailable:
        line = []
    for id_ in [each.id for each in line] or [job_id]:
        if run_job(backend, id_, stopping, turns):
            return


def run_job(backend: Backend, job_id: str, stopping: Event, turns: Turns | None = None) -> bool:
    """Run the job if it is pending, and say if it was. Any number of workers may call this."""
    try:
        if not (lease := Lease.take(backend, job_id)):
            return False
        with lease.kept_alive():
            try:
                _attempt(lease, stopping, turns)
            except Outage as outage:
                _wait_out(lease, outage, stopping)
    except (LeaseLost, Cancelled):
        _log.info("Job %s was cancelled or taken over", job_id)
    except Unavailable as error:
        _log.warning("Job %s resumes when its lease runs out: %s", job_id, error)
    return True


def _is_next(backend: Backend, own: InLine, turns: Turns) -> bool:
    others = jobs.in_line_with(backend.database.unscoped, own.id, BULK)
    return turns.in_order([own, *others])[0] == own


def _attempt(lease: Lease, stopping: Event, turns: Turns | None) -> None:
    stages, started, job = _Stages(lease), time.monotonic(), lease.job
    own = InLine(job.id, job.user_id, job.space, job.kind, job.source)
    try:
        for can_resume in stages.run():
            if stopping.is_set():
                lease.release()
                return
            if turns and job.queue == BULK:
                turns.charge(own, time.monotonic() - started)
                started = time.monotonic()
                if can_resume and not _is_next(lease.backend, own, turns):
                    lease.give_way()
                    return
    except Throttled as refusal:
        _slow_down(lease, refusal)
        return
    except (LeaseLost, Outage):
        raise
    except Exception as error:
        _log.exception("An attempt at job %s failed", lease.job.id)
        _fail(lease, _describe(error))
        return
    if unlinked := list(stages.unlinked.values()):
        _fail(lease, f"Stored, but not linked: {unlinked[0].error}", unlinked)
    else:
        _finish(lease)


def _finish(lease: Lease) -> None:
    with lease.writing() as (_, job):
        progress = job.report.progress
        if 0 < progress.total == progress.failed:
            job.end("failed", f"No item could be stored: {job.report.errors[0].error}")
        else:
            job.end("completed")


def _fail(lease: Lease, reason: str, errors: Sequence[ItemError] = ()) -> None:
    with lease.writing() as (_, job):
        if job.attempts > RETRIES:
            job.report.errors += errors
            job.end("failed", reason)
        else:
            pause = lease.backend.settings.job_retry_seconds * 2 ** (job.attempts - 1)
            job.wait_until(now() + int(pause * SECOND), reason)


def _slow_down(lease: Lease, refusal: Throttled) -> None:
    """Wait without using up an attempt, but not for ever."""
    with lease.writing() as (_, job):
        job.throttled_at = job.throttled_at or now()
        if now() - job.throttled_at > _LONGEST_THROTTLE:
            job.end("failed", f"{refusal} It has done so for an hour; check the account's quota.")
        else:
            job.attempts -= 1
            pause = lease.backend.settings.job_retry_seconds
            job.wait_until(now() + int(pause * SECOND), str(refusal))


def _wait_out(lease: Lease, outage: Outage, stopping: Event) -> None:
    """Hand the job back once Neo4j answers, or the outage would look like this worker's death."""
    _log.warning("Job %s waits: %s", lease.job.id, outage)
    while True:
        try:
            lease.release(lease.backend.settings.job_retry_seconds, str(outage))
            return
        except Outage:
            if stopping.wait(_RELEASE_SECONDS):
                raise


class _Stages:
    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._backend = lease.backend
        self._guard = PoisonGuard(lease)
        self.unlinked: dict[str, ItemError] = {}

    def run(self) -> Iterator[bool]:
        """Store the items, apply the manifest, link, and report.

        After each batch, yield whether another attempt could go on from there without repeating it.
        """
        job = self._lease.job
        while (items := self._waiting_items()) and items[0].position != jobs.MANIFEST_POSITION:
            self._run_batch(self._store, items, self._fail_item)
            yield True
        if job.kind == "documents" and not job.side_branch:
            follow_entries(self._lease)
        if items:
            self._run_batch(lambda batch: apply_manifest(self._lease, batch[0]), items, _give_up)
            yield True
        while records := self._awaiting_links():
            for space in sorted({record.space for record in records}):
                in_space = [record for record in records if record.space == space]
                self._run_batch(self._link, in_space, self._leave_unlinked)
            yield not self.unlinked
        if job.checks_links_of:
            yield from (False for _ in _report_missing_links(self._lease))

    def _run_batch(
        self,
        work: Callable[[Sequence[_Work]], None],
        batch: Sequence[_Work],
        on_failure: Callable[[_Work, Exception], None],
    ) -> None:
        for each in batch:
            if self._guard.is_poison(_name(each)):
                on_failure(each, TeamloreError(_POISON))
        if harmless := [each for each in batch if not self._guard.is_poison(_name(each))]:
            names = [_name(each) for each in harmless]
            with self._guard.step(names), cancel_when(lambda: self._lease.is_lost):
                _bisect(work, harmless, on_failure)

    def _batch_size(self) -> int:
        return 1 if self._guard.goes_one_by_one else BATCH

    def _waiting_items(self) -> list[JobItem]:
        view = self._lease.view
        return jobs.waiting_items(view, self._lease.job.id, self._batch_size(), _BATCH_CHARS)

    def _awaiting_links(self) -> list[Record]:
        job, view, size = self._lease.job, self._lease.view, self._batch_size()
        shared = [each for each in job.shared_ids if each not in self.unlinked]
        own = memories.awaiting_links(view, job.id, self.unlinked, size)
        return own or memories.unlinked_among(view, shared, size)

    def _store(self, items: Sequence[JobItem]) -> None:
        models = self._backend.models
        drafted = self._draft(items)
        # Plan once without the lock, to learn what must be embedded, and then again with it.
        view = self._lease.view
        for stated in (each for draft in chain(*drafted.values()) for each in draft.relations):
            memories.get(view, stated.target)  # Raises if there is no such memory.
        expected = plan.plan_steps(view, list(chain(*drafted.values())), heed_tombstones=True)
        written, model = [step for step in expected if step.writes], models.current
        revised = [step.previous.id for step in written if step.previous]
        known = memories.vectors_by_text(view, model.index, revised)
        embedded = embed(model, [step.draft for step in written], known)

        with self._lease.writing(*{item.space for item in items}) as (view, job):
            with_payload = jobs.take_items(view, job.id, (item.position for item in items))
            kept = [each for position, each in drafted.items() if position in with_payload]
            steps = plan.plan_steps(view, list(chain(*kept)), heed_tombstones=True)
            revived = commit.commit_steps(view, models, steps, embedded, job.user_name)
            job.report.warn(revival_notices([record.reference() for record in revived]))
            job.report.progress.total += len(steps) - len(kept)  # Each entry counts as an item.
            resent = (step.record for step in steps if step.outcome == "unchanged")
            job.shared_ids += [each.id for each in resent if each.link_job not in (None, job.id)]
            _count(job, steps, forgotten=len(items) - len(kept))
        self._lease.job.shared_ids = job.shared_ids

    def _draft(self, items: Sequence[JobItem]) -> dict[int, list[Draft]]:
        """Return each item's drafts by its position. A decision log has one for each entry."""
        kind, submission = self._lease.job.kind, self._lease.submission
        drafted = {
            item.position: kinds.read(kind, item.payload, submission, item.position)
            for item in items
            if item.payload
        }
        # A log that was forgotten as a whole must not come back as its entries.
        for log in (item for item in items if len(drafted.get(item.position, ())) > 1):
            if deletion.tombstoned(self._lease.view, [log.fingerprint or ""]):
                del drafted[log.position]
        return drafted

    def _fail_item(self, item: JobItem, error: Exception) -> None:
        ref = msgspec.json.decode(item.payload or "{}").get("ref")
        retriable = not isinstance(error, Invalid)  # The same input would be invalid again.
        fault = ItemError(index=item.position, ref=ref, error=_describe(error), retriable=retriable)
        with self._lease.writing() as (view, job):
            jobs.mark_item_failed(view, job.id, item.position, retriable=retriable)
            job.report.errors.append(fault)
            job.report.progress.done += 1
            job.report.progress.failed += 1

    def _link(self, records: Sequence[Record]) -> None:
        linker = Linker(self._backend, records[0].space)
        linker.extract(self._lease.view, records)
        with self._lease.writing(records[0].space) as (view, job):
            job.report.progress.linked += linker.write(view)
            job.report.warn(linker.warnings)
            job.note_progress()

    def _leave_unlinked(self, record: Record, error: Exception) -> None:
        self.unlinked[record.id] = ItemError(ref=record.ref or record.id, error=_describe(error))


def _report_missing_links(lease: Lease) -> Iterator[None]:
    """Warn of each supersession that a document states, but whose other end cannot be found.

    This runs last, as the other end may be anywhere in the import. It yields after each batch.
    """
    job, space = lease.job, lease.submission.namespace_id
    sent_at = job.created_at if job.checks_links_of == "job" else None
    ids = sources.document_ids(lease.view, space, job.source, sent_at)
    for start in range(0, len(ids), _DOCUMENTS_READ):
        records = memories.by_id(lease.view, ids[start : start + _DOCUMENTS_READ])
        warnings = [
            warning
            for memory_id, body in memories.bodies(lease.view, records.values()).items()
            if _MAY_STATE_ONE.search(body.lower())
            for warning in _missing_links(lease.view, records[memory_id], body)
        ]
        if warnings:
            with lease.writing() as (_, job):
                job.report.warn(warnings)
        yield


def _missing_links(view: View, record: Record, body: str) -> Iterator[str]:
    document = ParsedDocument(record.ref or "", body)
    mentions = find_mentions(record, document)
    cited = {alias for mention in mentions for alias in mention.aliases}
    resolved = aliases.resolve(view, record.space, cited)
    for other in unlinked_supersessions(record, document, mentions, resolved):
        yield (
            f'{record.ref}: cannot find "{other}", which it supersedes or is superseded by; '
            "import that record, or link to its file"
        )


def _describe(error: Exception) -> str:
    """Say what went wrong. Other libraries' messages may quote the input, so they are left out."""
    if isinstance(error, TeamloreError):
        return str(error)
    return f"{type(error).__name__} in the worker; its log has the details."


def _bisect(
    work: Callable[[Sequence[_Work]], None],
    batch: Sequence[_Work],
    on_failure: Callable[[_Work, Exception], None],
) -> None:
    """Do the work. If it fails, split the batch in halves until the faulty item is alone."""
    try:
        work(batch)
    except (LeaseLost, Unavailable):
        raise
    except Exception as error:
        if len(batch) > 1:
            _bisect(work, batch[: len(batch) // 2], on_failure)
            _bisect(work, batch[len(batch) // 2 :], on_failure)
            return
        if not isinstance(error, TeamloreError):
            _log.exception("An item failed")
        on_failure(batch[0], error)


def _count(job: JobRecord, steps: Sequence[plan.Step], forgotten: int) -> None:
    progress = job.report.progress
    progress.done += len(steps) + forgotten
    progress.skipped += forgotten
    for step in steps:
        setattr(progress, step.outcome, getattr(progress, step.outcome) + 1)
    job.report.warn(f"{step.record.ref}: {each}" for step in steps for each in _warnings(step))
    job.note_progress()


def _warnings(step: plan.Step) -> Iterator[str]:
    """Yield a document's problems. Every import repeats them until they are fixed."""
    if step.outcome == "skipped" or step.draft.document is None:
        return
    yield from step.draft.document.warnings
    if "status" in step.record.overridden:
        if step.writes:
            status = step.record.stated_status
            yield f"a person has set its status to {status}, which the file does not change"
    elif written := step.draft.record.status_as_written:
        yield (
            f'its status "{written}" is not understood, so it counts as proposed; '
            "write accepted, proposed, rejected or superseded"
        )


def _give_up(item: JobItem, error: Exception) -> None:
    raise TeamloreError(f"The manifest was not applied: {_describe(error)}")


def _name(work: JobItem | Record) -> str:
    return str(work.position) if isinstance(work, JobItem) else work.id
