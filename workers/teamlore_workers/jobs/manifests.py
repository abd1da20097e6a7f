"""Removes the memories whose items a source no longer has."""

import msgspec

from teamlore_graph.store import erasing, jobs, memories
from teamlore_graph.store.jobs import Item
from teamlore_workers.jobs.lease import Lease

_BATCH = 100


def apply_manifest(lease: Lease, item: Item) -> None:
    if item.payload:
        refs = msgspec.json.decode(item.payload, type=list[str])
        job = lease.job
        with lease.backend.database.view(lease.access) as view:
            gone = memories.missing_from(
                view, item.space, job.kind, job.source, refs, job.created_at
            )
        for start in range(0, len(gone), _BATCH):
            with lease.writing(item.space) as (view, job):
                batch = gone[start : start + _BATCH]
                erasing.erase(view, batch)
                job.report.progress.removed += len(batch)
    with lease.writing() as (view, job):
        jobs.take_items(view, job.id, [item.position])
