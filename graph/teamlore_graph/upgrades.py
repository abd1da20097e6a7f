"""Brings what release 0.1 stored in a space up to date, after a migration or a restore.

Each step may be cut short and repeated.
"""

from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.records import OVERRIDABLE, record_from
from teamlore_graph.store import retiring

_BATCH = 500


def from_format_1(view: View, space: str) -> None:
    _turn_guesses_into_suggestions(view, space)
    _settle_anew(view, space)
    _recover_overrides(view, space)
    view.run(
        "MATCH (t:Tombstone {space: $space}) SET t.at = coalesce(t.at, $now)",
        space=space,
        now=now(),
    )


def _turn_guesses_into_suggestions(view: View, space: str) -> None:
    view.run(
        """
        MATCH (later:Memory {space: $space})-[guess:SUPERSEDES {basis: 'comparison'}]->(earlier)
        CREATE (later)-[suggestion:CONTRADICTS]->(earlier)
        SET suggestion = properties(guess), suggestion.type = 'CONTRADICTS'
        DELETE guess
        """,
        space=space,
    )


def _settle_anew(view: View, space: str) -> None:
    """This also takes back what a successor retired ahead of its date."""
    query = "MATCH (m:Memory {space: $space}) WHERE m.successor_id IS NOT NULL RETURN m.id"
    retired = view.column(query, space=space)
    for start in range(0, len(retired), _BATCH):
        retiring.settle(view, retired[start : start + _BATCH])


def _recover_overrides(view: View, space: str) -> None:
    """An edit that left a document's text as it was is a person's, unless a merge made it."""
    rows = view.rows(
        """
        MATCH (e:Edit)-[:EDIT_OF]->(m:Memory {space: $space, kind: 'documents'})
        WHERE e.at > m.recorded_at AND NOT EXISTS {
            MATCH (sent:Edit)-[:EDIT_OF]->(m)
            WHERE sent.at >= e.at AND ('text' IN sent.changed OR 'ref' IN sent.changed) }
        UNWIND e.changed AS field
        WITH m, collect(DISTINCT field) AS fields
        RETURN properties(m), fields
        """,
        space=space,
    )
    for stored, fields in rows:
        record = record_from(stored)
        record.overridden = sorted({*record.overridden, *fields} & OVERRIDABLE.keys())
        view.run(
            "MATCH (m:Memory {id: $id}) SET m.overridden = $overridden, m.withheld = $withheld",
            id=record.id,
            overridden=record.overridden,
            withheld=record.properties()["withheld"],
        )
