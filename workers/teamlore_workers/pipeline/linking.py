"""Links stored memories: to their entities, to what they cite, and to their neighbours."""

import dataclasses
from collections.abc import Sequence

from teamlore_core.errors import Misconfigured
from teamlore_graph import graphiti
from teamlore_graph.database import View
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.records import Record
from teamlore_graph.store import (
    episodes,
    handles,
    memories,
    neighbours,
    relations,
    retiring,
    writing,
)
from teamlore_graph.store.relations import Edge
from teamlore_workers import anchoring
from teamlore_workers.backend import Backend
from teamlore_workers.extract.changes import replaced_things
from teamlore_workers.extract.conflicts import worth_asking
from teamlore_workers.extract.references import reference_edges
from teamlore_workers.pipeline.entity_vectors import embed_what_is_new
from teamlore_workers.pipeline.studying import Findings, model_clashes, study

_NEIGHBOURS = 6
_ASKED_PER_NOTE = 3
_NEIGHBOUR_LIKENESS = 0.25


class Linker:
    """Links memories of one space: `study` does the slow work, `write` needs the lock."""

    def __init__(self, backend: Backend, space: str, *, thorough: bool) -> None:
        """With `thorough`, a model looks for clashes that the rules miss, at 15 ms a pair."""
        self._conflict_model = backend.conflict_model if thorough else None
        self._flags: list[Edge] = []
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
        # The rules need nearly the same words; the model can judge notes that are less alike.
        floor = index.calibration.cosine_at_likeness(
            0 if self._conflict_model else _NEIGHBOUR_LIKENESS
        )
        prose = [record for record in records if record.kind != "code"]
        near = neighbours.closest(view, index, prose, _NEIGHBOURS, floor)
        for record in records:
            found = near.get(record.id, [])
            # What a change replaces may be worded quite differently, but it names the old thing.
            if record.id not in bodies and (terms := replaced_things(record.content)):
                seen = {record.id, *(each.id for each in found)}
                found += [n for n in neighbours.naming(view, record, terms) if n.id not in seen]
            self._findings.append(study(record, bodies.get(record.id), found, index.calibration))
        self._ask_conflict_model()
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
            each.record.id: {handle for mention in each.mentions for handle in mention.handles}
            for each in findings
        }
        citing = {id_: names for id_, names in cited.items() if names or id_ in relinked}
        handles.set_citations(view, self._space, citing)
        bearers = handles.bearers(view, self._space, set().union(*cited.values()))
        edges = [
            edge
            for each in findings
            for edge in (*reference_edges(each.record, each.mentions, bearers), *each.edges)
        ]
        edges += [edge for edge in self._flags if edge.source in ids or edge.target in ids]
        unsettled = relations.withdraw(view, relinked)
        relations.add(view, edges)
        retiring.settle(view, unsettled + [e.source for e in edges if e.type == "SUPERSEDES"])
        anchoring.review(view, self._code_maps, [each.record for each in findings])
        writing.set_link_job(view, ids, None)
        return len(ids)

    def _ask_conflict_model(self) -> None:
        if self._conflict_model is None:
            return
        pairs = {
            (earlier.id, later.id): (earlier, later)
            for each in self._findings
            for earlier, later in each.undecided[:_ASKED_PER_NOTE]
            if worth_asking(earlier.content, later.content)
        }
        try:
            if pairs:
                self._flags = list(model_clashes(self._conflict_model.get(), list(pairs.values())))
        except Misconfigured as error:
            self.warnings.append(f"Only rules looked for contradictions. {error}")

    def _ask_llm(self) -> None:
        enriched, warnings = graphiti.enrich(self._settings, [f.episode for f in self._findings])
        self.warnings += warnings
        self._findings = [
            dataclasses.replace(findings, episode=episode)
            for findings, episode in zip(self._findings, enriched, strict=True)
        ]

    def _embed_what_is_new(self, view: View, findings: Sequence[Findings]) -> set[str]:
        return embed_what_is_new(
            view, self._model.embedder, [each.episode for each in findings], self._vectors
        )


def _is_same_version(stored: Record, studied: Record) -> bool:
    return (stored.link_job, stored.submitted_at) == (studied.link_job, studied.submitted_at)
