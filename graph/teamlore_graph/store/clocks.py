"""Tells caches when a space was last written, in ticks of one clock for the whole store."""

from teamlore_graph.database import View


def last_write(view: View) -> int:
    """Return the tick of the latest write to any readable space."""
    query = "UNWIND $readable AS space MATCH (c:Clock {space: space}) RETURN max(c.tick)"
    return int(view.value(query) or 0)
