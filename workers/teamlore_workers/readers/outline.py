"""A document as a flat list of blocks, whatever markup it was written in."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

_FIELD_NAME = (
    r"status|state|title|id|authors?|deciders"
    r"|(?:decision |creation )?date(?: \w+)?|(?:created|decided)(?: on| at)?"
    r"|(?:last )?(?:updated|modified)"
    r"|super[sc]e+des|replaces|obsoletes|amends|(?:super[sc]e+ded|replaced|obsoleted|amended) by"
    r"|requires|depends on|extends|related(?: to)?|see also|references"
)
_IS_FIELD_NAME = re.compile(_FIELD_NAME)
_FIELD_LINE = re.compile(
    rf"^[ \t]*({_FIELD_NAME.replace(' ', '[ _-]')})[ \t]*[:：][ \t]*", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Link:
    """Where in a text a link stands, and what it points to: a path, a URL or a label."""

    start: int
    end: int
    target: str


@dataclass(frozen=True)
class Text:
    """Prose without its markup. Code keeps its backticks, and links are in order."""

    plain: str = ""
    links: tuple[Link, ...] = ()

    @classmethod
    def join(cls, parts: Iterable["Text"], separator: str = "") -> "Text":
        pieces: list[str] = []
        links: list[Link] = []
        offset = 0
        for part in parts:
            links += (Link(offset + at.start, offset + at.end, at.target) for at in part.links)
            pieces.append(part.plain)
            offset += len(part.plain) + len(separator)
        return cls(separator.join(pieces), tuple(links))

    def linked_to(self, target: str) -> "Text":
        return Text(self.plain, (Link(0, len(self.plain), target),))

    def slice(self, start: int, end: int) -> "Text":
        first, last = (bisect_left(self.links, at, key=attrgetter("start")) for at in (start, end))
        links = (
            Link(link.start - start, min(link.end, end) - start, link.target)
            for link in self.links[first:last]
        )
        return Text(self.plain[start:end], tuple(links))


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "code", "field"]
    text: Text
    level: int = 0  # Of a heading.
    name: str = ""  # Of a field, as `field_name` spells it.


@dataclass
class Outline:
    blocks: list[Block] = field(default_factory=list)
    # Names by which other documents may point here, such as Sphinx labels.
    labels: list[str] = field(default_factory=list)


def field_name(written: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", written.lower()))


def prose_blocks(kind: Literal["paragraph", "item"], text: Text) -> Iterator[Block]:
    """Yield the text, taking lines such as `Status: Accepted` out of it as fields."""
    found = list(_FIELD_LINE.finditer(text.plain))
    starts = [match.start() for match in found] + [len(text.plain)]
    if text.plain[: starts[0]].strip():
        yield Block(kind, text.slice(0, starts[0]))
    for match, end in zip(found, starts[1:], strict=True):
        yield Block("field", text.slice(match.end(), end), name=field_name(match[1]))


def table_blocks(rows: Sequence[Sequence[Text]]) -> Iterator[Block]:
    """Yield a table's rows, or its fields if it is a header table laid out either way."""
    if len(rows) == 2 and sum(map(_names_field, rows[0])) >= 2:
        rows = list(zip(rows[0], rows[1], strict=False))
    has_fields = any(len(row) == 2 and _names_field(row[0]) for row in rows)
    for row in rows:
        if has_fields and len(row) == 2:
            yield Block("field", row[1], name=field_name(row[0].plain))
        elif any(cell.plain.strip() for cell in row):
            yield Block("item", Text.join(row, " | "))


def _names_field(cell: Text) -> bool:
    return _IS_FIELD_NAME.fullmatch(field_name(cell.plain)) is not None
