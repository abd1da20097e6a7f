"""Stores restored memories, and rebuilds what an archive leaves out: chunks, terms and aliases."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from teamlore_core.errors import Unavailable
from teamlore_core.models import archives
from teamlore_core.times import to_micros
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.embedding.models import EmbeddingModels, name_in_archives
from teamlore_engine.pipeline import drafts
from teamlore_engine.pipeline.commit import store_aliases
from teamlore_engine.pipeline.drafts import Draft
from teamlore_engine.pipeline.mentions import find_mentions
from teamlore_engine.pipeline.plan import Step
from teamlore_engine.pipeline.vectors import EpisodeWriter, embed
from teamlore_graph import mapping
from teamlore_graph.archives.load import Restore
from teamlore_graph.database import View
from teamlore_graph.entities import Entity, Episode, Fact
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, dismissals, memories, usage
from teamlore_graph.store.usage import Use
from teamlore_graph.vectors import Vector


class MemoryBatch:
    """The memories of one request. Making it does the slow work, and `write` needs the locks."""

    def __init__(
        self,
        view: View,
        models: EmbeddingModels,
        restore: Restore,
        batch: Sequence[archives.Memory],
        embedded_with: str | None,
    ) -> None:
        model = models.current
        self._models, self._batch = models, batch
        self._drafts = {each.id: _draft(restore, each) for each in batch}
        self._episodes = {each.id: _episode(self._drafts[each.id].record, each) for each in batch}
        is_same_model = embedded_with == name_in_archives(model.index)
        known = _vectors_in(batch, model.index.dimensions) if is_same_model else {}
        self._embedded = embed(model, list(self._drafts.values()), known)
        self._writer = EpisodeWriter(model)
        self._writer.embed(view, list(self._episodes.values()))

    def write(self, view: View) -> None:
        model = self._models.refresh(view)
        if model is not self._writer.model:
            raise Unavailable("The embedding model has just changed. Try again.")
        records = _without_known_items(view, [draft.record for draft in self._drafts.values()])
        memories.put(view, model.index, [self._embedded[each.id] for each in records])
        for memory in self._batch:
            for each in memory.dismissals:
                dismissals.add(view, memory.id, each.kind, each.file, each.by, to_micros(each.at))
        usage.add(view, _counts_in(self._batch))
        self._writer.write(view, [self._episodes[each.id] for each in records])
        # These let `why` find the memories, and let later imports cite them and be cited by them.
        store_aliases(view, [Step(self._drafts[each.id], "created", each) for each in records])
        for space in {each.space for each in records}:
            cited = {e.id: _cited(self._drafts[e.id]) for e in records if e.space == space}
            aliases.set_citations(view, space, cited)


def _vectors_in(batch: Sequence[archives.Memory], dimensions: int) -> dict[str, Vector]:
    """Return the file's vectors, by their text, if they are unit vectors of the model's width."""
    vectors = {
        passage.text: np.frombuffer(passage.vector, "<f4")
        for memory in batch
        for passage in memory.passages
        if len(passage.vector) == 4 * dimensions
    }
    return {text: each for text, each in vectors.items() if abs(np.linalg.norm(each) - 1) < 0.01}


def _counts_in(batch: Sequence[archives.Memory]) -> Counter[Use]:
    counts: Counter[Use] = Counter()
    for memory in batch:
        for each in memory.usage:
            counts[Use(memory.id, each.event, to_micros(each.at), each.rule)] += each.count
    return counts


def _draft(restore: Restore, memory: archives.Memory) -> Draft:
    record = mapping.memory_to_stored(memory, restore.space(memory))
    drafts.validate_rules(record.check_rules)  # One that cannot be read would fail every check.
    if memory.owner in restore.renumbered:
        record.fingerprint = drafts.text_fingerprint(record.space, memory.text or memory.content)
        record.sent_fingerprint = None
    body = msgspec.json.encode(memory.code).decode() if memory.code else memory.text
    return drafts.redraft(drafts.with_text_keys(record), body)


def _episode(record: Record, memory: archives.Memory) -> Episode:
    entities = msgspec.convert(memory.entities, list[Entity], from_attributes=True)
    facts = msgspec.convert(memory.facts, list[Fact], from_attributes=True)
    return Episode(record, memory.text or memory.content, entities, facts)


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


def _cited(draft: Draft) -> set[str]:
    if draft.code:
        return set()
    text = draft.record.imported_content or draft.record.content
    document = draft.document or ParsedDocument("", text)
    return {name for each in find_mentions(draft.record, document) for name in each.aliases}
