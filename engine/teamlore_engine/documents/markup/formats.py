"""Parses a file in the markup of its suffix, or converts it to Markdown for the browser."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, starmap
from pathlib import PurePosixPath
from urllib.parse import quote

from teamlore_core.decoding import normal_text
from teamlore_core.models.memories import MemoryDetail
from teamlore_core.text import escaped, fenced
from teamlore_engine.documents.markup.asciidoc import parse_asciidoc
from teamlore_engine.documents.markup.fields import with_header_as_fields
from teamlore_engine.documents.markup.front_matter import split_front_matter
from teamlore_engine.documents.markup.markdown import parse_inline, parse_markdown
from teamlore_engine.documents.markup.outline import Block, Outline, Text, field_name
from teamlore_engine.documents.markup.plain import parse_plain
from teamlore_engine.documents.markup.restructuredtext import parse_restructuredtext
from teamlore_engine.documents.refs import split_ref

_PARSERS: dict[str, Callable[[str], Outline]] = {
    ".md": parse_markdown,
    ".markdown": parse_markdown,
    ".mdx": parse_markdown,
    ".rst": parse_restructuredtext,
    ".adoc": parse_asciidoc,
    ".asciidoc": parse_asciidoc,
}
_TITLE = re.compile(r"\s*+(?:#[ \t]+.*|.+\n={2,}[ \t]*)(?:\n|\Z)")
_CODE = re.compile(r"(`[^`\n]+`)")


def parse_outline(ref: str, source: str) -> Outline:
    """Parse a whole file. Its front matter and its header become fields."""
    front, body = split_front_matter(_tidied(source))
    fields = [Block("field", parse_inline(text), name=field_name(key)) for key, text in front]
    outline = _parser_for(ref)(body)
    return Outline([*fields, *with_header_as_fields(outline.blocks)], outline.labels)


def as_markdown(memory: MemoryDetail) -> str:
    """Return the memory's text without its title, which is shown separately."""
    if memory.text is None or memory.kind != "documents":
        return memory.content
    parse, body = _parser_for(memory.ref or ""), split_front_matter(_tidied(memory.text))[1]
    if parse is parse_markdown:
        return body[title.end() :] if (title := _TITLE.match(body)) else body
    blocks = _with_links_to_sections(parse(body))
    title_block = next((block for block in blocks if block.kind == "heading"), None)
    if title_block and title_block.text.plain == memory.title:
        blocks.remove(title_block)
    return "\n\n".join(
        ("\n" if kind in ("item", "field") else "\n\n").join(map(_block_markdown, run))
        for kind, run in groupby(blocks, key=lambda block: block.kind)
    )


def _parser_for(ref: str) -> Callable[[str], Outline]:
    return _PARSERS.get(PurePosixPath(split_ref(ref)[0]).suffix.lower(), parse_plain)


def _tidied(source: str) -> str:
    """Remove what pasting leaves: no-break spaces that hide markup, and terminal colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", normal_text(source)).replace("\xa0", " ")


def _with_links_to_sections(outline: Outline) -> list[Block]:
    """Point a link that names one of the text's own headings or labels at `#heading`."""
    headings = {
        each.text.plain: each.text.plain for each in outline.blocks if each.kind == "heading"
    }
    places = {field_name(name): at for name, at in (headings | outline.places).items()}

    def pointed(text: Text) -> Text:
        links = (
            replace(link, target=f"#{at}") if (at := places.get(field_name(link.target))) else link
            for link in text.links
        )
        return Text(text.plain, tuple(links))

    return [replace(block, text=pointed(block.text)) for block in outline.blocks]


def _block_markdown(block: Block) -> str:
    match block.kind:
        case "code":
            return fenced(block.text.plain)
        case "heading":
            return f"{'#' * min(max(block.level, 1), 6)} {_text_markdown(block.text)}"
        case "item":
            return f"- {_text_markdown(block.text)}"
        case "field":
            return f"- **{block.name.capitalize()}:** {_text_markdown(block.text)}"
        case "paragraph":
            return _text_markdown(block.text)


def _text_markdown(text: Text) -> str:
    return " ".join("".join(starmap(_piece_markdown, text.pieces())).split())


def _piece_markdown(plain: str, target: str | None) -> str:
    parts = _CODE.split(plain)
    shown = "".join(part if index % 2 else escaped(part) for index, part in enumerate(parts))
    return shown if target is None else f"[{shown}]({quote(target, safe='/:?#@&=%+,;~')})"
