"""Chunks drafts and embeds the chunks."""

from collections.abc import Sequence

from teamlore_core.times import date_in_words
from teamlore_engine.embedding.embedder import Embedder
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.pipeline.chunks import chunk_sections, chunk_text, code_chunks, code_keywords
from teamlore_engine.pipeline.drafts import Draft
from teamlore_graph.database import View
from teamlore_graph.entities import Episode
from teamlore_graph.records import Chunk
from teamlore_graph.store import episodes
from teamlore_graph.store.memories import Embedded


def embed_entities(
    view: View, embedder: Embedder, told: Sequence[Episode], vectors: dict[str, list[float]]
) -> set[str]:
    """Add facts and the names of new entities to `vectors`; return the entities that exist."""
    named = [(e.uuid(each.record.space), e.name) for each in told for e in each.all_entities]
    known = episodes.known_entities(view, (uuid for uuid, _ in named)) if named else set()
    texts = {name for uuid, name in named if uuid not in known}
    texts |= {fact.text for each in told for fact in each.facts}
    if missing := sorted(texts - vectors.keys()):
        vectors.update(zip(missing, embedder.embed_passages(missing).tolist(), strict=True))
    return known


def embed(model: EmbeddingModel, drafts: Sequence[Draft]) -> dict[str, Embedded]:
    """Return each draft's chunks and vectors, by the id of its record."""
    if not drafts:
        return {}
    embedder = model.embedder
    chunked = [(draft, _chunks(draft, embedder)) for draft in drafts]
    texts = [chunk.searched_text for _, chunks in chunked for chunk in chunks]
    vectors = embedder.embed_passages(texts)
    embedded, start = {}, 0
    for draft, chunks in chunked:
        own, start = vectors[start : start + len(chunks)], start + len(chunks)
        embedded[draft.record.id] = Embedded(
            draft.record, draft.body, chunks, own, _keywords(draft), model.index.generation
        )
    return embedded


def _chunks(draft: Draft, embedder: Embedder) -> list[Chunk]:
    record = draft.record
    if draft.code:
        return code_chunks(draft.code, embedder.fits)
    if draft.document:
        return chunk_sections(record.title or "", draft.document.sections, embedder.fits)
    context = f"{record.author}:" if record.kind == "conversation" else record.title or ""
    return chunk_text(context, record.content, embedder.fits)


def _keywords(draft: Draft) -> str:
    """Return what a memory can be searched by besides its text: its name, files and date."""
    record = draft.record
    if draft.code:
        return code_keywords(draft.code)
    words = [record.ref or ""] if draft.document else record.files[:20]
    return " ".join([*words, date_in_words(record.valid_from) if record.dated else ""])
