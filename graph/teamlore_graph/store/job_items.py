"""A job's input, which waits here until it is stored."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from teamlore_graph.database import View

# The manifest is kept as an item that comes after all the others.
MANIFEST_POSITION = 2**31


class Item(Struct, kw_only=True):
    """One redacted piece of input. `payload` is gone if its text has been forgotten meanwhile."""

    position: int
    space: str
    payload: str | None = None
    fingerprint: str | None = None
    session: str | None = None
    author_key: str | None = None


def waiting(view: View, job_id: str, limit: int, chars: int) -> list[Item]:
    """Return the next items that fit the size, and at least one. A manifest comes alone."""
    stored = view.column(
        """
        MATCH (i:JobItem {job_id: $job_id}) USING INDEX i:JobItem(job_id, position)
        WHERE i.position >= 0 AND NOT i.failed AND i.space IN $readable
        WITH i ORDER BY i.job_id, i.position LIMIT $limit
        WITH collect(i) AS items
        UNWIND [i IN items WHERE i = items[0]
            OR (i.offset < items[0].offset + $chars AND i.position < $manifest)] AS i
        RETURN properties(i)
        """,
        job_id=job_id,
        limit=limit,
        chars=chars,
        manifest=MANIFEST_POSITION,
    )
    return msgspec.convert(stored, list[Item])


def take(view: View, job_id: str, positions: Iterable[int]) -> set[int]:
    """Delete the items, and return the positions of those that still had their payload."""
    return set(
        view.column(
            """
            UNWIND $positions AS position
            MATCH (i:JobItem {job_id: $job_id, position: position}) WHERE i.space IN $readable
            WITH i, position, i.payload IS NOT NULL AS whole
            DELETE i
            WITH position WHERE whole RETURN position
            """,
            job_id=job_id,
            positions=list(positions),
        )
    )


def set_aside(view: View, job_id: str, position: int) -> None:
    """Keep a failed item for a retry, out of the way of the others."""
    view.run(
        """
        MATCH (i:JobItem {job_id: $job_id, position: $position}) WHERE i.space IN $readable
        SET i.failed = true
        """,
        job_id=job_id,
        position=position,
    )


def restore(view: View, job_id: str) -> set[int]:
    """Put the failed items back in line, and return their positions."""
    return set(
        view.column(
            """
            MATCH (i:JobItem {job_id: $job_id})
            WHERE i.position >= 0 AND i.failed AND i.space IN $readable
            SET i.failed = false RETURN i.position
            """,
            job_id=job_id,
        )
    )


def drop(view: View, job_id: str) -> None:
    view.run(
        """
        MATCH (i:JobItem {job_id: $job_id}) WHERE i.position >= 0 AND i.space IN $readable
        DELETE i
        """,
        job_id=job_id,
    )


def blank(
    view: View, space: str, *, session: str | None, author: str | None, job: str | None
) -> None:
    """Forget the waiting input that would become memories of this session, author and job."""
    view.run(
        """
        MATCH (i:JobItem {space: $space}) MATCH (j:Job {id: i.job_id})
        WHERE i.space IN $readable AND ($job IS NULL OR j.id = $job)
            AND ($session IS NULL OR i.session = $session)
            AND ($author IS NULL OR i.author_key = $author OR toLower(j.user_name) = $author)
        REMOVE i.payload
        """,
        space=space,
        session=session,
        author=author and author.casefold(),
        job=job,
    )
