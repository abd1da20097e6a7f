"""Loads the memories that recall has chosen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from teamlore_core.models.relations import MemoryRef, Relation
from teamlore_core.names import name_key
from teamlore_core.times import date_in_words
from teamlore_graph.database import View, packed
from teamlore_graph.records import Record, record_from
from teamlore_graph.store import disputes, lineage, relations
from teamlore_graph.store.vector_index import VectorIndex
from teamlore_graph.vectors import Vector

_RELATIONS_SHOWN = (8, 3)


@dataclass(frozen=True)
class Shown:
    record: Record
    passage: str | None
    terms: str
    cosine: float | None
    relations: list[Relation]
    rests_on_superseded: list[MemoryRef]
    disputed_by: list[MemoryRef]


def show(
    view: View,
    index: VectorIndex,
    chosen: Sequence[tuple[str, int]],
    vector: Vector | None,
    visible: list[str],
    at: int,
) -> dict[str, Shown]:
    """Load the chosen (memory id, chunk position) pairs with their passages and relations."""
    rows = view.value(
        f"""
        UNWIND $chosen AS chosen
        MATCH (c:Chunk {{position: chosen[1]}})-[:PART_OF]->(m:Memory {{id: chosen[0]}})
        WHERE m.audience IN $visible
        RETURN collect([properties(m), CASE WHEN c.text <> m.content THEN c.text END, c.terms,
            2 * vector.similarity.cosine(c.{index.property}, $vector) - 1,
            {relations.edges_around("m", _RELATIONS_SHOWN)},
            CASE WHEN EXISTS {{ (m)-[:DEPENDS_ON]->() }}
                THEN {lineage.superseded_foundations("m")} ELSE [] END,
            {disputes.disputing("m")}])
        """,
        chosen=chosen,
        vector=None if vector is None else packed(vector),
        visible=visible,
        at=at,
    )
    return {shown.record.id: shown for shown in map(_shown, rows)}


def passages(view: View, chosen: Sequence[tuple[str, int]]) -> dict[str, str]:
    """Return each chosen chunk with its date, and its headings or the turn before it."""
    rows = view.rows(
        """
        UNWIND $chosen AS chosen
        MATCH (c:Chunk {position: chosen[1]})-[:PART_OF]->(m:Memory {id: chosen[0]})
        WHERE m.space IN $readable
        OPTIONAL MATCH (before:Memory)-[:NEXT]->(m) WHERE before.audience = m.audience
        RETURN m.id, coalesce(right(before.content, 120) + ' ', '') + c.context + ' ' + c.text,
            CASE WHEN m.dated THEN m.valid_from END
        """,
        chosen=chosen,
    )
    return {id_: text if at is None else f"{date_in_words(at)}. {text}" for id_, text, at in rows}


def bots_and_texts(
    view: View, authors: Iterable[str], chosen: Sequence[tuple[str, int]]
) -> tuple[list[str], list[str]]:
    """Return those of the authors that are bots, and the texts of the chosen chunks."""
    ((bots, texts),) = view.rows(
        """
        RETURN COLLECT {
            UNWIND $names AS name MATCH (u:User {key: name[1]}) WHERE u.bot RETURN name[0]
        }, COLLECT {
            UNWIND $chosen AS chosen
            MATCH (c:Chunk {position: chosen[1]})-[:PART_OF]->(m:Memory {id: chosen[0]})
            WHERE m.space IN $readable
            RETURN coalesce(m.title + ' ', '') + c.text
        }
        """,
        names=[(name, name_key(name)) for name in authors],
        chosen=chosen,
    )
    return bots, texts


def _shown(row: list[Any]) -> Shown:
    stored, passage, terms, cosine, around, *references = row
    record = record_from(stored)
    related = relations.merged(record.reference(), around)
    foundations, disputing = ([MemoryRef(**each) for each in found] for found in references)
    return Shown(record, passage, terms, cosine, related, foundations, disputing)
