"""Links stored memories: to their entities, to what they cite, and to what they resemble."""

from collections.abc import Sequence
from dataclasses import dataclass

from teamlore_graph import graphiti
from teamlore_graph.database import View
from teamlore_graph.embedding.binding import Model
from teamlore_graph.graphiti import Episode
from teamlore_graph.records import Record
from teamlore_graph.store import episodes, handles, memories, relations, retiring, search, writing
from teamlore_graph.store.relations import Edge
from teamlore_workers.extract.entities import find_entities
from teamlore_workers.extract.mentions import Mention, find_mentions
from teamlore_workers.extract.references import reference_edges
from teamlore_workers.readers.document import ReadDocument

_RELATED_PER_MEMORY = 3
_RELATED_LIKENESS = 0.4


@dataclass(frozen=True)
class Findings:
    """What was found in one memory, before anything is written."""

    episode: Episode
    mentions: list[Mention]
    edges: list[Edge]

    @property
    def record(self) -> Record:
        return self.episode.record


class Linker:
    """Links memories of one space: `study` does the slow work, `write` needs the lock."""

    def __init__(self, model: Model, space: str) -> None:
        self._model = model
        self._space = space
        self._findings: list[Findings] = []
        self._vectors: dict[str, list[float]] = {}

    def study(self, view: View, records: Sequence[Record]) -> None:
        bodies = memories.bodies(view, records)
        index = self._model.index
        alike = search.alike(
            view,
            index,
            (record.id for record in records),
            _RELATED_PER_MEMORY,
            index.calibration.cosine_at_likeness(_RELATED_LIKENESS),
        )
        self._findings = [
            self._study(record, bodies.get(record.id), alike.get(record.id, []))
            for record in records
        ]
        self._embed_what_is_new(view, self._findings)

    def write(self, view: View) -> int:
        """Store the findings, except for memories that changed meanwhile; return how many."""
        stored = memories.by_id(view, (each.record.id for each in self._findings))
        findings = [each for each in self._findings if _is_as_studied(each.record, stored)]
        ids = [each.record.id for each in findings]

        episodes.detach(view, ids)
        known = self._embed_what_is_new(view, findings)
        graphiti.write_episodes(view, [each.episode for each in findings], known, self._vectors)
        episodes.attach(view, ids)

        cited = {
            each.record.id: {handle for mention in each.mentions for handle in mention.handles}
            for each in findings
        }
        handles.set_citations(view, self._space, cited)
        bearers = handles.bearers(view, self._space, set().union(*cited.values()))
        edges = [
            edge
            for each in findings
            for edge in (*reference_edges(each.record, each.mentions, bearers), *each.edges)
        ]
        unsettled = relations.withdraw(view, ids)
        relations.add(view, edges)
        unsettled += [edge.source for edge in edges if edge.type == "SUPERSEDES"]
        retiring.settle(view, unsettled)
        writing.set_link_job(view, ids, None)
        return len(ids)

    def _study(
        self, record: Record, body: str | None, alike: list[tuple[Record, float]]
    ) -> Findings:
        document = (
            ReadDocument(record.ref or "", body) if body else ReadDocument(".md", record.content)
        )
        entities = find_entities(f"{record.title or ''}\n\n{document.prose}", record.files)
        return Findings(
            Episode(record, body or record.content, entities, []),
            find_mentions(record.ref, document.sections),
            [self._similarity_edge(record, other, cosine) for other, cosine in alike],
        )

    def _similarity_edge(self, record: Record, other: Record, cosine: float) -> Edge:
        likeness = min(1.0, self._model.index.calibration.likeness(cosine))
        return Edge(
            type="RELATED_TO",
            source=record.id,
            target=other.id,
            basis="similarity",
            stated_in=record.id,
            origin="model",
            confidence=round(likeness, 2),
            evidence="Their texts are close in meaning.",
        )

    def _embed_what_is_new(self, view: View, findings: Sequence[Findings]) -> set[str]:
        """Embed facts and the names of new entities; return the entities that exist already."""
        entities = {e.uuid(self._space): e for each in findings for e in each.episode.entities}
        known = episodes.known_entities(view, entities)
        texts = {
            entity.name
            for each in findings
            for entity in each.episode.entities
            if entity.uuid(self._space) not in known
        }
        texts |= {fact.text for each in findings for fact in each.episode.facts}
        if missing := sorted(texts - self._vectors.keys()):
            vectors = self._model.embedder.embed_passages(missing)
            self._vectors.update(zip(missing, vectors.tolist(), strict=True))
        return known


def _is_as_studied(record: Record, stored: dict[str, Record]) -> bool:
    now = stored.get(record.id)
    return now is not None and (now.link_job, now.submitted_at) == (
        record.link_job,
        record.submitted_at,
    )
