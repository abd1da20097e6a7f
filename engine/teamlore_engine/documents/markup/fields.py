"""Recognises fields such as `Status: Accepted` in prose, tables, badges and code blocks."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from textwrap import dedent
from urllib.parse import unquote

from teamlore_engine.documents import vocabulary
from teamlore_engine.documents.markup.outline import Block, Text, field_name
from teamlore_engine.documents.vocabulary import ANY_STATUS

_KNOWN_FIELD = re.compile(
    rf"{vocabulary.STATUS_NAME}|state|stage|{vocabulary.DATE_NAME}|{vocabulary.AUTHOR_NAME}"
    rf"|{vocabulary.SUCCESSOR_NAME}|{vocabulary.PREDECESSOR_NAME}"
    r"|title|name|id|(?:last )?(?:updated|modified)|amends|amended by"
    r"|requires|depends on|extends|relate[sd](?: to)?|see also|references"
)
_STATUS_FIELD = re.compile(vocabulary.STATUS_NAME)
_MULTILINE_FIELD = re.compile(
    f"{vocabulary.STATUS_NAME}|{vocabulary.AUTHOR_NAME}|{vocabulary.SUCCESSOR_NAME}"
)
# A label opens a line, perhaps after an emoji, or follows another field on the same line.
_LABEL = re.compile(
    r"(?:^[^\w\n`\"“(]{0,8}+|(?P<inline> [|·•—–-] ++|[.,;] ++(?=Status:)))"
    r"(?:(?P<name>[^\W\d_][\w()-]{0,24}+(?: [\w()-]{1,24}+){0,3}) ?[:：](?!//)[ \t]*+"
    r"|(?P<bare>Status|STATUS)(?:[ \t]*+(?=\n|$)| [-–—=] | (?=[A-Z]\w++[ \t]*+$)))",
    re.MULTILINE,
)
_HISTORY_COLUMN = re.compile(
    r"date|version|revision|rev|authors?|by|comments?|notes?|changes?|description"
)
_BADGE = re.compile(r"/badge/(?:([^-/]+)-)?([^/]+?)-\w+(?:\.svg)?(?:\?|$)")
_MAIL_HEADER = re.compile(r"(?:[\w -]{1,30}:.*+\n(?:[ \t].*+\n)*+){3}")
_MOST_VALUES = 50


def prose_blocks(text: Text, lists: int = 0) -> Iterator[Block]:
    """Yield a paragraph, or an item within that many lists, and then any fields that it holds."""
    labels = list(_labels(text, is_item=lists > 0))
    starts = [label.start() for label in labels] + [len(text.plain)]
    if text.plain[: starts[0]].strip():
        yield Block("item" if lists else "paragraph", text.slice(0, starts[0]), max(lists - 1, 0))
    for label, end in zip(labels, starts[1:], strict=True):
        name = field_name(label["name"] or label["bare"])
        yield Block("field", text.slice(label.end(), end), name=name)


def table_blocks(rows: Sequence[Sequence[Text]]) -> Iterator[Block]:
    """Yield a table's rows, or its fields if it is a header table laid out either way."""
    rows = [row for row in rows if any(cell.plain.strip() for cell in row)]
    if in_columns := _has_fields_in_columns(rows):
        rows = [(name, Text.join(values, "\n")) for name, *values in zip(*rows, strict=False)]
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
    if badge and field_name(badge[1] or caption) == "status":
        return f"\nStatus: {badge[2].replace('_', ' ').replace('--', '-')}\n"
    return f"\n{caption}\n" if caption.lower().startswith("status:") else ""


def with_header_as_fields(blocks: list[Block]) -> Iterator[Block]:
    """Read a header that is set as code, and give an empty `Status:` the lines under it."""
    blocks = [each for block in blocks[:3] for each in _header_in_code(block)] + blocks[3:]
    at = 0
    while at < len(blocks):
        block, at = blocks[at], at + 1
        if _MULTILINE_FIELD.fullmatch(block.name) and not block.text.plain.strip():
            is_status = bool(_STATUS_FIELD.fullmatch(block.name))
            values = _values_under(blocks[at : at + _MOST_VALUES], is_status=is_status)
            block = Block("field", Text.join(values, "\n" if is_status else ", "), name=block.name)
            at += len(values)
        yield block


def _labels(text: Text, *, is_item: bool) -> Iterator[re.Match[str]]:
    """Yield the known labels. After the first, unknown ones count too, as they end a value."""
    in_header = False
    for label in _LABEL.finditer(text.plain):
        name = label["name"] or label["bare"]
        if label["bare"] and label.end() == len(text.plain) and (is_item or text.links):
            continue  # An entry of a table of contents.
        lacks_separator = label["bare"] and label[0].endswith(("s ", "S "))
        if lacks_separator and not ANY_STATUS.match(text.plain, label.end()):
            continue  # A name, such as "Status API".
        is_known = _KNOWN_FIELD.fullmatch(field_name(name))
        if label["inline"] and not (is_known and (in_header or field_name(name) == "status")):
            continue
        if is_known or (in_header and name[0].isupper() and not ANY_STATUS.match(name)):
            in_header = True
            yield label


def _has_fields_in_columns(rows: Sequence[Sequence[Text]]) -> bool:
    """Say whether the first row names fields, with their values below."""
    if len(rows) < 2:
        return False
    names = [field_name(cell.plain) for cell in rows[0]]
    has_status = any(map(_STATUS_FIELD.fullmatch, names))
    if len(rows) > 2:  # Only a history of revisions has several values for a field.
        others = sum(not _HISTORY_COLUMN.fullmatch(name) for name in names)
        return has_status and len(names) > 1 and others == 1
    if any(ANY_STATUS.match(name) and not _KNOWN_FIELD.fullmatch(name) for name in names[1::2]):
        return False
    if len(names) == 2 and _names_field(rows[1][0]):
        return False
    known = sum(map(_names_field, rows[0])) - ("name" in names)
    return has_status or "decision" in names or known >= 2


def _holds_fields(row: Sequence[Text]) -> bool:
    """A row may hold two fields side by side. "Name" does not count, as any table may have it."""
    named = [_names_field(cell) and field_name(cell.plain) != "name" for cell in row]
    return named == [True, False, True, False] or (len(row) == 2 and named[0])


def _names_field(cell: Text) -> bool:
    return _KNOWN_FIELD.fullmatch(field_name(cell.plain)) is not None


def _header_in_code(block: Block) -> list[Block]:
    if block.kind != "code":
        return [block]
    head, _, rest = block.text.plain.strip("\n").partition("\n\n")
    head = dedent(head)
    # The capital tells a header from an example of YAML.
    if not (re.search(r"(?m)^(?:Status|STATUS) ?:", head) and _MAIL_HEADER.match(f"{head}\n")):
        return [block]
    return [*prose_blocks(Text(head)), *([Block("code", Text(rest))] if rest else [])]


def _values_under(following: list[Block], *, is_status: bool) -> list[Text]:
    """Return the list's items up to the next field or, for a status, a short paragraph."""
    if is_status and following and following[0].kind == "paragraph":
        return [each.text for each in following[:1] if len(each.text.plain) < 200]
    items = takewhile(lambda each: each.kind == "item" and ": " not in each.text.plain, following)
    return [each.text for each in items]
