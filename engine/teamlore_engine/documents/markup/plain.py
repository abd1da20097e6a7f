"""Parses plain text, where a heading is underlined, or is a well-known word alone on its line."""

import re
from collections.abc import Iterator

from teamlore_engine.documents.markup.fields import prose_blocks
from teamlore_engine.documents.markup.outline import Block, Outline, Text

_RULE = re.compile(r"([=~*#-])\1{2,}")
_HASHED = re.compile(r"(#{1,6}) +(\S.*)")
_BULLET = re.compile(r"(?:[*•-]|\d+[.)]) +(.*)")
_SECTION = re.compile(
    r"(?:\d+\.? )?(status|context|background|problem|summary|abstract|motivation|decision|rationale"
    r"|consequences|alternatives(?: considered)?|(?:considered |rejected )?options|references):?",
    re.IGNORECASE,
)
_TITLE_CHARS = 120


def parse_plain(source: str) -> Outline:
    blocks = list(_blocks([line.strip() for line in source.split("\n")]))
    # A short first line that is no sentence is the title.
    if len(blocks) > 1 and blocks[0].kind in ("paragraph", "item"):
        first = source.strip().partition("\n")[0].strip()
        is_one_line = "\n" not in blocks[0].text.plain.strip()
        if is_one_line and len(first) <= _TITLE_CHARS and not first.endswith((".", ":")):
            blocks[0] = Block("heading", Text(first), level=1)
    return Outline(blocks)


def _blocks(lines: list[str]) -> Iterator[Block]:
    pending: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        heading = _heading(line, following)
        ends_paragraph = heading or not line or _RULE.fullmatch(line)
        if ends_paragraph or _BULLET.fullmatch(line):
            yield from _paragraph(pending)
            pending = []
        if heading:
            yield heading
        elif not ends_paragraph:
            pending.append(line)
    yield from _paragraph(pending)


def _heading(line: str, following: str) -> Block | None:
    if hashed := _HASHED.fullmatch(line):
        return Block("heading", Text(hashed[2]), level=len(hashed[1]))
    if section := _SECTION.fullmatch(line):
        return Block("heading", Text(section[1]), level=2)
    if line and _RULE.fullmatch(following) and not _RULE.fullmatch(line):
        return Block("heading", Text(line), level=1 if following[0] in "=#" else 2)
    return None


def _paragraph(lines: list[str]) -> Iterator[Block]:
    if lines and (bullet := _BULLET.fullmatch(lines[0])):
        yield from prose_blocks(Text("\n".join([bullet[1], *lines[1:]])), lists=1)
    elif lines:
        yield from prose_blocks(Text("\n".join(lines)))
