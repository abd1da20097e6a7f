"""Jobs. Neo4j holds the truth; the queue only says which job to look at."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from teamlore_core.errors import NotFound
from teamlore_core.models.base import Page
from teamlore_core.models.jobs import ItemError, Job, JobState, Progress
from teamlore_core.models.memories import Kind
from teamlore_core.times import now, to_datetime
from teamlore_graph import cursors
from teamlore_graph.access import Access
from teamlore_graph.database import View
from teamlore_graph.store.job_items import Item

_MOST_WARNINGS = 1_000
_TOO_MANY = f"There are more than {_MOST_WARNINGS:,} warnings. Import fewer files to see the rest."


class Report(Struct, kw_only=True):
    progress: Progress = field(default_factory=Progress)
    errors: list[ItemError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def warn(self, warnings: Iterable[str]) -> None:
        said = list(dict.fromkeys([*self.warnings, *warnings]))
        self.warnings = said[:_MOST_WARNINGS] + [_TOO_MANY] * (len(said) > _MOST_WARNINGS)


class JobRecord(Struct, kw_only=True):
    id: str
    # Where the job shows: the private space if any of its input is private.
    space: str
    user_id: str
    user_name: str
    kind: Kind
    source: str | None = None
    side_branch: bool = False
    # Whose stated supersessions it checks at its end, if any: its own documents', or its source's.
    checks_links_of: Literal["job", "source"] | None = None
    # For a request with an Idempotency-Key: its hash, and the memory that a single save stored.
    request_digest: str | None = None
    saved_id: str | None = None
    queue: str
    created_at: int
    state: JobState = "pending"
    # Set until the job ends: when it is next worth queueing, or when a worker's lease runs out.
    due_at: int | None = None
    lease: str | None = None
    attempts: int = 0
    # For finding the item that kills a worker. After a death the job is `on_trial`, and notes
    # what is `in_hand`. Another death adds that to `died_on`, and orders steps of one item each.
    on_trial: bool = False
    single_steps: int = 0
    in_hand: str | None = None
    died_on: list[str] = field(default_factory=list)
    error: str | None = None
    finished_at: int | None = None
    report: Report = field(default_factory=Report)

    def wait_until(self, due_at: int, error: str | None = None) -> None:
        self.state, self.due_at, self.error = "pending", due_at, error
        self.lease = self.finished_at = self.in_hand = None

    def end(self, state: JobState, error: str | None = None) -> None:
        self.state, self.finished_at, self.error = state, now(), error
        self.lease = self.due_at = self.in_hand = None
        self.on_trial, self.single_steps, self.died_on = False, 0, []

    def reply(self, access: Access) -> Job:
        return Job(
            id=self.id,
            namespace=access.readable[self.space],
            kind=self.kind,
            source=self.source,
            state=self.state,
            progress=self.report.progress,
            errors=self.report.errors,
            error=self.error,
            warnings=self.report.warnings,
            attempts=self.attempts,
            submitted_by=self.user_name,
            created_at=to_datetime(self.created_at),
            finished_at=to_datetime(self.finished_at) if self.finished_at else None,
        )


def create(view: View, job: JobRecord, items: Sequence[Item] = ()) -> None:
    view.access.require_write(job.space)
    offsets = accumulate(len(item.payload or "") for item in items)
    view.run(
        """
        CREATE (j:Job $job)
        WITH j UNWIND $items AS item
        CREATE (i:JobItem) SET i = item, i.job_id = j.id, i.failed = false
        """,
        job=_properties(job),
        items=[
            msgspec.structs.asdict(item) | {"offset": offset}
            for item, offset in zip(items, offsets, strict=True)
        ],
    )


def update(view: View, job: JobRecord) -> None:
    """Store the job. Get it with `locked` first, in the same transaction."""
    view.run(
        "MATCH (j:Job {id: $job.id}) WHERE j.space IN $readable SET j = $job", job=_properties(job)
    )


def find(view: View, job_id: str) -> JobRecord | None:
    stored = view.value(
        "MATCH (j:Job {id: $id}) WHERE j.space IN $readable RETURN properties(j)", id=job_id
    )
    return job_from(stored) if stored else None


def get(view: View, job_id: str) -> JobRecord:
    if job := find(view, job_id):
        return job
    raise NotFound("There is no job with that id.")


def locked(view: View, job_id: str) -> JobRecord:
    """Return the job, and keep others from changing it until the transaction ends."""
    view.run("MATCH (j:Job {id: $id}) WHERE j.space IN $readable SET j.id = $id", id=job_id)
    return get(view, job_id)


def newest(
    view: View, spaces: Iterable[str], state: JobState | None, cursor: str | None, limit: int
) -> Page[JobRecord]:
    before, before_id = cursors.position_of(cursor, cursors.NEWEST)
    stored = view.column(
        """
        MATCH (j:Job) WHERE j.space IN $spaces AND j.space IN $readable
            AND j.created_at <= $before AND (j.created_at < $before OR j.id < $before_id)
            AND ($state IS NULL OR j.state = $state)
        WITH j ORDER BY j.created_at DESC, j.id DESC LIMIT $limit
        RETURN properties(j)
        """,
        spaces=list(spaces),
        state=state,
        before=before,
        before_id=before_id,
        limit=limit + 1,
    )
    found = [job_from(each) for each in stored]
    return cursors.page(found, limit, lambda job: (job.created_at, job.id))


def _properties(job: JobRecord) -> dict[str, Any]:
    return msgspec.structs.asdict(job) | {"report": msgspec.json.encode(job.report).decode()}


def job_from(stored: dict[str, Any]) -> JobRecord:
    return msgspec.convert(stored | {"report": msgspec.json.decode(stored["report"])}, JobRecord)
