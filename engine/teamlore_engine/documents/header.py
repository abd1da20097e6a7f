"""The fields at the top of a document, however they are laid out."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from textwrap import dedent

from teamlore_engine.documents import vocabulary
from teamlore_engine.documents.markup.outline import Block, Text, prose_blocks
from teamlore_engine.documents.sections import METADATA, Section

_TAKES_WHAT_FOLLOWS = re.compile(
    f"{vocabulary.STATUS_NAME}|{vocabulary.AUTHOR_NAME}|{vocabulary.SUCCESSOR_NAME}"
)
_MAIL_HEADER = re.compile(r"(?:[\w -]{1,30}:.*+\n(?:[ \t].*+\n)*+){3}")
_ADDRESS = re.compile(r"<[^<>]*>|\([^()]*\)|\[REDACTED\w*\]|\b[\w.+-]++@[\w.-]++")
# Not a template's placeholder, nor a sentence.
_NAME = re.compile(r"(?!(?i:tbd|n/a|none)$)@?[^\W\d_][^\[\]{}<>:]{0,79}")
_MOST_AUTHORS = 50


def with_header_as_fields(blocks: list[Block]) -> list[Block]:
    """Read a header that is set as code, and give `Status:` the lines that stand under it."""
    opened = [
        each
        for at, block in enumerate(blocks)
        for each in (_from_code(block) if block.kind == "code" and at < 3 else [block])
    ]
    result: list[Block] = []
    at = 0
    while at < len(opened):
        block, at = opened[at], at + 1
        is_empty = block.kind == "field" and not block.text.plain.strip()
        if is_empty and _TAKES_WHAT_FOLLOWS.fullmatch(block.name):
            value = _value_under(block.name, opened[at : at + _MOST_AUTHORS])
            between = "\n" if re.fullmatch(vocabulary.STATUS_NAME, block.name) else ", "
            block = Block(
                "field", Text.join((each.text for each in value), between), name=block.name
            )
            at += len(value)
        result.append(block)
    return result


def header_sections(sections: Sequence[Section]) -> list[Section]:
    """Return the top, and the sections for metadata. Later fields belong to something else."""
    return [
        section
        for at, section in enumerate(sections)
        if at == 0 or section.is_status or (at < 4 and METADATA.fullmatch(section.name))
    ]


def names_in(text: str) -> Iterator[str]:
    """Yield the people or teams that a field names, without their addresses."""
    for part in re.split(r"[,;\n]| and | & | [/+|] ", _ADDRESS.sub("", text[:5_000])):
        name, *handles = re.split(r" +(?=@)", part.strip(" \t\"'*-"))
        for each in [name, *handles] if name.startswith("@") else [name]:
            if _NAME.fullmatch(each := each.strip()):
                yield each


def _from_code(block: Block) -> list[Block]:
    head, _, rest = block.text.plain.strip("\n").partition("\n\n")
    head = dedent(head)
    # An example of YAML has its keys in lower case.
    if not (re.search(r"(?m)^(?:Status|STATUS) ?:", head) and _MAIL_HEADER.match(f"{head}\n")):
        return [block]
    return [*prose_blocks("paragraph", Text(head)), *([Block("code", Text(rest))] if rest else [])]


def _value_under(name: str, following: list[Block]) -> list[Block]:
    """Return the list or, for a status, the paragraph. An unfilled field has another after it."""
    items = takewhile(lambda each: each.kind == "item" and ": " not in each.text.plain, following)
    if (
        following
        and following[0].kind == "paragraph"
        and re.fullmatch(vocabulary.STATUS_NAME, name)
    ):
        return following[:1] if len(following[0].text.plain) < 200 else []
    return list(items)
