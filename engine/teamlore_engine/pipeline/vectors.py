"""Cuts memories into chunks and embeds them, and embeds their entities and facts."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from teamlore_core import limits
from teamlore_core.cancellation import stop_if_cancelled
from teamlore_core.models.code import CodeFile, Export
from teamlore_core.text import clip, count_tokens, is_lead_in, sentence_spans
from teamlore_core.times import date_in_words
from teamlore_engine.documents.passages import passages_of
from teamlore_engine.documents.sections import Section
from teamlore_engine.embedding.models import EmbeddingModel
from teamlore_engine.pipeline.drafts import Draft
from teamlore_graph.database import View
from teamlore_graph.entities import Episode
from teamlore_graph.records import Chunk, Record
from teamlore_graph.store import episodes
from teamlore_graph.store.memories import Embedded
from teamlore_graph.vectors import Vector

Fits = Callable[[str], bool]

# Well under the limit: a vector of fewer topics finds its passage more surely.
_TARGET_TOKENS = 256
_CONTEXT_CHARS = 200
_LOOK_AHEAD = 50
_CERTAINLY_FITS_CHARS = 16
# One short passage finds a file as surely as several that list all its names, in half the time.
_GIST_CHARS = 600
_PARAGRAPH_END = re.compile(r"(?<![:：])\n\n")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]+")


def embed(
    model: EmbeddingModel, drafts: Sequence[Draft], known: Mapping[str, Vector] | None = None
) -> dict[str, Embedded]:
    """Return each draft's chunks and vectors, by its record's id. `known` vectors are by text."""
    if not drafts:
        return {}
    embedder = model.embedder
    chunked = [
        (d, _chunk_draft(d, embedder.fits) + _when_chunks(d.record, embedder.fits)) for d in drafts
    ]
    texts = dict.fromkeys(chunk.searched_text for _, chunks in chunked for chunk in chunks)
    vectors, embedded = dict(known or {}), {}
    if new := [text for text in texts if text not in vectors]:
        vectors.update(zip(new, embedder.embed_passages(new), strict=True))
    for draft, chunks in chunked:
        own = np.array([vectors[chunk.searched_text] for chunk in chunks], np.float32)
        embedded[draft.record.id] = Embedded(
            draft.record, draft.body, chunks, own, _keywords_of(draft), model.index.generation
        )
    return embedded


class EpisodeWriter:
    """Stores episodes. Call `embed` before taking the lock, to leave `write` little to embed."""

    def __init__(self, model: EmbeddingModel) -> None:
        self.model = model
        self._vectors: dict[str, list[float]] = {}

    def embed(self, view: View, batch: Sequence[Episode]) -> set[str]:
        """Embed the facts and the names of new entities. Return the ids of known entities."""
        named = [(e.uuid(each.record.space), e.name) for each in batch for e in each.all_entities]
        known = episodes.known_entities(view, (uuid for uuid, _ in named))
        texts = {name for uuid, name in named if uuid not in known}
        texts |= {fact.text for each in batch for fact in each.facts}
        if missing := sorted(texts - self._vectors.keys()):
            vectors = self.model.embedder.embed_passages(missing).tolist()
            self._vectors.update(zip(missing, vectors, strict=True))
        return known

    def write(self, view: View, batch: Sequence[Episode]) -> None:
        from teamlore_graph import graphiti  # Slow to import, and the API needs it only to restore.

        graphiti.write_episodes(view, batch, self.embed(view, batch), self._vectors)
        episodes.attach(view, [each.record.id for each in batch])


def _chunk_draft(draft: Draft, fits: Fits) -> list[Chunk]:
    """Return a memory's chunks. `fits` says whether the embedding model takes a text whole."""
    record = draft.record
    if draft.code:
        return _chunk_code(draft.code, fits)
    if draft.document:
        return chunk_sections(record.title or "", draft.document.sections, fits)
    context = f"{record.author}:" if record.kind == "conversation" else record.title or ""
    return chunk_text(context, record.content, fits)


def _when_chunks(record: Record, fits: Fits) -> list[Chunk]:
    """A `when` is embedded with the memory's opening. Alone, it is close to any short prompt."""
    return chunk_text(record.when, record.content, fits)[:1] if record.when else []


def _keywords_of(draft: Draft) -> str:
    """Return the words that a memory is searched by besides those of its chunks."""
    if file := draft.code:
        names = [export.name for export in file.exports]
        documented = dict.fromkeys(word for each in file.exports for word in each.summary.split())
        return " ".join([file.ref, *names, *file.words, *documented])
    record = draft.record
    words = [record.ref or ""] if draft.document else record.files[:20]
    day = date_in_words(record.valid_from) if record.dated else ""
    return " ".join([*words, day, record.when or ""])


def chunk_text(context: str, text: str, fits: Fits) -> list[Chunk]:
    """Return the text whole if it fits, and otherwise in pieces."""
    context = clip(context, _CONTEXT_CHARS)
    if _is_small(Chunk(context, text), fits):
        return [Chunk(context, text)]
    return list(_pack(context, _PARAGRAPH_END.split(text), fits))


def chunk_sections(title: str, sections: Sequence[Section], fits: Fits) -> list[Chunk]:
    """Return chunks that never span two sections; each knows its title and headings."""
    chunks: list[Chunk] = []
    for at, section in enumerate(sections, 1):
        paragraphs = list(passages_of(section, sections[at : at + _LOOK_AHEAD], _TARGET_TOKENS))
        if section.is_status and sum(map(len, paragraphs)) < 40:
            continue
        context = clip(" > ".join((title, *section.path)), _CONTEXT_CHARS)
        chunks += _pack(context, paragraphs, fits)
    return chunks or chunk_text("", title, fits)


def _pack(context: str, paragraphs: Sequence[str], fits: Fits) -> Iterator[Chunk]:
    """Join paragraphs up to the target size, and split those that are too long."""
    held: list[str] = []
    tokens = 0
    for paragraph in paragraphs:
        size = count_tokens(paragraph)
        if held and tokens + size > _TARGET_TOKENS:
            yield from _split_to_fit(context, "\n\n".join(held), fits)
            held, tokens = [], 0
        held.append(paragraph)
        tokens += size
    yield from _split_to_fit(context, "\n\n".join(held), fits)


def _split_to_fit(context: str, text: str, fits: Fits) -> Iterator[Chunk]:
    stop_if_cancelled()
    if not text.strip():
        return
    chunk = Chunk(context, text.strip("\n"))
    if len(text) <= _CERTAINLY_FITS_CHARS or _is_small(chunk, fits):
        yield chunk
        return
    middle = _break_near_middle(text)
    yield from _split_to_fit(context, text[:middle], fits)
    yield from _split_to_fit(context, text[middle:], fits)


def _is_small(chunk: Chunk, fits: Fits) -> bool:
    text = chunk.searched_text
    if len(text) > 16 * limits.CHUNK_TOKENS:  # Spares counting what cannot fit.
        return False
    return count_tokens(text) <= limits.CHUNK_TOKENS and fits(text)


def _break_near_middle(text: str) -> int:
    """Return where to cut: after a sentence if possible, or else after a line or a word.

    A lead-in is never parted from what follows it.
    """
    middle, reach = len(text) // 2, min(len(text) // 4, 1_000)
    start = middle - reach
    window = text[start : middle + reach]
    for breaks in (
        [begin for begin, _ in sentence_spans(window)[1:]],
        [at + 1 for at, char in enumerate(window) if char == "\n"],
        [at + 1 for at, char in enumerate(window) if char == " "],
    ):
        if allowed := [at for at in breaks if not is_lead_in(window[:at])]:
            return start + min(allowed, key=lambda at: abs(at - reach))
    return middle


def _chunk_code(file: CodeFile, fits: Fits) -> list[Chunk]:
    described = (_export_text(export, file) for export in file.exports if "." not in export.name)
    gist = clip(" ".join([file.summary, *described]), _GIST_CHARS)
    return chunk_text(_in_words(posixpath.splitext(file.ref)[0]), gist or file.ref, fits)


def _in_words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


def _export_text(export: Export, file: CodeFile) -> str:
    name = _in_words(export.name)
    return name if export.summary in file.summary else f"{name}: {export.summary}"
