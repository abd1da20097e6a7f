"""Tells caches when a space was last written, in ticks of one clock for the whole store."""

from collections.abc import Iterable

from teamlore_graph.database import View


def last_write(view: View) -> int:
    """Return the tick of the latest write to any readable space."""
    query = "UNWIND $readable AS space MATCH (c:Clock {space: space}) RETURN max(c.tick)"
    return int(view.value(query) or 0)


def ticks(view: View, spaces: Iterable[str]) -> list[list[object]]:
    """Return the latest tick of each of the spaces that has been written, under an opaque name.

    The name holds the database's random id, so that no caller can work a tick out of its hash.
    """
    return view.column(
        """
        UNWIND $spaces AS space MATCH (c:Clock {space: space}) WHERE space IN $readable
        RETURN [elementId(c), c.tick] ORDER BY space
        """,
        spaces=list(spaces),
    )
