"""Joins a section's blocks into passages, so that a list or code stays with what introduces it."""

from collections.abc import Iterator, Sequence

from teamlore_core.text import clip, count_tokens, is_lead_in, split_sentences
from teamlore_engine.documents.markup.outline import Block, Text
from teamlore_engine.documents.sections import Section

_LEAD_IN_CHARS = 300
# Enough for a format or a command. More would crowd the prose out of a gist.
_EXAMPLE_CHARS = 160


def passages_of(section: Section, following: Sequence[Section], tokens: int) -> Iterator[str]:
    """Yield each paragraph with its list or code. A list of over `tokens` is cut between items."""
    blocks = list(filter(_is_searched, section.blocks))
    if blocks and is_lead_in(blocks[-1].text.plain):  # It introduces the subsections.
        blocks += (Block("item", Text(name)) for name in _subheadings(section, following))
    for group in _groups(blocks):
        yield from _cut(group, tokens)


def prose_with_examples(section: Section) -> str:
    """Return the prose, with the start of any code or fields that a lead-in announces."""
    texts = []
    for group in _groups(section.blocks):
        for at, block in enumerate(group):
            if block.kind in ("paragraph", "item"):
                texts.append(block.text.plain)
            elif at and is_lead_in(group[at - 1].text.plain) and block.kind == "code":
                texts.append(f"`{clip(block.text.plain, _EXAMPLE_CHARS)}`")
            elif block.kind == "field" and _has_lead_in(group) and _is_searched(block):
                texts.append(_text_of(block))
    return "\n\n".join(texts).strip()


def _is_searched(block: Block) -> bool:
    """Metadata is not, and neither is a table of contents."""
    if block.kind == "item" and any(link.target.startswith("#") for link in block.text.links):
        rest = (text for text, target in block.text.pieces() if not (target or "").startswith("#"))
        return any(map(str.isalpha, "".join(rest)))
    return bool(block.text.plain.strip()) and block.name not in ("status", "date", "title")


def _subheadings(section: Section, following: Sequence[Section]) -> Iterator[str]:
    for each in following:
        if not section.path or each.path[:-1][: len(section.path)] != section.path:
            return
        if each.path[:-1] == section.path:
            yield each.path[-1]


def _groups(blocks: Sequence[Block]) -> list[list[Block]]:
    """Each paragraph opens a group, unless the block before it is a lead-in."""
    groups: list[list[Block]] = []
    for block in blocks:
        if groups and (block.kind != "paragraph" or is_lead_in(groups[-1][-1].text.plain)):
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _has_lead_in(group: Sequence[Block]) -> bool:
    return group[0].kind == "paragraph" and is_lead_in(group[0].text.plain)


def _cut(group: Sequence[Block], tokens: int) -> Iterator[str]:
    """Yield the group's text in parts, each of which starts with its lead-in."""
    held = [_text_of(group[0])]
    lead_in = [clip(split_sentences(held[0])[-1], _LEAD_IN_CHARS)] if _has_lead_in(group) else []
    size = count_tokens(held[0])
    for block in group[1:]:
        text = _text_of(block)
        size += count_tokens(text)
        belongs_above = block.kind == "code" or block.level or is_lead_in(held[-1])
        if size > tokens and not belongs_above:
            yield "\n".join(held)
            held, size = [*lead_in], sum(map(count_tokens, [*lead_in, text]))
        held.append(text)
    yield "\n".join(held)


def _text_of(block: Block) -> str:
    text = block.text.plain.strip("\n")
    if block.kind == "field":
        return f"{block.name}: {text}"
    return f"- {text}" if block.kind == "item" else text
