"""A memory's text as Markdown, so that a reader of one markup can show them all."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from teamlore_core.markdown import escaped, fenced
from teamlore_core.models.memories import MemoryDetail
from teamlore_engine.documents.document import reader_for, tidied
from teamlore_engine.documents.markup.front_matter import split_front_matter
from teamlore_engine.documents.markup.markdown import read_markdown
from teamlore_engine.documents.markup.outline import Block, Text

_TITLE = re.compile(r"\s*+(?:#[ \t]+.*|.+\n={2,}[ \t]*)(?:\n|\Z)")
_CODE = re.compile(r"(`[^`\n]+`)")


def as_markdown(memory: MemoryDetail) -> str:
    """The title is left out, as the memory has it."""
    if memory.text is None or memory.kind != "documents":
        return memory.content
    read, body = reader_for(memory.ref or ""), split_front_matter(tidied(memory.text))[1]
    if read is read_markdown:
        return body[title.end() :] if (title := _TITLE.match(body)) else body
    blocks = read(body).blocks
    title_block = next((block for block in blocks if block.kind == "heading"), None)
    if title_block and title_block.text.plain == memory.title:
        blocks.remove(title_block)
    return "\n\n".join(_paragraphs(blocks))


def _paragraphs(blocks: list[Block]) -> Iterator[str]:
    for kind, run in groupby(blocks, key=lambda block: block.kind):
        yield ("\n" if kind in ("item", "field") else "\n\n").join(map(_block, run))


def _block(block: Block) -> str:
    match block.kind:
        case "code":
            return fenced(block.text.plain)
        case "heading":
            return f"{'#' * min(max(block.level, 1), 6)} {_inline(block.text)}"
        case "item":
            return f"- {_inline(block.text)}"
        case "field":
            return f"- **{block.name.capitalize()}:** {_inline(block.text)}"
        case "paragraph":
            return _inline(block.text)


def _inline(text: Text) -> str:
    parts, done = [], 0
    for link in text.links:
        target = quote(link.target, safe="/:?#@&=%+,;~")
        shown = _prose(text.plain[link.start : link.end])
        parts += [_prose(text.plain[done : link.start]), f"[{shown}]({target})"]
        done = link.end
    return " ".join("".join([*parts, _prose(text.plain[done:])]).split())


def _prose(plain: str) -> str:
    pieces = _CODE.split(plain)
    return "".join(piece if index % 2 else escaped(piece) for index, piece in enumerate(pieces))
