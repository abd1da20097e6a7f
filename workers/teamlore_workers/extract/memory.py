"""Extracts one memory's entities, facts, mentions of other memories and similarity edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from teamlore_core.models.code import CodeFile
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.pipeline.mentions import Mention, find_mentions
from teamlore_engine.text.entities import find_entities
from teamlore_graph.entities import Entity, Episode
from teamlore_graph.records import Record
from teamlore_graph.store.neighbours import Neighbour
from teamlore_graph.store.relations import Edge
from teamlore_graph.vectors import Calibration
from teamlore_workers.extract.facts import find_facts

_RELATED_PER_MEMORY = 3
_RELATED_LIKENESS = 0.4


@dataclass(frozen=True)
class Extraction:
    episode: Episode
    mentions: list[Mention]
    similarities: list[Edge]

    @property
    def record(self) -> Record:
        return self.episode.record


def extract(
    record: Record, body: str | None, neighbours: Sequence[Neighbour], calibration: Calibration
) -> Extraction:
    if record.kind == "code":
        file = msgspec.json.decode(body or "", type=CodeFile)
        files = [Entity(path, "File") for path in (file.ref, *file.imports)]
        return Extraction(Episode(record, record.content, files, []), [], [])
    ref = record.ref if body else None  # Only a document has a body, in the markup of its ref.
    document = ParsedDocument(ref or "", body or record.content)
    # Mentions are read from the imported text, so that editing a revert does not undo it.
    is_edited = record.imported_content and not body
    as_sent = ParsedDocument("", record.imported_content or "") if is_edited else document
    entities = find_entities(f"{record.title or ''}\n\n{document.prose}", record.files)
    # Facts come from a document's decision only, since its context describes the past.
    facts = find_facts(record.content) if record.stated_status in ("current", "superseded") else []
    return Extraction(
        Episode(record, body or record.content, entities, facts),
        find_mentions(record, as_sent),
        list(_similarity_edges(record, neighbours, calibration)),
    )


def _similarity_edges(
    record: Record, neighbours: Sequence[Neighbour], calibration: Calibration
) -> Iterator[Edge]:
    for other in neighbours[:_RELATED_PER_MEMORY]:
        likeness = min(1.0, calibration.likeness(other.cosine))
        if likeness >= _RELATED_LIKENESS:
            yield Edge(
                type="RELATED_TO",
                source=record.id,
                target=other.id,
                basis="similarity",
                stated_in=record.id,
                origin="model",
                confidence=round(likeness, 2),
                evidence="Their texts are close in meaning.",
            )
