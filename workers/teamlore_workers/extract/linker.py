"""Links stored memories: to their entities, to what they cite, and to their neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from teamlore_core.errors import Misconfigured
from teamlore_core.models.code import CodeFile
from teamlore_engine.backend import Backend
from teamlore_engine.code import staleness
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.pipeline import suggestions
from teamlore_engine.pipeline.mentions import Mention, find_mentions
from teamlore_engine.pipeline.vectors import EpisodeWriter
from teamlore_engine.text.entities import find_entities, find_facts
from teamlore_graph import graphiti
from teamlore_graph.database import View
from teamlore_graph.entities import Entity, Episode
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, episodes, memories, relations, statuses
from teamlore_graph.store.neighbours import Neighbour
from teamlore_graph.store.relations import Edge
from teamlore_graph.vectors import Calibration
from teamlore_workers.extract.references import reference_edges
from teamlore_workers.extract.review_points import join_repeated

_RELATED_PER_MEMORY = 3
_RELATED_LIKENESS = 0.4


class Linker:
    """Links a batch of one space's memories. `extract` is slow, and `write` needs the lock."""

    def __init__(self, backend: Backend, space: str) -> None:
        self.warnings: list[str] = []
        self._backend = backend
        self._space = space
        self._writer = EpisodeWriter(backend.models.refresh(backend.database.unscoped))
        self._episodes: list[Episode] = []
        self._mentions: dict[str, list[Mention]] = {}
        self._near: dict[str, list[Neighbour]] = {}
        self._suggested: list[suggestions.Candidate] = []

    def extract(self, view: View, records: Sequence[Record]) -> None:
        bodies = memories.bodies(view, records)
        prose = [record for record in records if record.kind != "code"]
        self._near = suggestions.closest(view, self._writer.model.index, prose)
        for record in records:
            episode, self._mentions[record.id] = _extract(record, bodies.get(record.id))
            self._episodes.append(episode)
        self._find_conflicts(view, prose)
        # Private memories never go to an LLM, which a third party may run.
        is_shared = namespace_id_of(self._space) == self._space
        if prose and is_shared and self._backend.settings.llm_provider:
            self._episodes, warnings = graphiti.enrich(self._backend.settings, self._episodes)
            self.warnings += warnings
        self._writer.embed(view, self._episodes)

    def write(self, view: View) -> int:
        """Store the links, except of memories that changed meanwhile. Return how many are done."""
        if self._backend.models.refresh(view) is not self._writer.model:
            return 0  # A reindex has begun, and the next batch takes these up again.
        stored = memories.by_id(view, (each.record.id for each in self._episodes))
        batch = [
            replace(each, record=record)
            for each in self._episodes
            if (record := stored.get(each.record.id)) and _is_same_version(record, each.record)
        ]
        records = [each.record for each in batch]
        # Most memories are linked for the first time, and have no old links to remove.
        relinked = episodes.linked_before(view, (each.id for each in records))
        episodes.detach(view, relinked)
        self._writer.write(view, batch)
        self._write_relations(view, records, relinked)
        join_repeated(view, records, self._near, self._writer.model.index.calibration)
        staleness.review(view, self._backend.code_maps, records)
        memories.set_link_job(view, (each.id for each in records), None)
        return len(records)

    def _write_relations(self, view: View, records: list[Record], relinked: list[str]) -> None:
        cited = {
            each.id: {alias for mention in self._mentions[each.id] for alias in mention.aliases}
            for each in records
        }
        citing = {id_: names for id_, names in cited.items() if names or id_ in relinked}
        aliases.set_citations(view, self._space, citing)
        named = aliases.resolve(view, self._space, set().union(*cited.values()))
        calibration = self._writer.model.index.calibration
        edges: list[Edge] = []
        for each in records:
            edges += reference_edges(each, self._mentions[each.id], named)
            edges += _similarity_edges(each, self._near.get(each.id, []), calibration)
        affected = relations.withdraw(view, relinked)
        relations.add(view, edges)
        suggestions.store(view, self._suggested)
        statuses.recompute(view, affected + [e.source for e in edges if e.type == "SUPERSEDES"])

    def _find_conflicts(self, view: View, records: Sequence[Record]) -> None:
        model = self._backend.conflict_model
        if model and (found := suggestions.candidates(view, records, self._near)):
            try:
                self._suggested = suggestions.judge(model.get(), found)
            except Misconfigured as error:
                self.warnings.append(f"Notes were not compared for contradictions. {error}")


def _extract(record: Record, body: str | None) -> tuple[Episode, list[Mention]]:
    if record.kind == "code":
        file = msgspec.json.decode(body or "", type=CodeFile)
        files = [Entity(path, "File") for path in (file.ref, *file.imports)]
        return Episode(record, record.content, files, []), []
    if record.candidate:  # What it says counts for nothing yet.
        return Episode(record, record.content, [], []), []
    ref = record.ref if body else None  # Only a document has a body, in the markup of its ref.
    document = ParsedDocument(ref or "", body or record.content)
    # Mentions are read from the imported text, so that editing a revert does not undo it.
    is_edited = record.imported_content and not body
    as_sent = ParsedDocument("", record.imported_content or "") if is_edited else document
    entities = find_entities(f"{record.title or ''}\n\n{document.prose}", record.files)
    # Facts come from a document's decision only, since its context describes the past.
    facts = find_facts(record.content) if record.stated_status in ("current", "superseded") else []
    return Episode(record, body or record.content, entities, facts), find_mentions(record, as_sent)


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


def _is_same_version(stored: Record, extracted: Record) -> bool:
    return (stored.link_job, stored.submitted_at) == (extracted.link_job, extracted.submitted_at)
