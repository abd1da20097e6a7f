"""Applies a source's removals and renames: of files by its manifest, and of a log's entries."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from teamlore_core import limits
from teamlore_core.models.code import CodeFile
from teamlore_core.models.memories import revival_notices
from teamlore_core.times import DAY, now
from teamlore_engine.code import staleness
from teamlore_engine.code.staleness import detect_moves, with_moves
from teamlore_engine.documents.refs import split_ref
from teamlore_engine.pipeline import commit, plan
from teamlore_engine.pipeline.drafts import redraft
from teamlore_engine.pipeline.vectors import embed
from teamlore_graph.records import Record
from teamlore_graph.store import deletion, jobs, memories, sources
from teamlore_graph.store.jobs import JobItem
from teamlore_workers.jobs.lease import Lease

_BATCH = 100
_BRANCH_LIFETIME = limits.UNMERGED_DAYS * DAY


def apply_manifest(lease: Lease, item: JobItem) -> None:
    """Remove or rename the source's memories that its list of refs no longer has."""
    job, view = lease.job, lease.view
    if item.payload:
        refs = msgspec.json.decode(item.payload, type=list[str])
        if job.kind == "documents":
            files, entries = set(refs), sources.entry_refs(view, item.space, job.source)
            refs += (ref for ref in entries if split_ref(ref)[0] in files)
        since = sources.get(view, item.space, job.kind, job.source).manifest_at
        gone, new = memories.against_manifest(
            view, item.space, job.kind, job.source, refs, since, job.created_at
        )
        if job.kind == "code":
            _note_renames(lease, item.space, gone, new)
        _rename_or_remove(lease, item.space, gone, new if job.kind == "documents" else [])
        if job.kind == "code":
            staleness.review_all(lease.backend, item.space)
    with lease.writing(item.space) as (view, job):
        source = sources.get(view, item.space, job.kind, job.source)
        sources.put(view, replace(source, manifest_at=now()))
        jobs.take_items(view, job.id, [item.position])


def follow_entries(lease: Lease) -> None:
    """Remove or rename the entries that this job's decision logs no longer have."""
    job, view, space = lease.job, lease.view, lease.submission.namespace_id
    logs = {split_ref(ref)[0] for ref in sources.entry_refs(view, space, job.source)}
    stored = sources.documents_of_files(view, space, job.source, logs) if logs else []
    by_file = defaultdict(list)
    for record in stored:
        by_file[split_ref(record.ref or "")[0]].append(record)
    for records in by_file.values():
        # All that the file now holds was stored in one step, with the time of this job.
        if any(record.submitted_at == job.created_at for record in records):
            gone = [record for record in records if record.submitted_at < job.created_at]
            new = [record for record in records if record.created_by_job == job.id]
            _rename_or_remove(lease, space, gone, new)


def _rename_or_remove(
    lease: Lease, space: str, gone: Sequence[Record], new: Sequence[Record]
) -> None:
    renamed = _pair_renames(gone, new)
    for old in gone:
        if old.id in renamed:
            _rename(lease, old, renamed[old.id])
    removed = (old for old in gone if not (old.id in renamed or _may_yet_be_merged(old)))
    _remove(lease, space, [old.id for old in removed])


def _may_yet_be_merged(record: Record) -> bool:
    return record.from_side_branch and record.submitted_at > now() - _BRANCH_LIFETIME


def _note_renames(lease: Lease, space: str, gone: Sequence[Record], new: Sequence[Record]) -> None:
    """Record where code files have moved before they are removed, so that anchors can follow."""
    if not (gone and new):
        return
    with lease.writing(space) as (view, job):
        decode = msgspec.json.Decoder(CodeFile).decode
        left, came = (list(map(decode, memories.bodies(view, e).values())) for e in (gone, new))
        source = sources.get(view, space, job.kind, job.source)
        moves = with_moves(source.moves, detect_moves(left, came))
        sources.put(view, replace(source, moves=moves))


def _pair_renames(gone: Sequence[Record], new: Sequence[Record]) -> dict[str, Record]:
    """Pair each record that left with a new one that has the same text, title or summary."""
    pairs: dict[str, Record] = {}
    for key in ("fingerprint", "title", "content"):
        paired = {record.id for record in pairs.values()}
        arrivals = {getattr(record, key): record for record in new if record.id not in paired}
        for old in gone:
            if old.id not in pairs and (match := arrivals.pop(getattr(old, key), None)):
                pairs[old.id] = match
    return pairs


def _rename(lease: Lease, old: Record, new: Record) -> None:
    """Give the old memory the new one's place, so that its id, links and history live on."""
    body = memories.bodies(lease.view, [new]).get(new.id)
    draft = redraft(replace(new, link_job=lease.job.id), body)
    embedded = embed(lease.backend.models.current, [draft])
    with lease.writing(old.space) as (view, job):
        stored = memories.by_id(view, [old.id, new.id])
        if len(stored) == 2:  # Neither was forgotten meanwhile.
            deletion.erase(view, [new.id])
            step = plan.revision_of(stored[old.id], draft)
            commit.commit_steps(view, lease.backend.models, [step], embedded, job.user_name)
            job.report.progress.renamed += 1
            job.report.progress.created -= new.job_id == job.id


def _remove(lease: Lease, space: str, ids: list[str]) -> None:
    for start in range(0, len(ids), _BATCH):
        with lease.writing(space) as (view, job):
            # Someone may have given a verdict on a candidate since it was found to be gone.
            stored = memories.having(view, "id", ids[start : start + _BATCH])
            batch = [each.id for each in stored if not each.has_verdict]
            revived = deletion.erase(view, batch)
            job.report.warn(revival_notices([record.reference() for record in revived]))
            job.report.progress.removed += len(batch)
