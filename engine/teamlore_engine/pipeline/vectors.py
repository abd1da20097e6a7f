"""Embeds memories, and the entities and facts that they mention."""

from collections.abc import Sequence

from teamlore_engine.embedding.embedder import Embedder
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.pipeline.chunks import chunk_draft, keywords_of
from teamlore_engine.pipeline.drafts import Draft
from teamlore_graph.database import View
from teamlore_graph.entities import Episode
from teamlore_graph.store import episodes
from teamlore_graph.store.memories import Embedded


def embed(model: EmbeddingModel, drafts: Sequence[Draft]) -> dict[str, Embedded]:
    """Return each draft's chunks and vectors, by the id of its record."""
    if not drafts:
        return {}
    embedder = model.embedder
    chunked = [(draft, chunk_draft(draft, embedder.fits)) for draft in drafts]
    texts = [chunk.searched_text for _, chunks in chunked for chunk in chunks]
    vectors = embedder.embed_passages(texts)
    embedded, start = {}, 0
    for draft, chunks in chunked:
        own, start = vectors[start : start + len(chunks)], start + len(chunks)
        embedded[draft.record.id] = Embedded(
            draft.record, draft.body, chunks, own, keywords_of(draft), model.index.generation
        )
    return embedded


def embed_entities(
    view: View, embedder: Embedder, batch: Sequence[Episode], vectors: dict[str, list[float]]
) -> set[str]:
    """Add facts and the names of new entities to `vectors`. Return the ids of known entities."""
    named = [(e.uuid(each.record.space), e.name) for each in batch for e in each.all_entities]
    known = episodes.known_entities(view, (uuid for uuid, _ in named)) if named else set()
    texts = {name for uuid, name in named if uuid not in known}
    texts |= {fact.text for each in batch for fact in each.facts}
    if missing := sorted(texts - vectors.keys()):
        vectors.update(zip(missing, embedder.embed_passages(missing).tolist(), strict=True))
    return known
