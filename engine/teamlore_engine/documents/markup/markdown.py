"""Parses Markdown, including the HTML that people put in it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.token import Token

from teamlore_engine.documents.markup.fields import badge_text, prose_blocks, table_blocks
from teamlore_engine.documents.markup.outline import Block, Outline, Text

_HTML = re.compile(r"<!--(?:[^-]++|-(?!->))*+(?:-->)?|</?[A-Za-z][^<>]*+>")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|]{1,200})(?:\|([^\[\]]{1,200}))?\]\]")
_ANCHOR = re.compile(r'<a [^<>]*?href="([^"<>]*+)"[^<>]*+>([^<>]*+)</a>')
_IMAGE = re.compile(r'<img [^<>]*?src="([^"<>]*+)"[^<>]*+>')
# A site's own component, such as `<Badge status="rejected" />`.
_COMPONENT = re.compile(r"""<[\w-]++ [^<>]*?\bstatus=["']([^"'<>]{1,40})["'][^<>]*+>""")
_ROW = re.compile(r"<tr\b[^<>]*+>", re.IGNORECASE)
_CELL = re.compile(r"<t[dh]\b[^<>]*+>", re.IGNORECASE)
_STRUCK = {"<s>": 1, "<del>": 1, "<strike>": 1, "</s>": -1, "</del>": -1, "</strike>": -1}


def parse_markdown(source: str) -> Outline:
    return Outline(list(_blocks(iter(_parser().parse(source)))))


def parse_inline(source: str) -> Text:
    return _text(_parser().parseInline(source)[0])


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.block.ruler.at("table", _bounded_table, {"alt": ["paragraph", "reference"]})
    return parser


def _bounded_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Short rows are padded, so 1 KB can make 65,536 cells. Past a limit, tables stay prose."""
    return len(state.tokens) <= 2 * len(state.src) and table(state, start, end, silent)


def _blocks(tokens: Iterator[Token]) -> Iterator[Block]:
    open_items = 0
    for token in tokens:
        match token.type:
            case "heading_open":
                yield Block("heading", _text(next(tokens)), level=int(token.tag[1]))
            case "list_item_open" | "list_item_close":
                open_items += token.nesting
            case "inline":
                yield from prose_blocks(_text(token), lists=open_items)
            case "fence" | "code_block":
                yield Block("code", Text(token.content.rstrip()))
            case "html_block":
                yield from _html_blocks(token.content)
            case "table_open":
                yield from table_blocks(_rows(tokens))


def _rows(tokens: Iterator[Token]) -> list[list[Text]]:
    rows: list[list[Text]] = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_text(token))
    return rows


def _html_blocks(source: str) -> Iterator[Block]:
    before, *rows = [source] if source.lstrip().startswith("<!--") else _ROW.split(source)
    yield from prose_blocks(_without_tags(before))
    yield from table_blocks([list(map(_without_tags, _CELL.split(row)[1:])) for row in rows])


def _without_tags(html: str) -> Text:
    html = _COMPONENT.sub(r"\nStatus: \1\n", html)
    html = _IMAGE.sub(lambda image: badge_text(image[1], ""), _ANCHOR.sub(r"[\2](\1)", html))
    return parse_inline(_HTML.sub(lambda tag: "\n" if "<br" in tag[0] else " ", html).strip())


def _text(inline: Token) -> Text:
    parts: list[Text] = []
    link_start, target, struck = 0, "", 0
    for token in inline.children or ():
        if token.type in ("s_open", "s_close"):  # What is struck out no longer holds.
            struck += token.nesting
        elif token.type == "html_inline" and token.content in _STRUCK:
            struck = max(struck + _STRUCK[token.content], 0)
        elif token.type == "link_open":
            link_start, target = len(parts), str(token.attrs.get("href", ""))
        elif token.type == "link_close":
            parts[link_start:] = [Text.join(parts[link_start:]).linked_to(target)]
        elif not struck:
            parts.append(_leaf(token))
    return Text.join(parts)


def _leaf(token: Token) -> Text:
    match token.type:
        case "text":
            return Text.with_links(token.content, _WIKI_LINK)
        case "code_inline":
            return Text(f"`{token.content}`")
        case "image":
            return Text(badge_text(str(token.attrs.get("src", "")), token.content))
        case "softbreak" | "hardbreak":
            return Text("\n")
        case "html_inline" if token.content.startswith("<br"):
            return Text("\n")
        case "html_inline" if component := _COMPONENT.fullmatch(token.content):
            return Text(f"\nStatus: {component[1]}\n")
        # `<name>` is more often a placeholder than a tag.
        case "html_inline" if re.fullmatch(r"<[\w-]{4,}>", token.content):
            return Text(token.content)
    return Text()
