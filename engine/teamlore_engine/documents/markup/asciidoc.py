"""Parses the parts of AsciiDoc that records use, as no maintained library yields a tree."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from teamlore_engine.documents.markup.fields import prose_blocks, table_blocks
from teamlore_engine.documents.markup.outline import Block, Outline, Text, field_name

_HEADING = re.compile(r"(={1,6}|#{1,6})[ \t]+(\S.*)")
_ATTRIBUTE = re.compile(r":([\w-]+):(?:[ \t]+(.*))?")
# Only short values are substituted for `{name}`, so that a text cannot grow much.
_SHORT_ATTRIBUTE = re.compile(r"^:([\w-]{3,}):[ \t]+(.{1,40})$", re.MULTILINE)
_TERM = re.compile(r"(\w[\w -]{0,40})::(?:[ \t]+(.*))?")
_ITEM = re.compile(r"[ \t]*(?:[*.-]{1,5}|\d+\.)[ \t]+(.*)")
_ANCHOR = re.compile(r"\[\[([\w:.-]+)(?:,.*)?\]\]|\[#([\w:.-]++).*\]")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```|\|={3,}")
_DECORATION = re.compile(r"//.*|\[[^\]]*\]|={4,}|\*{4,}|_{4,}|--|\+|'{3,}|\w+::\S*\[.*\]")
_LINK = re.compile(
    r"(?:(?:link|xref):|(?=https?://))(?P<target>[^\s\[]{1,500}+)\[(?P<text>[^\]]{0,500}+)\]"
    r"|<<(?P<anchor>[^,<>]{1,500}+)(?:,\s*(?P<caption>[^<>]{1,500}+))?>>"
)
# What is struck out, and images.
_UNREAD = re.compile(r"\[\.?line-through\]#[^#\n]*+#|\bimage:[^\s\[]{1,500}+\[[^\]\n]{0,500}+\]")
_EMPHASIS = re.compile(r"(?<!\w)(\*{1,2}|_{1,2})(?=\S)([^*_\n]{1,200})\1(?!\w)")


def parse_asciidoc(source: str) -> Outline:
    values = dict(_SHORT_ATTRIBUTE.findall(source))
    source = re.sub(r"\{([\w-]+)\}", lambda use: values.get(use[1], use[0]), source)
    lines = source.split("\n")
    labels, places, heading = [], {}, ""
    for line, following in pairwise([*lines, ""]):
        if found := _HEADING.fullmatch(following):
            heading = found[2]
        if anchor := _ANCHOR.fullmatch(line):
            labels.append(anchor[1] or anchor[2])
            places[labels[-1]] = heading
    return Outline(list(_blocks(map(str.rstrip, lines))), labels, places)


def _blocks(lines: Iterator[str]) -> Iterator[Block]:
    pending: list[str] = []
    for line in lines:
        whole = _line_blocks(line, lines)
        if whole is not None or _ITEM.fullmatch(line) or _TERM.fullmatch(line):
            yield from _paragraph(pending)
            pending = []
        if whole is None:
            pending.append(line)
        else:
            yield from whole
    yield from _paragraph(pending)


def _line_blocks(line: str, rest: Iterator[str]) -> list[Block] | None:
    """Return the blocks that this line opens, or None if it is a line of prose."""
    if fence := _VERBATIM.fullmatch(line[:3] if line.startswith("```") else line):
        inside = "\n".join(takewhile(lambda each: each != fence[0], rest))
        if line.startswith("|"):
            return list(table_blocks(_rows(inside)))
        return [] if line.startswith("/") else [Block("code", Text(inside))]
    if heading := _HEADING.fullmatch(line):
        return [Block("heading", _text(heading[2].rstrip("= ")), level=len(heading[1]))]
    if attribute := _ATTRIBUTE.fullmatch(line):
        name, value = field_name(attribute[1]), _text(attribute[2] or "")
        return [Block("field", value, name="date" if name == "revdate" else name)]
    return [] if not line or _DECORATION.fullmatch(line) else None


def _paragraph(lines: list[str]) -> Iterator[Block]:
    if not lines:
        return
    if item := _ITEM.fullmatch(lines[0]):
        depth = len(lines[0].split()[0]) if lines[0].lstrip()[0] in "*." else 1
        yield from prose_blocks(_text("\n".join([item[1], *lines[1:]])), lists=depth)
    elif term := _TERM.fullmatch(lines[0]):
        definition = "\n".join([term[2] or "", *lines[1:]]).strip()
        yield from prose_blocks(_text(f"{term[1]}: {definition}"), lists=1)
    else:
        yield from prose_blocks(_text("\n".join(lines)))


def _rows(table: str) -> list[list[Text]]:
    table = re.sub(r"(?m)^//.*\n?", "", table)
    cells = [_text(cell.strip()) for cell in re.split(r"(?:(?<!\S)[ah])?\|", table)[1:]]
    first_line, first_group = table.strip().split("\n")[0], table.strip().split("\n\n")[0]
    width = max(1, (first_line if first_line.count("|") > 1 else first_group).count("|"))
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def _text(source: str) -> Text:
    return Text.with_links(_EMPHASIS.sub(r"\2", _UNREAD.sub("", source)), _LINK)
