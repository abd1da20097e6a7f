"""Finds what one stored memory is about, what it cites, and how it stands to its neighbours."""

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
class Findings:
    episode: Episode
    mentions: list[Mention]
    edges: list[Edge]

    @property
    def record(self) -> Record:
        return self.episode.record


def study(
    record: Record, body: str | None, neighbours: Sequence[Neighbour], calibration: Calibration
) -> Findings:
    if record.kind == "code":
        file = msgspec.json.decode(body or "", type=CodeFile)
        files = [Entity(path, "File") for path in (file.ref, *file.imports)]
        return Findings(Episode(record, record.content, files, []), [], [])
    document = (
        ParsedDocument(record.ref or "", body) if body else ParsedDocument("", record.content)
    )
    # An edit of a revert's text must not undo the revert.
    is_edited = record.imported_content and not body
    as_sent = ParsedDocument("", record.imported_content or "") if is_edited else document
    entities = find_entities(f"{record.title or ''}\n\n{document.prose}", record.files)
    # Only a document's decision speaks of what holds; its context tells of what used to.
    facts = find_facts(record.content) if record.stated_status in ("current", "superseded") else []
    return Findings(
        Episode(record, body or record.content, entities, facts),
        find_mentions(record, as_sent),
        list(_similarities(record, neighbours, calibration)),
    )


def _similarities(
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
