"""Parses reStructuredText, including Sphinx roles and directives that docutils does not know."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner
from docutils.utils import column_width, new_document

from teamlore_engine.documents.markup.fields import badge_text, prose_blocks, table_blocks
from teamlore_engine.documents.markup.outline import Block, Outline, Text, field_name
from teamlore_engine.documents.markup.plain import parse_plain

_ROLE = re.compile(r":([\w:-]+):`(.*?)(?:\s*<([^<>]*)>)?`", re.DOTALL)
_SPHINX_PROSE = re.compile(
    r"^([ \t]*\.\. )(?:seealso|deprecated|versionadded|versionchanged|todo)::", re.MULTILINE
)
_SPHINX_CODE = re.compile(
    r"^([ \t]*\.\. )(?:code-block|sourcecode|code)::.*(?:\n[ \t]+:[\w-]+:.*)*", re.MULTILINE
)
# The header of a PEP, which is written like that of a mail.
_MAIL_HEADER = re.compile(r"\s*+(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+){3}")
_PARAGRAPH_CHARS = 10_000
_WORD_CHARS = 1_000
_MOST_GROWTH = 4
_GRID_TABLE = re.compile(r"^\+[-=+]++\n(?:[|+].*+(?:\n|\Z))++", re.MULTILINE)


def parse_restructuredtext(source: str) -> Outline:
    try:
        return _parse(source)
    except RecursionError:  # Docutils takes several frames for each level of nesting.
        return parse_plain(source)


def _parse(source: str) -> Outline:
    settings = get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    # The text comes from users: it may not pull in the server's files or fetch URLs.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = len(source) + 100
    document = new_document("", settings)
    source = _SPHINX_CODE.sub(r"\1code::", _SPHINX_PROSE.sub(r"\1note::", source))
    parser = Parser(rfc2822=bool(_MAIL_HEADER.match(source)), inliner=_bounded_inliner())
    parser.parse(_GRID_TABLE.sub(_realigned, source.lstrip("\n")), document)

    targets = list(document.findall(nodes.target))
    urls = {name: each["refuri"] for each in targets if "refuri" in each for name in each["names"]}
    urls |= {
        name: urls.get(each["refname"], each["refname"])
        for each in targets
        if "refname" in each
        for name in each["names"]
    }
    _pair_anonymous_links(document)
    labels = [name for each in targets if "refuri" not in each for name in each["names"]]
    defined = document.substitution_defs.items()
    images = {name for name, each in defined if each.next_node(nodes.image) is not None}
    blocks = list(_Walker(urls, images).blocks(document, level=0, lists=0))
    return Outline(blocks, labels, _places(document))


def _pair_anonymous_links(document: nodes.document) -> None:
    """Give each link written as `text`__ the next target that has no name."""
    links, targets = (
        [each for each in document.findall(kind) if each.get("anonymous")]
        for kind in (nodes.reference, nodes.target)
    )
    for link, target in zip(links, targets, strict=False):
        link["refuri"] = target.get("refuri") or target.get("refname")


def _places(document: nodes.document) -> dict[str, str]:
    places: dict[str, str] = {}
    waiting: list[str] = []
    heading = ""
    for node in document.findall(nodes.TextElement):
        if isinstance(node, nodes.target):
            waiting += [] if "refuri" in node or "refname" in node else node["names"]
            continue
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            heading = node.astext()
        places |= dict.fromkeys(waiting, heading)
        waiting = []
    return places


def _bounded_inliner() -> Inliner:
    """Docutils takes quadratic time over a paragraph and over a word, so huge ones stay as written.

    `Inliner` reads its patterns from `vars` of its own class, which rules out a subclass.
    """
    inliner = Inliner()
    parse = inliner.parse

    def parse_unless_huge(text: str, *context: Any) -> Any:
        if len(text) > _PARAGRAPH_CHARS or max(map(len, text.split()), default=0) > _WORD_CHARS:
            return [nodes.Text(text)], []
        return parse(text, *context)

    setattr(inliner, "parse", parse_unless_huge)  # noqa: B010
    return inliner


def _realigned(table: re.Match[str]) -> str:
    """Straighten a grid table's columns, which docutils insists on and redaction disturbs."""
    lines = [line.rstrip() for line in table[0].splitlines()]
    rows = [line[1:-1].split(line[0]) for line in lines]
    if len({len(row) for row in rows}) > 1 or len({column_width(line) for line in lines}) == 1:
        return table[0]
    widths = [max(map(column_width, column)) for column in zip(*rows, strict=True)]
    if sum(widths) * len(rows) > _MOST_GROWTH * len(table[0]):
        return table[0]

    def straight(edge: str, cells: list[str]) -> str:
        padded = (
            cell + (cell[:1] if edge == "+" else " ") * (width - column_width(cell))
            for cell, width in zip(cells, widths, strict=True)
        )
        return f"{edge}{edge.join(padded)}{edge}\n"

    return "".join(straight(line[0], row) for line, row in zip(lines, rows, strict=True))


class _Walker:
    """Flattens a docutils tree into blocks. `urls` resolves named links.

    `images` names the substitutions, such as `|build|`, that stand for a picture.
    """

    def __init__(self, urls: dict[str, str], images: set[str]) -> None:
        self._urls = urls
        self._images = images

    def blocks(self, parent: nodes.Element, level: int, lists: int) -> Iterator[Block]:
        for node in parent.children:
            if isinstance(node, nodes.title) and isinstance(parent, nodes.section):
                yield Block("heading", self._text(node), level=level)
            elif isinstance(node, nodes.literal_block | nodes.doctest_block):
                yield Block("code", Text(node.astext()))
            elif isinstance(node, nodes.field):
                yield Block("field", self._text(node[1]), name=field_name(node[0].astext()))
            elif isinstance(node, nodes.image):
                badge = badge_text(node["uri"], node.get("alt", ""))
                yield from prose_blocks(Text(badge.strip()))
            elif isinstance(node, nodes.table):
                rows = node.findall(nodes.row)
                yield from table_blocks([[self._text(c) for c in row.children] for row in rows])
            elif isinstance(node, nodes.system_message):
                # Text that does not parse, such as a crooked table, stays searchable.
                literals = node.findall(nodes.literal_block)
                yield from (Block("code", Text(each.astext())) for each in literals)
            elif isinstance(node, nodes.Invisible) or not isinstance(node, nodes.Element):
                continue
            elif isinstance(node, nodes.TextElement):
                yield from prose_blocks(self._text(node), lists)
            else:
                deeper = level + isinstance(node, nodes.section)
                yield from self.blocks(node, deeper, lists + isinstance(node, nodes.list_item))

    def _text(self, node: nodes.Node) -> Text:
        if isinstance(node, nodes.Text):
            return Text(node.astext())
        if isinstance(node, nodes.system_message | nodes.target):
            return Text()
        if isinstance(node, nodes.substitution_reference) and node["refname"] in self._images:
            return Text()
        if isinstance(node, nodes.literal):
            return Text(f"`{node.astext()}`")
        if isinstance(node, nodes.problematic) and (role := _ROLE.fullmatch(node.astext())):
            is_link = role[1] in ("ref", "doc", "any")
            shown = Text(role[2] or role[3] or "")
            return shown.linked_to(role[3] or role[2]) if is_link else Text(f"`{shown.plain}`")
        separator = "" if isinstance(node, nodes.TextElement) else "\n"
        text = Text.join(map(self._text, node.children), separator)
        if isinstance(node, nodes.reference):
            name = node.get("refname", "")
            return text.linked_to(node.get("refuri") or self._urls.get(name, name))
        return text
