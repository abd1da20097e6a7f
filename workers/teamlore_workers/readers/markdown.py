"""Markdown, with YAML or TOML front matter."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.token import Token

from teamlore_workers.readers.outline import (
    Block,
    Outline,
    Text,
    field_name,
    prose_blocks,
    table_blocks,
)

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_SIMPLE_FIELD = re.compile(r"^([\w -]{1,40})[:=][ \t]*(.+)$", re.MULTILINE)
_YAML_DEPTH = 10
_HTML = re.compile(r"<!--(?:[^-]++|-(?!->))*+(?:-->)?|</?[A-Za-z][^<>]*+>")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|]{1,200})(?:\|([^\[\]]{1,200}))?\]\]")


def read_markdown(source: str) -> Outline:
    fields, body = split_front_matter(source)
    blocks = [Block("field", _inline(value), name=field_name(name)) for name, value in fields]
    return Outline([*blocks, *_blocks(iter(_parser().parse(body)))])


def split_front_matter(source: str) -> tuple[list[tuple[str, str]], str]:
    if (front := _FRONT_MATTER.match(source)) and (fields := _front_matter(front[1], front[2])):
        return fields, source[front.end() :]
    return [], source


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.block.ruler.at("table", _table_within_reason, {"alt": ["paragraph", "reference"]})
    return parser


def _table_within_reason(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Short rows are filled up, so 1 KB of table can be 65,536 cells. Then the rest are prose."""
    return len(state.tokens) <= 2 * len(state.src) and table(state, start, end, silent)


def _front_matter(fence: str, source: str) -> list[tuple[str, str]]:
    try:
        values = tomllib.loads(source) if fence == "+++" else _yaml(source)
    except (yaml.YAMLError, ValueError, RecursionError):
        values = dict(_SIMPLE_FIELD.findall(source))  # Typically an unquoted colon in a title.
    if not isinstance(values, dict):
        return []
    return [(str(name), _flat(value)) for name, value in values.items()]


def _yaml(source: str) -> object:
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _YAML_DEPTH or isinstance(event, yaml.AliasEvent):
            raise yaml.YAMLError("Nesting and aliases cost far more than their length.")
    # The base loader leaves every value as written: `0012` is not octal, nor `no` false.
    return yaml.load(source, yaml.BaseLoader)


def _flat(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    return ", ".join(str(part) for part in parts if not isinstance(part, list | dict))


def _blocks(tokens: Iterator[Token]) -> Iterator[Block]:
    open_items = 0
    for token in tokens:
        match token.type:
            case "heading_open":
                yield Block("heading", _text(next(tokens)), level=int(token.tag[1]))
            case "list_item_open" | "list_item_close":
                open_items += token.nesting
            case "inline":
                yield from prose_blocks("item" if open_items else "paragraph", _text(token))
            case "fence" | "code_block":
                yield Block("code", Text(token.content.rstrip()))
            case "html_block":
                yield from prose_blocks("paragraph", _inline(_HTML.sub(" ", token.content).strip()))
            case "table_open":
                yield from table_blocks(_rows(tokens))


def _rows(tokens: Iterator[Token]) -> list[list[Text]]:
    rows: list[list[Text]] = []
    for token in tokens:
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_text(token))
    return rows


def _inline(source: str) -> Text:
    return _text(_parser().parseInline(source)[0])


def _text(inline: Token) -> Text:
    parts: list[Text] = []
    link_start, target, struck = 0, "", 0
    for token in inline.children or ():
        if token.type in ("s_open", "s_close"):  # What is struck out no longer holds.
            struck += token.nesting
        elif token.type == "link_open":
            link_start, target = len(parts), str(token.attrs.get("href", ""))
        elif token.type == "link_close":
            parts[link_start:] = [Text.join(parts[link_start:]).linked_to(target)]
        elif not struck:
            parts += _leaf(token)
    return Text.join(parts)


def _leaf(token: Token) -> list[Text]:
    match token.type:
        case "text":
            return _with_wiki_links(token.content)
        case "code_inline":
            return [Text(f"`{token.content}`")]
        case "softbreak" | "hardbreak":
            return [Text("\n")]
        case "html_inline" if token.content.startswith("<br"):
            return [Text("\n")]
        # `<name>` is more often a placeholder than a tag.
        case "html_inline" if re.fullmatch(r"<[\w-]{4,}>", token.content):
            return [Text(token.content)]
    return []


def _with_wiki_links(text: str) -> list[Text]:
    parts, done = [], 0
    for link in _WIKI_LINK.finditer(text):
        parts += [Text(text[done : link.start()]), Text(link[2] or link[1]).linked_to(link[1])]
        done = link.end()
    return [*parts, Text(text[done:])]
