"""Finds the places where a text may refer to another memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from teamlore_core.text import sentence_spans
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.markup.outline import REFERENCE, Block, Text
from teamlore_engine.documents.sections import Section
from teamlore_engine.documents.vocabulary import PREDECESSOR_NAME, SUCCESSOR_NAME
from teamlore_engine.pipeline.aliases import (
    aliases_of,
    commit_alias,
    file_alias,
    is_reused,
    link_aliases,
    may_be_elsewhere,
    number_aliases,
    title_alias,
)
from teamlore_graph.records import Record

_NUMBER = re.compile(
    r"(?<![\w/-])(?P<prefix>[A-Z]{2,12}|D(?=-?\d)|[A-Za-z]{2,12}(?=[_#-]|\s#)"
    r"|(?i:adr|rfc|decision|record|proposal))"
    r"s?[\s_‑–-]?(?:#|[Nn]o\. ?)?(?P<number>\d{1,6})(?![A-Za-z\d]|\.\d)"
    r"(?:-[a-z][\w-]*(?:\.[a-z]+)?)?"
)
_MORE_NUMBERS = re.compile(r"(?:, |,? and |,? & )#?(\d{1,6})(?=[,.;)]| and |$)(?![.,]\d)")
# A record's folder and number, without the rest of its file's name: `docs/decisions/0012`.
_IN_FOLDER = re.compile(
    r"(?<![\w/.:-])(?:[\w.-]{1,40}/){0,4}\.?(?P<prefix>adr|decision)s?/(?P<number>0\d{2,5})(?![\w/])"
)
_FILE = re.compile(
    r"(?<![\w/.:-])(?:https?://)?[\w./%-]{1,300}\.(?:md|markdown|rst|adoc|txt)\b", re.IGNORECASE
)
_SHA = re.compile(
    r"(?<![\w-])(?:(?<=commit )|(?=[0-9]*[a-f])(?=[a-f]*[0-9]))[0-9a-f]{7,64}(?![\w-])"
)
_QUOTED = re.compile(r"[\"“‘]([^\"“”‘’]{8,200})[\"”’]")
_TITLE_AFTER_CUE = re.compile(
    rf"\b(?:{SUCCESSOR_NAME}|{PREDECESSOR_NAME}|amends|extends|requires|see"
    r"|(?:depends|builds|relies) on):?\s+([^.;,()]{6,200}|\d+(?=[.;,)]|$))",
    re.IGNORECASE,
)
# "ADR-2 of the platform team", "Billing's ADR-2", "acme/billing ADR-2".
_OWNER_AFTER = re.compile(
    r"`? (?:(?:of|from|in|at) |\()(?!(?:this|our|the same)\b)(?:[\w'’/`-]+ ){0,4}?"
    r"(?:team|project|repo|repository|service|organi[sz]ation|org|wiki|group|upstream)\b"
    r"| (?:of|from) (?:`|[\w-]+/\w|(?!\w+ \d)[A-Z])"
)
_OWNER_BEFORE = re.compile(r"(?:(?<!this )(?<!our )\b\w+['’]s|\b[\w-]+/[\w-]+`?|\bupstream) $")
_LISTED = re.compile(r"[^,;\s][^,;\n]*")
_LINKING_FIELD = re.compile(r"super[sc]|replace|obsolete|amend|require|depend|extend|relat|see|ref")
_LINKING_HEADING = re.compile(f"{SUCCESSOR_NAME}|{PREDECESSOR_NAME}")
_CONTEXT_CHARS = 300
_MAX_MENTIONS = 2_000


@dataclass(frozen=True)
class Mention:
    """A reference in a text. `aliases` are the names that it may mean, most exact first.

    `before` and `after` are the rest of its sentence in lower case, with other references masked.
    """

    aliases: tuple[str, ...]
    sentence: str
    before: str
    after: str
    section: Section
    block: Block
    is_link: bool
    # The reference as it is written, and whether it may be no reference at all.
    written: str
    is_guess: bool
    # An earlier sentence of its section cites something too.
    follows_reference: bool = False

    @property
    def in_header(self) -> bool:
        return is_header(self.section, self.block)


@dataclass(frozen=True)
class _Span:
    start: int
    end: int
    aliases: tuple[str, ...]
    is_link: bool = False
    # A phrase that is a reference only if some memory has it as its title.
    is_guess: bool = False


def is_header(section: Section, block: Block) -> bool:
    """Say whether the block is metadata, such as `Supersedes: 12`, whose subject is the record."""
    return (
        block.kind == "field" or section.is_status or bool(_LINKING_HEADING.fullmatch(section.name))
    )


def find_mentions(record: Record, document: ParsedDocument) -> list[Mention]:
    """Return the mentions in order. One in a header has no aliases if it is of another project."""
    if document.is_template_or_index:
        return []
    own = aliases_of(record, document)
    mentions = list(_in_subject(record, document, own))
    for section in document.sections:
        found: list[Mention] = []
        lead_in = ""
        for block in section.blocks:
            if block.kind != "code":  # A reference in code is only an example.
                found += _in_block(record, own, section, block, lead_in)
            if block.kind != "item":
                lead_in = _lead_in(block)
        mentions += (
            replace(each, follows_reference=each.sentence != found[0].sentence) for each in found
        )
    return mentions[:_MAX_MENTIONS]


def cited_aliases(written: str) -> tuple[str, ...]:
    """Return what a citation in source code may mean, most exact first."""
    if _FILE.fullmatch(written):
        return (file_alias(written),)
    match = _NUMBER.match(written) or _IN_FOLDER.match(written)
    return number_aliases(match["prefix"], int(match["number"])) if match else ()


def _in_subject(record: Record, document: ParsedDocument, own: set[str]) -> Iterator[Mention]:
    """A commit's subject is parsed as a title, which is in no section, but it often cites."""
    if record.kind == "commits" and record.title and record.title not in document.prose:
        block = Block("paragraph", Text(record.title))
        found = _in_block(record, own, Section((), [block]), block, "")
        yield from (each for each in found if not each.is_guess)


def _lead_in(block: Block) -> str:
    """Return the words that a list continues, as in `This supersedes:`."""
    text = block.text.plain.strip()
    if block.kind == "field" and not text:
        return f"{block.name}: "
    return text[sentence_spans(text)[-1][0] :][-_CONTEXT_CHARS:] + " " if text.endswith(":") else ""


def _in_block(
    record: Record, own: set[str], section: Section, block: Block, lead_in: str
) -> Iterator[Mention]:
    spans = [each for each in _spans(record, block) if each.aliases or is_header(section, block)]
    if not spans:
        return
    text = block.text.plain
    lead = {"field": f"{block.name}: ", "item": lead_in}.get(block.kind, "")
    bounds = _sentences(text, spans, by_line=section.is_status or block.kind == "field")
    for start, end in bounds:
        inside = [span for span in spans if start <= span.start < end]
        for span in inside:
            near_start = max(start, span.start - _CONTEXT_CHARS)
            near_end = min(end, span.end + _CONTEXT_CHARS)
            opening = lead if near_start == bounds[0][0] else ""
            yield Mention(
                aliases=span.aliases,
                sentence=" ".join((opening + text[near_start:near_end]).split()),
                before=opening.lower() + _masked(text, near_start, span.start, inside, own),
                after=_masked(text, span.end, near_end, inside, own),
                section=section,
                block=block,
                is_link=span.is_link,
                written=text[span.start : span.end],
                is_guess=span.is_guess,
            )


def _sentences(text: str, spans: list[_Span], by_line: bool) -> list[tuple[int, int]]:
    # A full stop inside a link's text, as in `[3. Use Redis]`, ends no sentence.
    characters = list(text)
    for span in spans:
        if not span.is_guess:
            characters[span.start : span.end] = "X" * (span.end - span.start)
    masked = "".join(characters)
    if by_line:
        masked = re.sub(r"(?<=.)\n(?=[A-Z][a-z])", "。", masked)
    return sentence_spans(masked)


def _masked(text: str, start: int, end: int, spans: list[_Span], own: set[str]) -> str:
    """Return part of the text in lower case, with a placeholder for each reference in it."""
    parts, done = [], start
    for span in spans:
        if not span.is_guess and span.start >= done and span.end <= end:
            parts += [
                text[done : span.start],
                "this record" if own.intersection(span.aliases) else REFERENCE,
            ]
            done = span.end
    return re.sub(r"\s+", " ", "".join([*parts, text[done:end]])).lower()


def _spans(record: Record, block: Block) -> list[_Span]:
    """Return the references in a block. Of two that overlap, the first to be found stays."""
    spans: list[_Span] = []
    taken = bytearray(len(block.text.plain))
    for span in (*_links(record, block.text), *_unlinked(record, block)):
        if (
            len(spans) < _MAX_MENTIONS
            and span.end > span.start
            and not any(taken[span.start : span.end])
        ):
            spans.append(span)
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
    return sorted(spans, key=lambda span: span.start)


def _links(record: Record, text: Text) -> Iterator[_Span]:
    for link in text.links:
        shown = text.plain[link.start : link.end]
        aliases = link_aliases(record, link.target)
        number = _NUMBER.search(shown) or _NUMBER.match(link.target)
        is_elsewhere = may_be_elsewhere(record, link.target)
        if number:
            by_number = number_aliases(number["prefix"], int(number["number"]))
            is_other_file = "://" in link.target and re.search(
                r"\.(?:md|rst|adoc|txt|html?)\b", link.target
            )
            if not (is_other_file or (is_elsewhere and is_reused(by_number[0]))):
                aliases += by_number
        is_titled = " " in shown.strip() and not link.target.startswith("#")
        if is_titled and ("://" not in link.target or (number and len(shown.split()) > 3)):
            aliases += (title_alias(shown),)
        yield _Span(link.start, link.end, aliases, is_link=True)


def _unlinked(record: Record, block: Block) -> Iterator[_Span]:
    text = block.text.plain
    for match in _SHA.finditer(text):
        yield _Span(*match.span(), (commit_alias(match[0]),))
    for match in _FILE.finditer(text):
        yield _Span(*match.span(), link_aliases(record, match[0]))
    for match in (*_NUMBER.finditer(text), *_IN_FOLDER.finditer(text)):
        aliases = number_aliases(match["prefix"], int(match["number"]))
        start, end = match.span()
        has_owner = _OWNER_AFTER.match(text, end) or _OWNER_BEFORE.search(
            text[max(start - 60, 0) : start]
        )
        if has_owner and is_reused(aliases[0]):
            yield _Span(start, end, ())
            continue
        yield _Span(start, end, aliases)
        while more := _MORE_NUMBERS.match(text, end):
            yield _Span(*more.span(1), number_aliases(match["prefix"], int(more[1])))
            end = more.end()
    for match in _QUOTED.finditer(text):
        if " " in match[1]:
            yield _Span(*match.span(), (title_alias(match[1]),), is_guess=True)
    if block.kind == "field" and _LINKING_FIELD.match(block.name):
        yield from (_listed(record, match) for match in _LISTED.finditer(text))
    for match in _TITLE_AFTER_CUE.finditer(text):
        yield _Span(*match.span(1), _phrase_aliases(record, match[1]), is_guess=True)


def _listed(record: Record, match: re.Match[str]) -> _Span:
    is_remark = match[0][0].islower() and " " in match[0]
    return _Span(*match.span(), _phrase_aliases(record, match[0]), is_guess=is_remark)


def _phrase_aliases(record: Record, phrase: str) -> tuple[str, ...]:
    phrase = phrase.strip().strip("`#")
    # A bare number cites a record of the same series.
    if number := re.fullmatch(r"([0-9]{1,6})|(0[0-9]{1,5})\b.*", phrase):
        own = re.match(r"[A-Za-z]*", re.split(r"[/#]", record.ref or "")[-1])
        value = int(number[1] or number[2])
        return *number_aliases(own[0] if own else "", value), f"number::{value}"
    if "/" in phrase and " " not in phrase:
        return link_aliases(record, phrase)
    return title_alias(phrase), f"file:{phrase.lower()}"
