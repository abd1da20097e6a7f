"""Describes jobs to a caller: what failed, and what can still be done about it."""

from collections.abc import Sequence

from msgspec.structs import asdict

from teamlore_core.models.jobs import FINISHED_STATES, FailedItem, Job, JobAction
from teamlore_graph.database import View
from teamlore_graph.mapping import from_stored
from teamlore_graph.store import jobs
from teamlore_graph.store.jobs import JobRecord, Leftovers


def job_replies(view: View, records: Sequence[JobRecord]) -> list[Job]:
    faulty = [job.id for job in records if job.state == "failed" or job.report.errors]
    left = jobs.leftovers(view, faulty)
    return [_reply(view, job, left.get(job.id, Leftovers())) for job in records]


def job_reply(view: View, job: JobRecord) -> Job:
    return job_replies(view, [job])[0]


def _reply(view: View, job: JobRecord, left: Leftovers) -> Job:
    in_order = sorted(job.report.errors, key=lambda e: (e.index is None, e.index, e.ref or ""))
    errors = [
        FailedItem(**asdict(e), text=left.texts.get((e.ref or "") if e.index is None else e.index))
        for e in in_order
    ]
    return from_stored(
        Job,
        asdict(job) | asdict(job.report),
        namespace=view.access.readable[job.space],
        submitted_by=job.user_name,
        errors=errors,
        actions=_actions(job, left) if job.space in view.access.writable else [],
    )


def _actions(job: JobRecord, left: Leftovers) -> list[JobAction]:
    if job.state not in FINISHED_STATES:
        return ["cancel"]
    if left.holds_items:
        return ["retry", "drop"]
    return ["retry"] if job.state == "failed" and (left.has_unlinked or job.shared_ids) else []
