"""A document as a flat list of blocks, whatever markup it was written in."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal
from urllib.parse import unquote

from teamlore_engine.documents import vocabulary

# Stands for a reference in the words around it, so that rules can step over its title.
REFERENCE = "ǂ"

_FIELD_NAME = (
    rf"{vocabulary.STATUS_NAME}|state|stage|{vocabulary.DATE_NAME}|{vocabulary.AUTHOR_NAME}"
    rf"|{vocabulary.SUCCESSOR_NAME}|{vocabulary.PREDECESSOR_NAME}"
    r"|title|name|id|(?:last )?(?:updated|modified)|amends|amended by"
    r"|requires|depends on|extends|relate[sd](?: to)?|see also|references"
)
_IS_FIELD_NAME = re.compile(_FIELD_NAME)
_IS_STATUS_NAME = re.compile(vocabulary.STATUS_NAME)
# A label opens a line, perhaps after an emoji, or follows another field on the same line.
_LABEL = re.compile(
    r"(?:^[^\w\n`\"“(]{0,8}+|(?P<inline> [|·•—–-] ++|[.,;] ++(?=Status:)))"
    r"(?:(?P<name>[^\W\d_][\w()-]{0,24}+(?: [\w()-]{1,24}+){0,3}) ?[:：](?!//)[ \t]*+"
    r"|(?P<bare>Status|STATUS)(?:[ \t]*+(?=\n|$)| [-–—=] | (?=[A-Z]\w++[ \t]*+$)))",
    re.MULTILINE,
)
_BADGE = re.compile(r"/badge/(?:([^-/]+)-)?([^/]+?)-\w+(?:\.svg)?(?:\?|$)")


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
    level: int = 0  # Of a heading, or how many lists are around an item's own.
    name: str = ""  # Of a field, as `field_name` spells it.


@dataclass
class Outline:
    blocks: list[Block] = field(default_factory=list)
    # Names by which other documents may point here, such as Sphinx labels.
    labels: list[str] = field(default_factory=list)


def field_name(written: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", written.lower()))


def prose_blocks(kind: Literal["paragraph", "item"], text: Text, level: int = 0) -> Iterator[Block]:
    """Yield the text, taking lines such as `Status: Accepted` out of it as fields."""
    labels = list(_labels(kind, text))
    starts = [label.start() for label in labels] + [len(text.plain)]
    if text.plain[: starts[0]].strip():
        yield Block(kind, text.slice(0, starts[0]), level)
    for label, end in zip(labels, starts[1:], strict=True):
        name = field_name(label["name"] or label["bare"])
        yield Block("field", text.slice(label.end(), end), name=name)


def table_blocks(rows: Sequence[Sequence[Text]]) -> Iterator[Block]:
    """Yield a table's rows, or its fields if it is a header table laid out either way."""
    rows = [row for row in rows if any(cell.plain.strip() for cell in row)]
    if in_columns := _has_fields_in_columns(rows):
        columns = zip(*rows, strict=False)
        rows = [(name, Text.join(values, "\n")) for name, *values in columns]
    has_fields = in_columns or any(map(_holds_fields, rows))
    for row in rows:
        if has_fields and len(row) in (2, 4):
            for name, value in zip(row[::2], row[1::2], strict=True):
                yield Block("field", value, name=field_name(name.plain))
        else:
            yield Block("item", Text.join(row, " | "))


def badge_text(address: str, caption: str) -> str:
    """Return the line that an image stands for if it is a status badge, and otherwise nothing."""
    badge = _BADGE.search(unquote(address[:500]))
    if badge and (
        field_name(badge[1]) == "status" if badge[1] else field_name(caption) == "status"
    ):
        return f"\nStatus: {badge[2].replace('_', ' ').replace('--', '-')}\n"
    return f"\n{caption}\n" if caption.lower().startswith("status:") else ""


def _labels(kind: str, text: Text) -> Iterator[re.Match[str]]:
    """Yield the labels that we know and, among those, any others: they end the field before."""
    in_header = False
    for label in _LABEL.finditer(text.plain):
        name = label["name"] or label["bare"]
        if label["bare"] and label.end() == len(text.plain) and (kind == "item" or text.links):
            continue  # A table of contents.
        if (
            label["bare"]
            and label[0].endswith(("s ", "S "))
            and not vocabulary.ANY_STATUS.match(text.plain, label.end())
        ):
            continue  # "Status API".
        is_known = _IS_FIELD_NAME.fullmatch(field_name(name))
        if label["inline"] and not (is_known and (in_header or field_name(name) == "status")):
            continue
        if is_known or (in_header and name[0].isupper() and not vocabulary.ANY_STATUS.match(name)):
            in_header = True
            yield label


def _has_fields_in_columns(rows: Sequence[Sequence[Text]]) -> bool:
    if len(rows) < 2:
        return False
    names = [field_name(cell.plain) for cell in rows[0]]
    has_status = any(map(_IS_STATUS_NAME.fullmatch, names))
    if len(rows) > 2:  # A history of revisions. With any other column, it lists other things.
        history = r"date|version|revision|rev|authors?|by|comments?|notes?|changes?|description"
        return (
            has_status and len(names) > 1 and sum(not re.fullmatch(history, n) for n in names) == 1
        )
    if any(
        vocabulary.ANY_STATUS.match(name) and not _IS_FIELD_NAME.fullmatch(name)
        for name in names[1::2]
    ):
        return False
    has_status |= "decision" in names  # A row of a log.
    is_listed_down = len(names) == 2 and _names_field(rows[1][0])
    return not is_listed_down and (
        has_status or sum(map(_names_field, rows[0])) - ("name" in names) >= 2
    )


def _holds_fields(row: Sequence[Text]) -> bool:
    """A header may set two fields side by side. "Name" heads a column of any table."""
    named = [_names_field(cell) and field_name(cell.plain) != "name" for cell in row]
    return named == [True, False, True, False] or (len(row) == 2 and named[0])


def _names_field(cell: Text) -> bool:
    return _IS_FIELD_NAME.fullmatch(field_name(cell.plain)) is not None
