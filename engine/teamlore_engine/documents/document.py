"""A parsed document: its sections, and what it says of itself."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.models.relations import Status
from teamlore_core.text import clip, is_lead_in, split_sentences
from teamlore_engine.documents import refs, vocabulary
from teamlore_engine.documents.markup.formats import parse_outline
from teamlore_engine.documents.markup.outline import Block
from teamlore_engine.documents.metadata import options, templates
from teamlore_engine.documents.metadata.dates import DATE, date_in_prose, read_date
from teamlore_engine.documents.metadata.enforcement import Enforcement, read_enforcement
from teamlore_engine.documents.metadata.status import find_status
from teamlore_engine.documents.metadata.status_phrases import StatedStatus
from teamlore_engine.documents.passages import prose_with_examples
from teamlore_engine.documents.sections import DECISION, Section, header_sections, split_sections

_GIST_CHARS = 600
# What a lead-in announces gets this much room, even in a gist that is full.
_ANNOUNCED_CHARS = 200
_ENTRY_TITLE_CHARS = 120
_SUMMARIES = (
    re.compile(r"(?:simple |executive )?summary|abstract|tl ?dr|overview"),
    re.compile(r"proposal|(?:proposed )?solution"),
)
_DECISION_LINE = re.compile(
    rf"^(?:{DECISION.pattern}) ?[:：.]\s*(.+(?:\n(?![\w ]+:).+)*)", re.I | re.M
)
# In order of preference: when it was decided, then any date but that of its latest edit.
_DATE_FIELDS = (
    re.compile(r"decision date|decided(?: on| at)?|date"),
    re.compile(rf"(?!.*(?:last|updated|modified|revised))(?:{vocabulary.DATE_NAME})"),
)
_AUTHOR_FIELDS = (re.compile(r"(?:co ?)?authors?|author s"), re.compile(vocabulary.AUTHOR_NAME))
_ADDRESS = re.compile(r"<[^<>]*>|\([^()]*\)|\[REDACTED\w*\]|\b[\w.+-]++@[\w.-]++")
# A name is neither a template's placeholder nor a sentence.
_AUTHOR = re.compile(r"(?!(?i:tbd|n/a|none)$)@?[^\W\d_][^\[\]{}<>:]{0,79}")
_MOST_AUTHORS = 50


class ParsedDocument:
    """A document's sections and metadata. `warnings` says what could not be read."""

    def __init__(self, ref: str, source: str) -> None:
        outline = parse_outline(ref, source)
        self.ref, self._source = ref, source
        self.labels = outline.labels
        self.warnings: list[str] = []
        heading, self.sections = split_sections(outline.blocks)
        self.is_entry = refs.split_ref(ref)[1] is not None  # Of a log, such as DECISIONS.md.
        name = heading or self.field("title", "name")
        if self.is_entry and not name:  # An item of a list, or a row of a table.
            name = clip(self.field("decision") or self.prose.partition(". ")[0], _ENTRY_TITLE_CHARS)
        self.title = clip(name or PurePosixPath(ref).stem or ref, limits.TITLE_CHARS)

    @cached_property
    def header_fields(self) -> list[Block]:
        """The fields near the top. Later ones are examples, or belong to something else."""
        header = header_sections(self.sections)
        top = header + [section for section in self.sections[1:2] if section not in header]
        return [block for section in top for block in section.blocks if block.kind == "field"]

    def field(self, *names: str) -> str | None:
        values = (block for name in names for block in self.header_fields if block.name == name)
        return next((value for block in values if (value := block.text.plain.strip())), None)

    @cached_property
    def prose(self) -> str:
        blocks = (block for section in self.sections for block in section.blocks)
        return "\n\n".join(block.text.plain for block in blocks if block.kind != "code")

    @cached_property
    def is_template_or_index(self) -> bool:
        """The statuses and links in such a document are examples, or those of other records."""
        parts = self.ref, self.title, self.sections
        return bool(self.ref) and (templates.is_template(*parts) or templates.is_index(*parts))

    @cached_property
    def enforcement(self) -> Enforcement:
        found = Enforcement() if self.is_template_or_index else read_enforcement(self._source)
        self.warnings += found.errors
        return found

    @cached_property
    def is_decision(self) -> bool:
        has_status = self.status or (self.stated_status and refs.is_numbered(self.ref))
        return not self.is_template_or_index and bool(self.is_entry or self.decision or has_status)

    @cached_property
    def stated_status(self) -> StatedStatus | None:
        """What the document says of its status, if anything."""
        if self.is_template_or_index:
            return None
        is_record = bool(self.is_entry or self.decision or refs.is_numbered(self.ref))
        found = find_status(self.ref, self.title, self.sections, is_record=is_record)
        # In a project's README, "Status: beta" is about the project.
        is_front_page = refs.is_folder_page(self.ref) and "/" not in self.ref and not is_record
        return None if is_front_page and found and not found.status else found

    @property
    def status(self) -> Status | None:
        return self.stated_status.status if self.stated_status else None

    @cached_property
    def date(self) -> datetime | None:
        """The date in a field, or else in its name, or else beside its status."""
        if self.is_template_or_index:
            return None
        faults = []
        for text in (each for names in _DATE_FIELDS for each in self._values(names)):
            try:
                return read_date(text)
            except Invalid as error:
                faults += [str(error)] if re.search(r"\d", text) else []
        named = self.title if self.is_entry else refs.name_of(self.ref)
        date = date_in_prose(named) if re.search(rf"(?i){DATE}|^\d{{8}}", named) else None
        if date is None and self.stated_status and self.status != "superseded":
            date = self.stated_status.date
        self.warnings += [] if date else faults[:1]
        return date

    @cached_property
    def authors(self) -> list[str]:
        """Its authors or, if it names none, its deciders or owners."""
        for names in _AUTHOR_FIELDS:
            if found := [name for text in self._values(names) for name in _authors_in(text)]:
                return list(dict.fromkeys(found))[:_MOST_AUTHORS]
        return []

    @cached_property
    def decision(self) -> str | None:
        """The first sentences under a heading such as "Decision"."""
        return _opening(self._prose_under(DECISION)) or None

    @cached_property
    def gist(self) -> str:
        """The decision itself, or failing that the summary, or the first prose."""
        summaries = (_opening(self._prose_under(names)) for names in _SUMMARIES)
        body = _prose_of(self.sections[:8])
        return (
            self.decision
            or _opening(_labelled_decision(body) or self.field("decision") or "")
            or self.field("description", "summary")
            or next(filter(None, summaries), None)
            or _opening(body)
            or self.title
        )

    @cached_property
    def rejected_options(self) -> list[str]:
        if self.is_template_or_index:
            return []
        # Subsections are left out, as they discuss the consequences and the other options.
        own = [each.prose for each in self.sections if DECISION.fullmatch(each.name)]
        decision = "\n\n".join(own).strip()[: 4 * _GIST_CHARS] or self.gist
        return options.rejected_options(self.sections, self.title, decision)

    def _values(self, names: re.Pattern[str]) -> Iterator[str]:
        """Yield what stands in the fields, and under the headings, that have one of these names."""
        yield from (each.text.plain for each in self.header_fields if names.fullmatch(each.name))
        for section in self.sections:
            if names.fullmatch(section.name) and section.is_about_the_record:
                yield "\n".join(block.text.plain for block in section.blocks)

    def _prose_under(self, names: re.Pattern[str]) -> str:
        under = (each for each in self.sections if any(map(names.fullmatch, each.names[:2])))
        return _prose_of(under)


def _prose_of(sections: Iterable[Section]) -> str:
    return "\n\n".join(prose_with_examples(each) for each in sections if not each.is_status)


def _labelled_decision(prose: str) -> str | None:
    """Return what follows a label such as "Decision:"."""
    if not (labelled := _DECISION_LINE.search(prose[:10_000])):
        return None
    return prose[labelled.start(1) :] if is_lead_in(labelled[1]) else labelled[1]


def _authors_in(text: str) -> Iterator[str]:
    """Yield the people or teams that a field names, without their addresses."""
    for part in re.split(r"[,;\n]| and | & | [/+|] ", _ADDRESS.sub("", text[:5_000])):
        name, *handles = map(str.strip, re.split(r" +(?=@)", part.strip(" \t\"'*-")))
        yield from filter(_AUTHOR.fullmatch, [name, *handles] if name.startswith("@") else [name])


def _opening(prose: str) -> str:
    """Return the first sentences, on one line. They do not stop at a lead-in."""
    opening = ""
    for sentence in split_sentences(prose[: 4 * _GIST_CHARS]):
        room = _GIST_CHARS - len(opening)
        if opening and len(sentence) > room and not is_lead_in(opening):
            break
        opening += "; " if opening[-1:].isalnum() else " "
        opening += clip(sentence, max(room, _ANNOUNCED_CHARS))
    return opening.strip()
