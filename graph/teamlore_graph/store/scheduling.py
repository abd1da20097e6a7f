"""Which jobs wait, which worker holds each, and which are old enough to go.

These run before there is an Access, and none of them reads a job's input. Setting a job's id to
itself takes its lock, so that the check after it cannot go stale.
"""

from typing import NamedTuple

from teamlore_core.models.jobs import FINISHED_STATES
from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.store.jobs import JobRecord, job_from


class Backlog(NamedTuple):
    unfinished: int
    oldest_created_at: int


def claim(view: View, job_id: str, lease: str, until: int) -> JobRecord | None:
    """Take a job that is waiting."""
    stored = view.value(
        """
        MATCH (j:Job {id: $id}) SET j.id = $id
        WITH j WHERE j.state = 'pending'
        SET j.state = 'running', j.lease = $lease, j.due_at = $until, j.attempts = j.attempts + 1
        RETURN properties(j)
        """,
        id=job_id,
        lease=lease,
        until=until,
    )
    return job_from(stored) if stored else None


def renew(view: View, job_id: str, lease: str, until: int) -> None:
    view.run(
        """
        MATCH (j:Job {id: $id}) SET j.id = $id
        WITH j WHERE j.lease = $lease AND j.due_at < $until SET j.due_at = $until
        """,
        id=job_id,
        lease=lease,
        until=until,
    )


def release(view: View, job_id: str, lease: str, due_at: int, reason: str | None) -> None:
    """Put a job back in line, without counting the attempt."""
    view.run(
        """
        MATCH (j:Job {id: $id}) SET j.id = $id
        WITH j WHERE j.lease = $lease
        SET j.state = 'pending', j.lease = null, j.in_hand = null, j.due_at = $due_at,
            j.attempts = j.attempts - 1, j.error = $reason
        """,
        id=job_id,
        lease=lease,
        due_at=due_at,
        reason=reason,
    )


def take_overdue(view: View, again_at: int, single_steps: int) -> list[tuple[str, str]]:
    """Return the id and queue of jobs that nobody is working on, and put off asking again.

    One that was running has lost its worker. That counts against the item in hand, not the job.
    """
    rows = view.rows(
        """
        MATCH (j:Job) WHERE j.due_at < $now
        WITH j ORDER BY j.created_at LIMIT 1000
        SET j.id = j.id
        WITH j WHERE j.due_at < $now
        CALL (j) {
            WITH j WHERE j.state = 'running'
            SET j.attempts = j.attempts - 1, j.on_trial = true
            WITH j WHERE j.in_hand IS NOT NULL
            SET j.died_on = j.died_on + j.in_hand, j.single_steps = $single_steps
        }
        SET j.state = 'pending', j.lease = null, j.in_hand = null, j.due_at = $again_at
        RETURN j.id, j.queue
        """,
        now=now(),
        again_at=again_at,
        single_steps=single_steps,
    )
    return [(job_id, queue) for job_id, queue in rows]


def prune(view: View, finished_before: int, limit: int) -> int:
    """Delete old jobs, but for those with work left for a retry, and return how many."""
    pruned = view.value(
        """
        MATCH (j:Job) WHERE j.state IN $finished AND j.finished_at < $before
            AND NOT EXISTS { (i:JobItem {job_id: j.id}) WHERE i.position >= 0 }
            AND NOT (j.state = 'failed' AND EXISTS { (:Memory {link_job: j.id}) })
        WITH j LIMIT $limit
        DELETE j RETURN count(*)
        """,
        finished=list(FINISHED_STATES),
        before=finished_before,
        limit=limit,
    )
    return int(pruned)


def backlog(view: View) -> dict[str, Backlog]:
    """Return what waits or runs, by queue, on the whole server. An empty queue is left out."""
    rows = view.rows(
        "MATCH (j:Job) WHERE j.due_at IS NOT NULL RETURN j.queue, count(*), min(j.created_at)"
    )
    return {queue: Backlog(unfinished, oldest) for queue, unfinished, oldest in rows}


def failed_count(view: View) -> int:
    """Count the failed jobs that are still kept, on the whole server."""
    query = "MATCH (j:Job {state: 'failed'}) WHERE j.finished_at IS NOT NULL RETURN count(*)"
    return int(view.value(query))
