"""Converts a document to Markdown, the one markup that the browser renders."""

import re
from itertools import groupby, starmap
from urllib.parse import quote

from teamlore_core.markdown import escaped, fenced
from teamlore_core.models.memories import MemoryDetail
from teamlore_engine.documents.markup.formats import parser_for, tidied
from teamlore_engine.documents.markup.front_matter import split_front_matter
from teamlore_engine.documents.markup.markdown import parse_markdown
from teamlore_engine.documents.markup.outline import Block, Text

_TITLE = re.compile(r"\s*+(?:#[ \t]+.*|.+\n={2,}[ \t]*)(?:\n|\Z)")
_CODE = re.compile(r"(`[^`\n]+`)")


def as_markdown(memory: MemoryDetail) -> str:
    """Return the memory's text without its title, which is shown separately."""
    if memory.text is None or memory.kind != "documents":
        return memory.content
    parse, body = parser_for(memory.ref or ""), split_front_matter(tidied(memory.text))[1]
    if parse is parse_markdown:
        return body[title.end() :] if (title := _TITLE.match(body)) else body
    blocks = parse(body).blocks
    title_block = next((block for block in blocks if block.kind == "heading"), None)
    if title_block and title_block.text.plain == memory.title:
        blocks.remove(title_block)
    return "\n\n".join(
        ("\n" if kind in ("item", "field") else "\n\n").join(map(_block, run))
        for kind, run in groupby(blocks, key=lambda block: block.kind)
    )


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
    return " ".join("".join(starmap(_piece, text.pieces())).split())


def _piece(plain: str, target: str | None) -> str:
    parts = _CODE.split(plain)
    shown = "".join(part if index % 2 else escaped(part) for index, part in enumerate(parts))
    return shown if target is None else f"[{shown}]({quote(target, safe='/:?#@&=%+,;~')})"
