"""Temporary memories: those of a task or a session, and those that wait for review."""

from collections.abc import Collection, Iterable

from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.keys import ended_audience
from teamlore_graph.records import Record
from teamlore_graph.store.memories import COPY_FILTER_FIELDS


def temporary(
    view: View,
    spaces: Iterable[str],
    *,
    task: str | None = None,
    session: str | None = None,
    worktree: str | None = None,
) -> list[Record]:
    """Return the live memories of a task or, without one, of a session or worktree."""
    query = """
        UNWIND $spaces AS space
        MATCH (m:Memory {fleeting_in: space}) WHERE space IN $readable AND m.ended_at IS NULL
            AND m.lifetime = CASE WHEN $task IS NULL THEN 'session' ELSE 'task' END
            AND ($task IS NULL OR m.task = $task) AND ($session IS NULL OR m.session = $session)
            AND ($worktree IS NULL OR m.worktree = $worktree)
        RETURN properties(m) ORDER BY m.recorded_at
        """
    return view.many(
        Record, query, spaces=list(spaces), task=task, session=session, worktree=worktree
    )


def task_names(view: View, spaces: Iterable[str]) -> list[str]:
    """Return the tasks that have live memories."""
    query = """
        UNWIND $spaces AS space
        MATCH (m:Memory {fleeting_in: space})
        WHERE space IN $readable AND m.lifetime = 'task' AND m.ended_at IS NULL
        RETURN DISTINCT m.task
        """
    return view.column(query, spaces=list(spaces))


def in_review(view: View, spaces: Iterable[str]) -> list[Record]:
    query = """
        UNWIND $spaces AS space
        MATCH (m:Memory {reviewed_in: space}) WHERE space IN $readable RETURN properties(m)
        """
    return view.many(Record, query, spaces=list(spaces))


def end(view: View, records: Iterable[Record], offered: Collection[str]) -> None:
    """Hide memories from recall and deduplication, and keep those `offered` for review.

    Hold the space's lock.
    """
    query = f"""
        UNWIND $ending AS ending
        MATCH (m:Memory {{id: ending[0]}}) WHERE m.space IN $readable
        SET m.ended_at = $now, m.audience = ending[1], m.in_review = m.id IN $offered,
            m.reviewed_in = CASE WHEN m.id IN $offered THEN m.space END
        REMOVE m.text_key, m.wording_key, m.notable_in, m.decided_in
        WITH m MATCH (c:Chunk)-[:PART_OF]->(m) SET {COPY_FILTER_FIELDS}
        """
    ending = [[record.id, ended_audience(record.space)] for record in records]
    view.run(query, ending=ending, offered=list(offered), now=now())


# The functions below search all spaces for a background sweep, and so return only ids.


def expired(view: View, idle_since: int, ended_before: int) -> list[tuple[str, list[str]]]:
    """Return, by space, the memories of idle sessions and of long-closed tasks."""
    query = """
        MATCH (m:Memory) WHERE m.fleeting_in IS NOT NULL
            AND (m.lifetime = 'session' OR (m.ended_at < $ended_before AND NOT m.in_review))
        WITH m.space AS space, m.audience AS audience, m.lifetime AS lifetime,
            collect(m.id) AS ids, max(m.updated_at) AS latest
        WHERE lifetime = 'task' OR latest < $idle_since
        RETURN space, ids
        """
    return view.rows(query, idle_since=idle_since, ended_before=ended_before)


def outliving_their_task(view: View) -> list[tuple[str, list[str]]]:
    """Return, by space, live memories of closed tasks: personal ones, and captures sent late."""
    query = """
        MATCH (m:Memory)
        WHERE m.fleeting_in IS NOT NULL AND m.lifetime = 'task' AND m.ended_at IS NULL
        MATCH (t:Task {key: split(m.space, '_')[0] + ' ' + m.task})
        WHERE t.closed_at >= m.submitted_at
            OR (NOT t.open AND m.captured IS NOT NULL AND t.closed_at >= m.valid_from)
        RETURN m.space, collect(m.id)
        """
    return view.rows(query)


def unmerged(view: View, before: int) -> list[tuple[str, list[str]]]:
    """Return, by space, the notes of side branches that were last sent before that time."""
    query = "MATCH (m:Memory) WHERE m.unmerged_since < $before RETURN m.space, collect(m.id)"
    return view.rows(query, before=before)
