"""Splits a log of decisions, such as DECISIONS.md, into its entries. Each keeps its own markup."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from teamlore_engine.documents import refs, vocabulary
from teamlore_engine.documents.markup.front_matter import split_front_matter
from teamlore_engine.documents.markup.outline import field_name
from teamlore_engine.documents.metadata.dates import DATE
from teamlore_engine.documents.metadata.templates import COLLECTION_NAME
from teamlore_engine.documents.sections import DECISION

# All of a file's entries are stored in one transaction.
MOST_ENTRIES = 2_000

_HEADING = re.compile(r"(#{1,6}|={1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"([=~^*#+-])\1{2,}\s*")
_ITEM = re.compile(r"(?:[*+-]|\d+[.)]) +(\S.*)")
_TABLE_RULE = re.compile(r"\|? *:?-+:? *\|[ |:-]*")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_LINK_TARGET = re.compile(r"\]\(([^()]*)\)")
_DATE = re.compile(rf"(?<![\w.]){DATE}", re.IGNORECASE)
_ID = re.compile(r"\W*((?:[A-Z]{1,6}|Decision)[ #-]{0,2}\d+(?:\.\d+)*[A-Za-z]?|\d{1,4})(?![\w-])")
_RECORD_ID = re.compile(r"\W*(?:ADR|DEC|DR|Decision)[ #-]{0,2}\d")
_PART_OF_A_RECORD = re.compile(
    rf"(?:\d+ )*(?:{vocabulary.STATUS_NAME}|{DECISION.pattern}|context|consequences|rationale"
    r"|(?:context and )?problem(?: statement)?)"
)
_BOILERPLATE = re.compile(
    r"(?:\w+ )?(?:template|format|index|contents|introduction|overview|summary|purpose|legend"
    r"|references|conventions)|about(?: this \w+)?|how to .*|see also|open questions|notes|links"
)
_LOG_NAME = re.compile(r"(?:(?:design|architectur\w+|technical) )?decisions?(?: ?log)?")
_SLUG_WORDS = 11


@dataclass(frozen=True)
class _Span:
    """A heading with all that is under it, an item of a list, or a row of a table."""

    name: str
    start: int
    end: int
    level: int = 0
    # What a row needs above it to be a table.
    table_head: str = ""


def split_log(ref: str, text: str) -> dict[str, str]:
    """Return texts by ref: what is left of the file, then its entries if it is a log."""
    is_markup = re.search(f"(?i){refs.SUFFIXES}$", ref)
    if not is_markup or refs.is_numbered(ref) or refs.split_ref(ref)[1]:
        return {ref: text}
    body = split_front_matter(text)[1]
    lines = body.split("\n")
    prose = _outside_code(lines)
    headings = list(_headings(prose))
    entries = _entries(ref, prose, headings)
    lists_files = sum(_links_to_a_record(lines[each.start : each.end]) for each in entries)
    if 2 * lists_files > len(entries) or not 0 < len(entries) <= MOST_ENTRIES:
        return {ref: text}

    taken = {at for each in entries for at in range(each.start, each.end)}
    rest = "\n".join(line for at, line in enumerate(lines) if at not in taken)
    texts = {ref: text.removesuffix(body) + rest if rest.strip() else f"{refs.stem_of(ref)}\n"}
    for entry, slug in zip(entries, _slugs(entries), strict=True):
        groups = [each for each in headings if each.start < entry.start < each.end]
        texts[f"{ref}#{slug}"] = _inherited_front_matter(groups) + _text_of(entry, lines)
    return texts


def _entries(ref: str, lines: list[str], headings: list[_Span]) -> list[_Span]:
    """Prefer headings with ids or dates, then such items or rows, then any headings."""
    names = [refs.name_of(ref), *(each.name for each in headings[:1])]
    is_log = any(COLLECTION_NAME.fullmatch(field_name(name)) for name in names)
    levels = [
        [each for each in headings if each.level == level and _has_text(each, lines)]
        for level in sorted({each.level for each in headings})
    ]
    if not is_log:  # Then it takes several headings such as "ADR-1" to make it one.
        numbered = ([each for each in level if _RECORD_ID.match(each.name)] for level in levels)
        is_record = _are_parts_of_a_record([each for each in headings if each.level <= 2])
        return [] if is_record else next((level for level in numbered if len(level) > 1), [])

    levels = [[each for each in level if not _is_boilerplate(each, headings)] for level in levels]
    for level, below in zip(levels, [*levels[1:], []], strict=False):
        labelled = [each for each in level if _is_labelled(each.name)]
        # A heading that is only a date may stand over that day's entries.
        are_days = not any(re.search(r"[^\W\d]", _DATE.sub("", each.name)) for each in labelled)
        if labelled and are_days and below and not _are_parts_of_a_record(below):
            return below
        if labelled and 2 * len(labelled) >= len(level):
            if 2 * sum(_are_parts_of_a_record([each]) for each in level) >= len(level):
                return []
            return [each for each in level if each in labelled or each.start > labelled[0].start]
    listed = [each for each in _items_and_rows(lines) if _is_labelled(each.name)]
    titled = next((level for level in levels if len(level) > 1), [])
    if len(listed) > len(titled) or (listed and not titled):
        return listed
    # Without numbers or dates, "How we make decisions" would pass for a log.
    is_plainly_a_log = any(_LOG_NAME.fullmatch(field_name(name)) for name in names)
    return titled if is_plainly_a_log and not _are_parts_of_a_record(titled) else []


def _is_labelled(name: str) -> bool:
    """Say whether the name has an id or a date. A year alone is neither."""
    is_year = re.fullmatch(r"\W*(?:19|20)\d\d\W*", name)
    return not is_year and bool(_ID.match(name) or _DATE.search(name))


def _is_boilerplate(heading: _Span, headings: Sequence[_Span]) -> bool:
    name = field_name(heading.name)
    is_title = heading is headings[0] and COLLECTION_NAME.fullmatch(name)
    return bool(
        is_title or _BOILERPLATE.fullmatch(name) or re.search(r"YYYY|NNN|XXX", heading.name)
    )


def _are_parts_of_a_record(headings: list[_Span]) -> bool:
    return any(_PART_OF_A_RECORD.fullmatch(field_name(each.name)) for each in headings)


def _has_text(heading: _Span, lines: list[str]) -> bool:
    return _is_labelled(heading.name) or any(map(str.strip, lines[heading.start + 1 : heading.end]))


def _links_to_a_record(lines: list[str]) -> bool:
    """An index has a link for each record, and little else."""
    text = "\n".join(lines)
    targets = (each for each in _LINK_TARGET.findall(text) if re.search(refs.SUFFIXES, each))
    return len(text) < 500 and any("://" not in each and refs.is_numbered(each) for each in targets)


def _outside_code(lines: list[str]) -> list[str]:
    """Return the lines with those of code indented, so that none is a heading or an item."""
    result, is_code = [], False
    for line in lines:
        is_code ^= bool(_FENCE.match(line))
        result.append(f"    {line}" if is_code else line)
    return result


def _headings(lines: list[str]) -> Iterator[_Span]:
    found: list[tuple[str, int, int]] = []
    underlines: dict[str, int] = {}
    for at, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        stands_alone = at == 0 or not lines[at - 1].strip() or lines[at - 1] == following
        if heading := _HEADING.fullmatch(line):
            found.append((heading[2], at, len(heading[1])))
        elif line[:1].isalnum() and stands_alone and _UNDERLINE.fullmatch(following):
            found.append((line, at, underlines.setdefault(following[0], len(underlines) + 1)))
    # Going backwards, each level remembers where its next heading, or an outer one, starts.
    ends = dict.fromkeys(range(1, 9), len(lines))
    parts = []
    for name, start, level in reversed(found[: 10 * MOST_ENTRIES]):
        parts.append(_Span(name, start, ends[level], level))
        ends |= dict.fromkeys(range(level, 9), start)
    return reversed(parts)


def _items_and_rows(lines: list[str]) -> Iterator[_Span]:
    head = ""
    for at, line in enumerate(lines):
        if not line.startswith("|"):
            head = ""
        elif _TABLE_RULE.fullmatch(line):
            head = f"{lines[at - 1]}\n{line}\n"
        elif head:
            yield _Span(line.strip("| "), at, at + 1, table_head=head)
        if (item := _ITEM.fullmatch(line)) and "](#" not in line[:200].partition(") ")[0]:
            following = range(at + 1, len(lines))
            end = next((each for each in following if lines[each][:1].strip()), len(lines))
            yield _Span(item[1], at, end)


def _slugs(entries: list[_Span]) -> Iterator[str]:
    """Name each entry by its number or its first words, so that reordering changes no ref."""
    seen: Counter[str] = Counter()
    for entry in entries:
        name = _LINK_TARGET.sub("]", entry.name[:300])
        number = None if _DATE.match(name.lstrip("*[_ ")) else _ID.match(name)
        words = field_name(number[1] if number else name).split()
        slug = "-".join(words[:_SLUG_WORDS])[:100] or "entry"
        seen[slug] += 1
        yield slug if seen[slug] == 1 else f"{slug}~{seen[slug]}"


def _inherited_front_matter(groups: list[_Span]) -> str:
    """Return front matter with what the headings over an entry say: a day, or "Superseded"."""
    fields = {}
    for group in groups:
        name = re.sub(r" (?:decisions|adrs|entries)$", "", field_name(group.name))
        if date := _DATE.search(group.name):
            fields["date of group"] = date[0]
        elif (word := vocabulary.PLAIN_STATUS.fullmatch(name)) and word.lastgroup != "current":
            fields["status"] = name
    lines = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    return lines and f"---\n{lines}---\n"


def _text_of(entry: _Span, lines: list[str]) -> str:
    text = "\n".join(lines[entry.start : entry.end]).rstrip()
    # Drop the rule between two entries, or the overline of the next.
    head, _, last = text.rpartition("\n\n")
    return f"{entry.table_head}{head if head and _UNDERLINE.fullmatch(last) else text}\n"
