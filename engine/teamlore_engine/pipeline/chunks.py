"""What a file of the code map is searched by."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from teamlore_core import limits
from teamlore_core.models.code import CodeFile, Export
from teamlore_core.sentences import clip, sentence_spans
from teamlore_core.tokens import count_tokens
from teamlore_engine.documents.markup.outline import Block
from teamlore_engine.documents.sections import Section
from teamlore_graph.records import Chunk

Fits = Callable[[str], bool]

# Well under the limit: a vector of fewer topics finds its passage more surely.
_TARGET_TOKENS = 256
_CONTEXT_CHARS = 200
_CERTAINLY_FITS_CHARS = 16


def chunk_text(context: str, text: str, fits: Fits) -> list[Chunk]:
    """Return the text whole if it fits, and otherwise in pieces."""
    context = clip(context, _CONTEXT_CHARS)
    if _is_small(Chunk(context, text), fits):
        return [Chunk(context, text)]
    return list(_packed(context, text.split("\n\n"), fits))


def chunk_sections(title: str, sections: Sequence[Section], fits: Fits) -> list[Chunk]:
    """Return chunks that never span two sections; each knows its title and headings."""
    chunks: list[Chunk] = []
    for section in sections:
        paragraphs = [text for block in section.blocks if (text := _shown(block))]
        if section.is_status and sum(map(len, paragraphs)) < 40:
            continue
        context = clip(" > ".join((title, *section.path)), _CONTEXT_CHARS)
        chunks += _packed(context, paragraphs, fits)
    return chunks or chunk_text("", title, fits)


def _shown(block: Block) -> str:
    text = block.text.plain.strip("\n")
    if not text.strip() or block.name in ("status", "date", "title"):
        return ""
    if block.kind == "field":
        return f"{block.name}: {text}"
    return f"- {text}" if block.kind == "item" else text


def _packed(context: str, paragraphs: Sequence[str], fits: Fits) -> Iterator[Chunk]:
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
    middle, reach = len(text) // 2, min(len(text) // 4, 1_000)
    start = middle - reach
    window = text[start : middle + reach]
    for breaks in (
        [begin for begin, _ in sentence_spans(window)[1:]],
        [at + 1 for at, char in enumerate(window) if char == "\n"],
        [at + 1 for at, char in enumerate(window) if char == " "],
    ):
        if breaks:
            return start + min(breaks, key=lambda at: abs(at - reach))
    return middle


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]+")
# One short passage finds a file as surely as several that list all its names, in half the time.
_GIST_CHARS = 600


def code_chunks(file: CodeFile, fits: Fits) -> list[Chunk]:
    described = (_described(export, file) for export in file.exports if "." not in export.name)
    gist = clip(" ".join([file.summary, *described]), _GIST_CHARS)
    return chunk_text(in_words(posixpath.splitext(file.ref)[0]), gist or file.ref, fits)


def code_keywords(file: CodeFile) -> str:
    """Return what the gist has no room for: members, the rest of the docs, and identifiers."""
    documented = dict.fromkeys(word for export in file.exports for word in export.summary.split())
    return " ".join([file.ref, *(export.name for export in file.exports), *file.words, *documented])


def in_words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


def _described(export: Export, file: CodeFile) -> str:
    name = in_words(export.name)
    return name if export.summary in file.summary else f"{name}: {export.summary}"
