"""Jobs, their input and their leases. Neo4j holds the truth; Redis only carries job ids."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct, field
from msgspec.structs import asdict

from teamlore_core.errors import NotFound
from teamlore_core.limits import LABEL_CHARS
from teamlore_core.models import Page
from teamlore_core.models.jobs import FINISHED_STATES, ItemError, JobState, Progress
from teamlore_core.models.memories import Kind
from teamlore_core.text import clip
from teamlore_core.times import now
from teamlore_graph import cursors
from teamlore_graph.database import View

# The manifest is kept as an item that comes after all the others.
MANIFEST_POSITION = 2**31
# The text of an item that was refused is kept beyond that, only so that its error can quote it.
REFUSED_FROM = MANIFEST_POSITION + 1
_MOST_QUOTED = 100
_MOST_WARNINGS = 1_000
_TOO_MANY = f"There are more than {_MOST_WARNINGS:,} warnings. Import fewer files to see the rest."


class JobItem(Struct, kw_only=True):
    """One redacted piece of input. `payload` is gone if its text has been forgotten meanwhile."""

    position: int
    space: str
    payload: str | None = None
    fingerprint: str | None = None
    session: str | None = None
    author_key: str | None = None


class Report(Struct, kw_only=True):
    progress: Progress = field(default_factory=Progress)
    errors: list[ItemError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def warn(self, warnings: Iterable[str]) -> None:
        said = list(dict.fromkeys([*self.warnings, *warnings]))
        self.warnings = said[:_MOST_WARNINGS] + [_TOO_MANY] * (len(said) > _MOST_WARNINGS)


class JobRecord(Struct, kw_only=True):
    id: str
    # Where the job is listed: the private space if any of its input is private.
    space: str
    user_id: str
    user_name: str
    kind: Kind
    source: str | None = None
    side_branch: bool = False
    # At its end it reports unresolved supersessions in its own documents, or in its whole source.
    checks_links_of: Literal["job", "source"] | None = None
    # For a request with an Idempotency-Key: its hash, and the memory that a single save stored.
    request_digest: str | None = None
    saved_id: str | None = None
    # The memories that it was sent too, but another job had yet to link. It links them as well.
    shared_ids: list[str] = field(default_factory=list)
    queue: str
    created_at: int
    state: JobState = "pending"
    # Set until the job ends: when it is next worth queueing, or when a worker's lease runs out.
    due_at: int | None = None
    # After a fault, it is out of the line until it is due.
    is_paused: bool = False
    lease: str | None = None
    attempts: int = 0
    # Since when an API's rate limit has kept the job from getting anywhere.
    throttled_at: int | None = None
    # These find the item that kills a worker. After a worker dies, the job is `on_trial` and
    # records the item `in_hand`. If one dies again, that item is added to `died_on`, and the next
    # `single_steps` batches have one item each.
    on_trial: bool = False
    single_steps: int = 0
    in_hand: str | None = None
    died_on: list[str] = field(default_factory=list)
    error: str | None = None
    finished_at: int | None = None
    report: Report = field(default_factory=Report)

    def note_progress(self) -> None:
        """Only attempts and waits that get nowhere count against a job."""
        self.attempts, self.throttled_at = 1, None

    def wait_until(self, due_at: int, error: str | None = None) -> None:
        self.state, self.due_at, self.error = "pending", due_at, error
        self.is_paused = error is not None
        self.lease = self.finished_at = self.in_hand = None

    def end(self, state: JobState, error: str | None = None) -> None:
        self.state, self.finished_at, self.error = state, now(), error
        self.lease = self.due_at = self.in_hand = self.throttled_at = None
        self.on_trial, self.single_steps, self.died_on = False, 0, []

    @property
    def is_empty(self) -> bool:
        """Whether it completed with no items and nothing to report, as the job of an edit does."""
        progress = self.report.progress
        has_news = progress.total or progress.removed or progress.renamed or self.report.warnings
        return self.state == "completed" and not has_news


class Leftovers(NamedTuple):
    """What a job that has ended did not get through."""

    holds_items: bool = False
    has_unlinked: bool = False
    # Of the first failed items, by their index, and of the first unlinked memories, by ref or id.
    texts: Mapping[int | str, str] = {}


class InLine(NamedTuple):
    """What decides when a job has its turn."""

    id: str
    user_id: str
    space: str
    kind: str
    source: str | None


class Backlog(NamedTuple):
    unfinished: int
    oldest_created_at: int


def create(view: View, job: JobRecord, items: Sequence[JobItem] = ()) -> None:
    view.access.require_write(job.space)
    offsets = accumulate(len(item.payload or "") for item in items)
    query = """
        CREATE (j:Job $job)
        WITH j UNWIND $items AS item
        CREATE (i:JobItem) SET i = item, i.job_id = j.id, i.failed = item.position >= $refused
        """
    placed = [asdict(item) | {"offset": end} for item, end in zip(items, offsets, strict=True)]
    view.run(query, job=_properties(job), items=placed, refused=REFUSED_FROM)


def update(view: View, job: JobRecord) -> None:
    """Store the job. Get it with `locked` first, in the same transaction."""
    query = "MATCH (j:Job {id: $job.id}) WHERE j.space IN $readable SET j = $job"
    view.run(query, job=_properties(job))


def find(view: View, job_id: str) -> JobRecord | None:
    query = "MATCH (j:Job {id: $id}) WHERE j.space IN $readable RETURN properties(j)"
    stored = view.value(query, id=job_id)
    return _job_from(stored) if stored else None


def get(view: View, job_id: str) -> JobRecord:
    if job := find(view, job_id):
        return job
    raise NotFound("There is no job with that id.")


def locked(view: View, job_id: str) -> JobRecord:
    """Return the job, and keep others from changing it until the transaction ends."""
    view.run("MATCH (j:Job {id: $id}) WHERE j.space IN $readable SET j.id = $id", id=job_id)
    return get(view, job_id)


def newest(
    view: View,
    spaces: Iterable[str],
    state: JobState | None,
    cursor: str | None,
    limit: int,
    *,
    empty: bool,
) -> Page[JobRecord]:
    before, before_id = cursors.position_of(cursor, cursors.NEWEST)
    query = """
        MATCH (j:Job) WHERE j.space IN $spaces AND j.space IN $readable
            AND j.created_at <= $before AND (j.created_at < $before OR j.id < $before_id)
            AND ($state IS NULL OR j.state = $state) AND ($empty OR j.is_empty IS NULL)
        WITH j ORDER BY j.created_at DESC, j.id DESC LIMIT $limit
        RETURN properties(j)
        """
    wanted = {"spaces": list(spaces), "state": state, "empty": empty}
    stored = view.column(query, before=before, before_id=before_id, limit=limit + 1, **wanted)
    return cursors.page(list(map(_job_from, stored)), limit, lambda job: (job.created_at, job.id))


def leftovers(view: View, job_ids: Sequence[str]) -> dict[str, Leftovers]:
    """The texts are read from the input itself, so they go when it is dropped or forgotten.

    A file needs none besides its ref, and what belongs to a session stays within it.
    """
    query = """
        UNWIND $ids AS id
        MATCH (j:Job {id: id}) WHERE j.space IN $readable
        RETURN id,
            EXISTS { (i:JobItem {job_id: id}) WHERE 0 <= i.position < $refused },
            EXISTS { (:Memory {link_job: id}) },
            COLLECT {
                MATCH (i:JobItem {job_id: id})
                WHERE i.position >= 0 AND i.failed AND i.space IN $readable AND i.session IS NULL
                    AND i.payload IS NOT NULL AND NOT j.kind IN ['documents', 'code']
                WITH i, i.position % $refused AS index ORDER BY index LIMIT $most
                RETURN [index, i.payload]
            },
            COLLECT {
                MATCH (m:Memory {link_job: id})
                WHERE m.space IN $readable AND m.lifetime <> 'session'
                RETURN [coalesce(m.ref, m.id), m.label] LIMIT $most
            }
        """
    rows = view.rows(query, ids=job_ids, refused=REFUSED_FROM, most=_MOST_QUOTED) if job_ids else []
    found = {}
    for job_id, holds_items, has_unlinked, payloads, labels in rows:
        texts = {index: _text_in(payload) for index, payload in payloads} | dict(labels)
        found[job_id] = Leftovers(holds_items, has_unlinked, texts)
    return found


def _text_in(payload: str) -> str:
    item = msgspec.json.decode(payload)
    return clip(item.get("content") or item.get("text") or item.get("message", ""), LABEL_CHARS)


def waiting_items(view: View, job_id: str, limit: int, chars: int) -> list[JobItem]:
    """Return the next items that fit in `chars`, and at least one. A manifest comes alone."""
    query = f"""
        MATCH (i:JobItem {{job_id: $job_id}}) USING INDEX i:JobItem(job_id, position)
        WHERE i.position >= 0 AND NOT i.failed AND i.space IN $readable
        WITH i ORDER BY i.job_id, i.position LIMIT $limit
        WITH collect(i) AS items
        UNWIND [i IN items WHERE i = items[0]
            OR (i.offset < items[0].offset + $chars AND i.position < {MANIFEST_POSITION})] AS i
        RETURN properties(i)
        """
    return view.many(JobItem, query, job_id=job_id, limit=limit, chars=chars)


def take_items(view: View, job_id: str, positions: Iterable[int]) -> set[int]:
    """Delete the items, and return the positions of those that still had their payload."""
    query = """
        UNWIND $positions AS position
        MATCH (i:JobItem {job_id: $job_id, position: position}) WHERE i.space IN $readable
        WITH i, position, i.payload IS NOT NULL AS whole
        DELETE i
        WITH position WHERE whole RETURN position
        """
    return set(view.column(query, job_id=job_id, positions=list(positions)))


def mark_item_failed(view: View, job_id: str, position: int, *, retriable: bool) -> None:
    """Keep a failed item out of the way of the others: for a retry, or else only to be quoted."""
    query = """
        MATCH (i:JobItem {job_id: $job_id, position: $position}) WHERE i.space IN $readable
        SET i.failed = true, i.position = $kept_at
        """
    kept_at = position if retriable else REFUSED_FROM + position
    view.run(query, job_id=job_id, position=position, kept_at=kept_at)


def requeue_failed_items(view: View, job_id: str) -> set[int]:
    """Put the failed items back in line, and return their positions."""
    query = """
        MATCH (i:JobItem {job_id: $job_id})
        WHERE 0 <= i.position < $refused AND i.failed AND i.space IN $readable
        SET i.failed = false RETURN i.position
        """
    return set(view.column(query, job_id=job_id, refused=REFUSED_FROM))


def drop_items(view: View, job_id: str) -> None:
    query = """
        MATCH (i:JobItem {job_id: $job_id}) WHERE i.position >= 0 AND i.space IN $readable
        DELETE i
        """
    view.run(query, job_id=job_id)


def blank_items(
    view: View, space: str, *, session: str | None, author: str | None, job: str | None
) -> None:
    """Erase the waiting input that would become memories of this session, author and job."""
    query = """
        MATCH (i:JobItem {space: $space}) MATCH (j:Job {id: i.job_id})
        WHERE i.space IN $readable AND ($job IS NULL OR j.id = $job)
            AND ($session IS NULL OR i.session = $session)
            AND ($author IS NULL OR i.author_key = $author OR toLower(j.user_name) = $author)
        REMOVE i.payload
        """
    view.run(query, space=space, session=session, author=author and author.casefold(), job=job)


# The functions below serve the workers, which have no Access yet, and none reads a job's input.
# Setting a job's id to itself takes its lock, so that the check that follows cannot go stale.


def claim(view: View, job_id: str, lease: str, until: int) -> JobRecord | None:
    """Take the lease on a job, unless it is no longer pending."""
    query = """
        MATCH (j:Job {id: $id}) SET j.id = $id
        WITH j WHERE j.state = 'pending'
        SET j.state = 'running', j.lease = $lease, j.due_at = $until, j.attempts = j.attempts + 1
        RETURN properties(j)
        """
    stored = view.value(query, id=job_id, lease=lease, until=until)
    return _job_from(stored) if stored else None


def in_line_with(view: View, job_id: str, queue: str) -> list[InLine]:
    """Return the jobs of the queue that wait only for a worker, oldest first.

    Return none if this job is of another queue.
    """
    query = """
        MATCH (:Job {id: $id, queue: $queue})
        MATCH (j:Job) WHERE j.due_at IS NOT NULL
            AND j.queue = $queue AND j.state = 'pending' AND NOT coalesce(j.is_paused, false)
        RETURN j.id, j.user_id, j.space, j.kind, j.source ORDER BY j.created_at
        """
    return [InLine(*row) for row in view.rows(query, id=job_id, queue=queue)]


def renew(view: View, job_id: str, lease: str, until: int) -> bool:
    """Return whether the lease is still held."""
    query = """
        MATCH (j:Job {id: $id}) SET j.id = $id
        WITH j WHERE j.lease = $lease
        SET j.due_at = CASE WHEN j.due_at < $until THEN $until ELSE j.due_at END
        RETURN true
        """
    return bool(view.value(query, id=job_id, lease=lease, until=until))


def release(view: View, job_id: str, lease: str, due_at: int, reason: str | None) -> None:
    """Put a job back in line, without counting the attempt."""
    query = """
        MATCH (j:Job {id: $id}) SET j.id = $id
        WITH j WHERE j.lease = $lease
        SET j.state = 'pending', j.lease = null, j.in_hand = null, j.due_at = $due_at,
            j.attempts = j.attempts - 1, j.error = $reason, j.is_paused = $reason IS NOT NULL
        """
    view.run(query, id=job_id, lease=lease, due_at=due_at, reason=reason)


def take_overdue(view: View, again_at: int, single_steps: int) -> list[tuple[str, str]]:
    """Return the id and queue of each job that nobody is working on, and postpone its due time.

    A job that was running has lost its worker. That counts against its current item, not the job.
    """
    query = """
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
        SET j.state = 'pending', j.lease = null, j.in_hand = null, j.due_at = $again_at,
            j.is_paused = false
        RETURN j.id, j.queue
        """
    return view.rows(query, now=now(), again_at=again_at, single_steps=single_steps)


def prune(view: View, before: int, limit: int) -> int:
    """Delete jobs that ended before then with no work left for a retry, and return how many."""
    query = """
        MATCH (j:Job) WHERE j.state IN $finished AND j.finished_at < $before
            AND NOT EXISTS { (i:JobItem {job_id: j.id}) WHERE 0 <= i.position < $refused }
            AND NOT (j.state = 'failed' AND EXISTS { (:Memory {link_job: j.id}) })
        WITH j LIMIT $limit
        CALL (j) { MATCH (i:JobItem {job_id: j.id}) WHERE i.position >= $refused DELETE i }
        DELETE j RETURN count(*)
        """
    ended = {"finished": list(FINISHED_STATES), "before": before}
    return int(view.value(query, limit=limit, refused=REFUSED_FROM, **ended))


def backlog(view: View) -> dict[str, Backlog]:
    """Return what waits or runs, by queue, on the whole server. An empty queue is left out."""
    query = "MATCH (j:Job) WHERE j.due_at IS NOT NULL RETURN j.queue, count(*), min(j.created_at)"
    return {queue: Backlog(count, oldest) for queue, count, oldest in view.rows(query)}


def failed_count(view: View) -> int:
    """Count the failed jobs that are still kept, on the whole server."""
    query = "MATCH (j:Job {state: 'failed'}) WHERE j.finished_at IS NOT NULL RETURN count(*)"
    return int(view.value(query))


def _properties(job: JobRecord) -> dict[str, Any]:
    report = msgspec.json.encode(job.report).decode()
    return asdict(job) | {"report": report, "is_empty": job.is_empty or None}


def _job_from(stored: dict[str, Any]) -> JobRecord:
    return msgspec.convert(stored | {"report": msgspec.json.decode(stored["report"])}, JobRecord)
