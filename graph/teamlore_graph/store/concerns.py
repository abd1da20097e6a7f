"""Finds what a person should settle. Each query starts from the few, never from a whole space."""

from teamlore_graph.database import View

# An inbox is worked from the top, so it need not be read to the bottom.
_MOST = 1_000


def contradictions(view: View, audiences: list[str]) -> list[tuple[str, str]]:
    rows = view.rows(
        """
        MATCH (a)-[r:CONTRADICTS]->(b) USING SCAN r:CONTRADICTS
        WHERE a.audience IN $audiences AND b.audience IN $readable
            AND a.status = 'current' AND b.status = 'current'
        RETURN DISTINCT a.id, b.id ORDER BY a.id DESC LIMIT $most
        """,
        audiences=audiences,
        most=_MOST,
    )
    return [(source, target) for source, target in rows]


def stale(view: View, audiences: list[str]) -> list[str]:
    return view.column(
        """
        UNWIND $audiences AS audience
        MATCH (m:Memory) USING INDEX m:Memory(audience, stale)
        WHERE m.audience = audience AND m.stale IS NOT NULL
            AND m.space IN $readable AND m.status = 'current'
        RETURN m.id ORDER BY m.id DESC LIMIT $most
        """,
        audiences=audiences,
        most=_MOST,
    )


def on_superseded(view: View, audiences: list[str]) -> list[tuple[str, str]]:
    """Return current memories, each with a superseded one that it depends on directly."""
    rows = view.rows(
        """
        MATCH (base:Memory) USING INDEX base:Memory(disfavoured_in)
        WHERE base.disfavoured_in IN $readable AND base.status = 'superseded'
            AND base.audience IN $readable
        MATCH (m:Memory)-[:DEPENDS_ON]->(base)
        WHERE m.audience IN $audiences AND m.status = 'current'
            AND NOT EXISTS { (m)-[:SUPERSEDES]->(base) }
        RETURN DISTINCT m.id, base.id ORDER BY m.id DESC LIMIT $most
        """,
        audiences=audiences,
        most=_MOST,
    )
    return [(source, target) for source, target in rows]
