"""Stores restored memories, and rebuilds what an archive leaves out: chunks, terms and aliases."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from teamlore_core.errors import Unavailable
from teamlore_core.models import archives
from teamlore_engine.codemap.anchors import anchor_keys
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.embedding.embedder import Embedder
from teamlore_engine.embedding.models import EmbeddingModel, EmbeddingModels, name_in_archives
from teamlore_engine.pipeline import drafts
from teamlore_engine.pipeline.aliases import aliases_of
from teamlore_engine.pipeline.drafts import Draft
from teamlore_engine.pipeline.mentions import find_mentions
from teamlore_engine.pipeline.vectors import embed, embed_entities
from teamlore_graph import mapping
from teamlore_graph.archives import load
from teamlore_graph.archives.load import Restore
from teamlore_graph.database import View
from teamlore_graph.entities import Entity, Episode, Fact
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, code, episodes, memories
from teamlore_graph.vectors import Matrix, Vector


class MemoryBatch:
    """The memories of one request. `prepare` does the slow work, and `write` needs the locks."""

    def __init__(
        self, models: EmbeddingModels, restore: Restore, batch: Sequence[archives.Memory]
    ) -> None:
        self._models = models
        self._model = models.current
        self._batch = batch
        self._drafts = {each.id: _draft(restore, each) for each in batch}
        self._episodes = {each.id: _episode(self._drafts[each.id].record, each) for each in batch}
        self._embedded: dict[str, memories.Embedded] = {}
        self._vectors: dict[str, list[float]] = {}

    def prepare(self, view: View, embedded_with: str | None) -> None:
        index = self._model.index
        is_same_model = embedded_with == name_in_archives(index)
        known = _vectors_in(self._batch, index.dimensions) if is_same_model else {}
        embedder = _CachedEmbedder(self._model.embedder, known)
        self._embedded = embed(EmbeddingModel(index, lambda: embedder), list(self._drafts.values()))
        embed_entities(view, self._model.embedder, list(self._episodes.values()), self._vectors)

    def write(self, view: View) -> None:
        from teamlore_graph import graphiti  # Slow to import, and the API needs it only here.

        if self._models.refresh(view) is not self._model:
            raise Unavailable("The embedding model has just changed. Try again.")
        records = _without_known_items(view, [draft.record for draft in self._drafts.values()])
        ready = [dataclasses.replace(self._embedded[each.id], record=each) for each in records]
        memories.put(view, self._model.index, ready)
        load.dismissals(view, self._batch)
        batch = [self._episodes[record.id] for record in records]
        known = embed_entities(view, self._model.embedder, batch, self._vectors)
        graphiti.write_episodes(view, batch, known, self._vectors)
        episodes.attach(view, [record.id for record in records])
        by_space: dict[str, list[Draft]] = defaultdict(list)
        for record in records:
            by_space[record.space].append(self._drafts[record.id])
        for space, drafted in by_space.items():
            _store_aliases(view, space, drafted)


class _CachedEmbedder:
    """An embedder that reuses the vectors that came with the file."""

    def __init__(self, embedder: Embedder, known: dict[str, Vector]) -> None:
        self._embedder = embedder
        self._known = known

    def embed_queries(self, texts: Sequence[str]) -> Matrix:
        return self._embedder.embed_queries(texts)

    def embed_passages(self, texts: Sequence[str]) -> Matrix:
        if missing := [text for text in texts if text not in self._known]:
            self._known.update(zip(missing, self._embedder.embed_passages(missing), strict=True))
        return np.array([self._known[text] for text in texts], np.float32)

    def fits(self, passage: str) -> bool:
        return self._embedder.fits(passage)


def _vectors_in(batch: Sequence[archives.Memory], dimensions: int) -> dict[str, Vector]:
    """Return the file's vectors, by their text, if they are unit vectors of the model's width."""
    vectors = {
        passage.text: np.frombuffer(passage.vector, "<f4")
        for memory in batch
        for passage in memory.passages
        if len(passage.vector) == 4 * dimensions
    }
    return {text: each for text, each in vectors.items() if abs(np.linalg.norm(each) - 1) < 0.01}


def _draft(restore: Restore, memory: archives.Memory) -> Draft:
    record = mapping.memory_to_stored(memory, restore.space(memory))
    drafts.validate_rules(record.check_rules)  # One that cannot be read would fail every check.
    if memory.owner in restore.renumbered:
        record.fingerprint = drafts.text_fingerprint(record.space, memory.text or memory.content)
        record.sent_fingerprint = None
    body = msgspec.json.encode(memory.code).decode() if memory.code else memory.text
    return drafts.redraft(drafts.with_text_keys(record), body)


def _episode(record: Record, memory: archives.Memory) -> Episode:
    facts = [
        Fact(_entity(each.subject), each.name, _entity(each.target), each.text, each.origin)
        for each in memory.facts
    ]
    entities = [_entity(each) for each in memory.entities]
    return Episode(record, memory.text or memory.content, entities, facts)


def _entity(entity: archives.Entity) -> Entity:
    return Entity(entity.name, entity.kind)


def _without_known_items(view: View, records: list[Record]) -> list[Record]:
    """Leave out each item whose source and ref are stored already, or came earlier."""
    stored = memories.having(view, "identity", (record.identity for record in records))
    identities = {each.identity for each in stored}
    new = []
    for record in records:
        if not (record.identity and record.identity in identities):
            identities.add(record.identity)
            new.append(record)
    return new


def _store_aliases(view: View, space: str, drafted: Sequence[Draft]) -> None:
    """Let `why` find the memories, and let later imports cite them and be cited by them."""
    names = {each.record.id: aliases_of(each.record, each.document) for each in drafted}
    aliases.set_names(view, space, {id_: each for id_, each in names.items() if each}, None)
    aliases.set_citations(view, space, {each.record.id: _cited(each) for each in drafted})
    aliases.set_anchors(view, space, {each.record.id: anchor_keys(each.record) for each in drafted})
    if any(each.code for each in drafted):
        code.mark_changed(view, space)


def _cited(draft: Draft) -> set[str]:
    if draft.code:
        return set()
    text = draft.record.imported_content or draft.record.content
    document = draft.document or ParsedDocument("", text)
    return {name for each in find_mentions(draft.record, document) for name in each.aliases}
