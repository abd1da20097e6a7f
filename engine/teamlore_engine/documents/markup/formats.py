"""Chooses the parser for a file by its suffix."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from teamlore_core.decoding import normal_text
from teamlore_engine.documents.markup.asciidoc import parse_asciidoc
from teamlore_engine.documents.markup.fields import with_header_as_fields
from teamlore_engine.documents.markup.front_matter import split_front_matter
from teamlore_engine.documents.markup.markdown import parse_inline, parse_markdown
from teamlore_engine.documents.markup.outline import Block, Outline, field_name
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


def parse_outline(ref: str, source: str) -> Outline:
    """Parse a whole file. Its front matter and its header become fields."""
    front, body = split_front_matter(tidied(source))
    fields = [Block("field", parse_inline(text), name=field_name(key)) for key, text in front]
    outline = parser_for(ref)(body)
    return Outline([*fields, *with_header_as_fields(outline.blocks)], outline.labels)


def parser_for(ref: str) -> Callable[[str], Outline]:
    return _PARSERS.get(PurePosixPath(split_ref(ref)[0]).suffix.lower(), parse_plain)


def tidied(source: str) -> str:
    """Remove what pasting leaves: no-break spaces that hide markup, and terminal colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", normal_text(source)).replace("\xa0", " ")
