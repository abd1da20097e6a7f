"""A document's blocks, grouped under their headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from teamlore_core.text import clip
from teamlore_engine.documents.markup.fields import prose_blocks
from teamlore_engine.documents.markup.outline import Block, Text, field_name
from teamlore_engine.documents.vocabulary import STATUS_NAME

_METADATA = re.compile(
    r"meta|meta ?data|header|preamble|front matter|properties|(?:\w+ )?(?:info|information|details)"
    r"|document control"
)
DECISION = re.compile(
    r"(?:the |our )?decisions?(?: outcome| taken| made)?|outcome|resolution|chosen \w+"
    r"|decisión|décision|decisão|decisione|entscheidung|решение|決定|决策|决定|결정"
)
_STATUS = re.compile(rf"(?:{STATUS_NAME})(?: (?:and )?date)?|date (?:and )?status")
_NOT_A_TITLE = re.compile(
    rf"{STATUS_NAME}|meta|metadata|context|summary|abstract|simple summary|decision"
)
_ASIDE = re.compile(r"option|alternative|example|template|appendix|implementation")


@dataclass(frozen=True)
class Section:
    """The blocks under one heading. `path` leads from the outermost heading below the title."""

    path: tuple[str, ...]
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        return [re.sub(r"^[\d ]+", "", field_name(heading)) for heading in self.path]

    @property
    def name(self) -> str:
        return self.names[-1] if self.path else ""

    @cached_property
    def is_status(self) -> bool:
        return bool(_STATUS.fullmatch(self.name)) and self.is_about_the_record

    @property
    def is_about_the_record(self) -> bool:
        """False under most other headings, where a status is that of an option or a step."""
        outer = self.names[:-1]
        return all(_METADATA.fullmatch(name) or DECISION.fullmatch(name) for name in outer)

    @property
    def is_aside(self) -> bool:
        """Whether it is about an option, an example or the like, and not the decision."""
        return any(map(_ASIDE.search, self.names))

    @property
    def text(self) -> Text:
        prose = (block.text for block in self.blocks if block.kind in ("paragraph", "item"))
        return Text.join(prose, "\n\n")

    @property
    def prose(self) -> str:
        return self.text.plain.strip()


def split_sections(blocks: list[Block]) -> tuple[str | None, list[Section]]:
    """Return the title, and the sections. The first holds what stands above any other heading."""
    headings = [block for block in blocks if block.kind == "heading" and not _as_fields(block)]
    title = _title(headings, has_title_field=any(block.name == "title" for block in blocks[:20]))
    sections = [Section(())]
    open_headings: list[Block] = []
    for block in blocks:
        if block.kind != "heading":
            sections[-1].blocks.append(block)
        elif block is not title:
            fields = _as_fields(block)
            if fields and len(sections) == 1:
                sections[0].blocks.extend(fields)
                continue
            open_headings = [*(each for each in open_headings if each.level < block.level), block]
            path = [clip(each.text.plain, 200) for each in open_headings]
            if fields:
                path[-1] = fields[0].name.capitalize()
            sections.append(Section(tuple(path), fields))
    return title.text.plain if title else None, sections


def header_sections(sections: Sequence[Section]) -> list[Section]:
    """Return the top of the document, and the sections that hold its status or other metadata."""
    return [
        section
        for at, section in enumerate(sections)
        if at == 0 or section.is_status or (at < 4 and _METADATA.fullmatch(section.name))
    ]


def field_values(sections: Sequence[Section], names: re.Pattern[str]) -> list[Text]:
    blocks = (block for section in sections for block in section.blocks)
    return [block.text for block in blocks if block.kind == "field" and names.fullmatch(block.name)]


def _title(headings: list[Block], has_title_field: bool) -> Block | None:
    if not headings or _NOT_A_TITLE.fullmatch(field_name(headings[0].text.plain)):
        return None
    is_outermost = all(headings[0].level < other.level for other in headings[1:])
    return headings[0] if is_outermost or not has_title_field else None


def _as_fields(heading: Block) -> list[Block]:
    """Return the fields of a heading such as `Status: Rejected`."""
    blocks = list(prose_blocks(heading.text))
    is_field = blocks and blocks[0].kind == "field" and blocks[0].text.plain.strip()
    return blocks if is_field and blocks[0].name not in ("title", "state", "stage") else []
