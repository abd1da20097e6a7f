"""The memories that a digest chooses from: those that are pinned, and the most used guidance."""

from teamlore_graph.database import View
from teamlore_graph.records import Record, record_from
from teamlore_graph.selection import Selection
from teamlore_graph.store import memories

# Uses are counted on each read, so only for so many of the latest records and of the latest notes.
_COUNTED = 2_000

# The other memories that cite `m` or build on it. Mere likeness is no use.
_USERS = """COUNT {
    MATCH (m)-[r:DEPENDS_ON|RELATED_TO|INFLUENCES]-(other)
    WHERE (endNode(r) = m) <> (type(r) = 'INFLUENCES') AND r.basis <> 'similarity'
        AND other.audience IN $audiences AND other.status = 'current'
    RETURN DISTINCT other
}"""


def pinned(view: View, selection: Selection) -> list[Record]:
    return memories.flagged(view, selection, "pinned_in", "m.recorded_at")


def most_used(view: View, selection: Selection, limit: int) -> list[tuple[Record, int]]:
    """Return lasting guidance, each with how often it was cited, built on, repeated or confirmed.

    Each audience gives up to `limit` records and as many notes. Of those that are used equally,
    decisions, rules and dead ends go first, and then the latest.
    """
    query = f"""
        UNWIND $audiences AS audience
        UNWIND ['documents', 'notes'] AS kind
        CALL (audience, kind) {{
            CALL (audience, kind) {{
                MATCH (m:Memory) USING INDEX m:Memory(notable_in, kind, valid_from)
                WHERE m.notable_in = audience AND m.kind = kind AND m.valid_from IS NOT NULL
                RETURN m ORDER BY m.notable_in DESC, m.kind DESC, m.valid_from DESC LIMIT $counted
                UNION
                MATCH (m:Memory) USING INDEX m:Memory(notable_in, repeats)
                WHERE kind = 'notes' AND m.notable_in = audience AND m.repeats > 0
                RETURN m ORDER BY m.notable_in DESC, m.repeats DESC LIMIT $limit
            }}
            WITH m WHERE m.kind = kind AND m.lifetime = 'persistent' AND {selection.on_memory("m")}
            WITH m, m.repeats + {_USERS} AS uses
            RETURN m, uses
            ORDER BY uses DESC, coalesce(m.decided_in, m.disfavoured_in) IS NULL, m.valid_from DESC
            LIMIT $limit
        }}
        RETURN properties(m), uses
        """
    rows = view.rows(query, counted=_COUNTED, limit=limit, **selection.parameters(view))
    return [(record_from(stored), uses) for stored, uses in rows]
