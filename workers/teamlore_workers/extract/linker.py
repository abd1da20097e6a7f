"""Links stored memories: to their entities, to what they cite, and to their neighbours."""

import dataclasses
from collections.abc import Mapping, Sequence

from teamlore_core.errors import Misconfigured
from teamlore_engine.backend import Backend
from teamlore_engine.code import staleness
from teamlore_engine.pipeline import suggestions
from teamlore_engine.pipeline.vectors import embed_entities
from teamlore_graph import graphiti
from teamlore_graph.database import View
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, episodes, memories, relations, statuses
from teamlore_graph.store.neighbours import Neighbour
from teamlore_workers.extract.references import reference_edges
from teamlore_workers.extract.studying import Findings, study


class Linker:
    """Links memories of one space: `study` does the slow work, `write` needs the lock."""

    def __init__(self, backend: Backend, space: str) -> None:
        self._conflict_model = backend.conflict_model
        self._suggested: list[suggestions.Suggestion] = []
        self._settings = backend.settings
        self._code_maps = backend.code_maps
        self._models = backend.models
        self._model = backend.models.current
        self._space = space
        self._findings: list[Findings] = []
        self._vectors: dict[str, list[float]] = {}
        self.warnings: list[str] = []

    def study(self, view: View, records: Sequence[Record]) -> None:
        bodies = memories.bodies(view, records)
        self._model = self._models.refresh(view)
        index = self._model.index
        prose = [record for record in records if record.kind != "code"]
        near = suggestions.closest(view, index, prose)
        self._findings = [
            study(record, bodies.get(record.id), near.get(record.id, []), index.calibration)
            for record in records
        ]
        self._compare(view, prose, near)
        # Private memories never go to an LLM, which may be someone else's.
        if prose and self._settings.llm_provider and namespace_id_of(self._space) == self._space:
            self._ask_llm()
        self._embed_what_is_new(view, self._findings)

    def write(self, view: View) -> int:
        """Store the findings, except for memories that changed meanwhile; return how many."""
        if self._models.refresh(view) is not self._model:
            return 0  # A reindex has begun; the next batch studies these again.
        stored = memories.by_id(view, (each.record.id for each in self._findings))
        findings = [
            dataclasses.replace(each, episode=dataclasses.replace(each.episode, record=record))
            for each in self._findings
            if (record := stored.get(each.record.id)) and _is_same_version(record, each.record)
        ]
        ids = [each.record.id for each in findings]

        # Most are linked for the first time, and have nothing to take back.
        relinked = episodes.linked_before(view, ids)
        episodes.detach(view, relinked)
        known = self._embed_what_is_new(view, findings)
        graphiti.write_episodes(view, [each.episode for each in findings], known, self._vectors)
        episodes.attach(view, ids)

        cited = {
            each.record.id: {handle for mention in each.mentions for handle in mention.aliases}
            for each in findings
        }
        citing = {id_: names for id_, names in cited.items() if names or id_ in relinked}
        aliases.set_citations(view, self._space, citing)
        bearers = aliases.resolve(view, self._space, set().union(*cited.values()))
        edges = [
            edge
            for each in findings
            for edge in (*reference_edges(each.record, each.mentions, bearers), *each.edges)
        ]
        unsettled = relations.withdraw(view, relinked)
        relations.add(view, edges)
        suggestions.store(view, self._suggested)
        statuses.recompute(view, unsettled + [e.source for e in edges if e.type == "SUPERSEDES"])
        staleness.review(view, self._code_maps, [each.record for each in findings])
        memories.set_link_job(view, ids, None)
        return len(ids)

    def _compare(
        self, view: View, records: Sequence[Record], near: Mapping[str, Sequence[Neighbour]]
    ) -> None:
        if self._conflict_model and (found := suggestions.candidates(view, records, near)):
            try:
                self._suggested = suggestions.judge(self._conflict_model.get(), found)
            except Misconfigured as error:
                self.warnings.append(f"Notes were not compared for contradictions. {error}")

    def _ask_llm(self) -> None:
        enriched, warnings = graphiti.enrich(self._settings, [f.episode for f in self._findings])
        self.warnings += warnings
        self._findings = [
            dataclasses.replace(findings, episode=episode)
            for findings, episode in zip(self._findings, enriched, strict=True)
        ]

    def _embed_what_is_new(self, view: View, findings: Sequence[Findings]) -> set[str]:
        return embed_entities(
            view, self._model.embedder, [each.episode for each in findings], self._vectors
        )


def _is_same_version(stored: Record, studied: Record) -> bool:
    return (stored.link_job, stored.submitted_at) == (studied.link_job, studied.submitted_at)
