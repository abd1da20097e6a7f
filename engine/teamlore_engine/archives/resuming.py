"""Restores work that was unfinished. It waits until the rest of the file is in."""

from collections import defaultdict
from collections.abc import Sequence

from teamlore_core.models import archives
from teamlore_core.models.accounts import User
from teamlore_core.times import now
from teamlore_engine.queue import BULK
from teamlore_graph import keys
from teamlore_graph.archives.mapping import micros
from teamlore_graph.archives.restores import Restore
from teamlore_graph.database import View
from teamlore_graph.store import jobs, memories, writing
from teamlore_graph.store.jobs import JobRecord, Report

_ALIKE = ("id", "kind", "source", "side_branch", "state", "error", "request_digest", "saved_id")


def add_jobs(view: View, restore: Restore, records: Sequence[archives.Job]) -> None:
    for record in records:
        job = JobRecord(
            **{name: getattr(record, name) for name in _ALIKE},
            **micros(record, ("created_at", "finished_at")),
            space=restore.space(record),
            user_id=restore.user_id(record.user),
            user_name=record.user,
            queue=BULK,
            report=Report(progress=record.progress, errors=record.errors, warnings=record.warnings),
        )
        jobs.create(view, job)


def await_links(
    view: View, restore: Restore, operator: User, records: Sequence[archives.Unlinked]
) -> None:
    """A backup has the memories' own jobs. An export gets a new one for each space."""
    found = memories.by_id(view, (each.memory for each in records))
    new_jobs: dict[str, str] = {}
    by_job: dict[str, list[str]] = defaultdict(list)
    for record in records:
        if memory := found.get(record.memory):
            if restore.kind == "export" and memory.space not in new_jobs:
                new_jobs[memory.space] = _linking_job(view, restore, operator, memory.space)
            by_job[new_jobs.get(memory.space, record.job_id)].append(memory.id)
    for job_id, ids in by_job.items():
        writing.set_link_job(view, ids, job_id)


def _linking_job(view: View, restore: Restore, operator: User, space: str) -> str:
    """A job reaches only its own user's private space."""
    shared = keys.namespace_id_of(space)
    owners = {keys.private_space(shared, id_): (id_, name) for name, id_ in restore.users.items()}
    user_id, user_name = owners.get(space, (operator.id, operator.name))
    job = JobRecord(
        id=keys.new_id(),
        space=space,
        user_id=user_id,
        user_name=user_name,
        kind="notes",
        queue=BULK,
        created_at=now(),
    )
    jobs.create(view, job)
    return job.id
