"""Reads what a decision record or design document says of itself."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.relations import Status
from teamlore_core.sentences import clip, split_sentences
from teamlore_engine.documents import refs, vocabulary
from teamlore_engine.documents.header import header_sections, names_in, with_header_as_fields
from teamlore_engine.documents.markup.asciidoc import read_asciidoc
from teamlore_engine.documents.markup.front_matter import split_front_matter
from teamlore_engine.documents.markup.markdown import read_inline, read_markdown
from teamlore_engine.documents.markup.outline import Block, Outline, field_name
from teamlore_engine.documents.markup.plain import read_plain
from teamlore_engine.documents.markup.restructuredtext import read_restructuredtext
from teamlore_engine.documents.metadata import options, templates
from teamlore_engine.documents.metadata.dates import DATE, date_in_prose, read_date
from teamlore_engine.documents.metadata.status import own_status
from teamlore_engine.documents.metadata.status_phrases import StatedStatus
from teamlore_engine.documents.sections import DECISION, sectioned

_READERS: dict[str, Callable[[str], Outline]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".mdx": read_markdown,
    ".rst": read_restructuredtext,
    ".adoc": read_asciidoc,
    ".asciidoc": read_asciidoc,
}
_GIST_CHARS = 600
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
_AUTHOR_FIELDS = (
    re.compile(r"(?:co ?)?authors?|author s"),
    re.compile(vocabulary.AUTHOR_NAME),
)
_MOST_AUTHORS = 50


def reader_for(ref: str) -> Callable[[str], Outline]:
    return _READERS.get(PurePosixPath(refs.split_ref(ref)[0]).suffix.lower(), read_plain)


class ParsedDocument:
    """A document's sections and metadata. `warnings` says what could not be read."""

    def __init__(self, ref: str, source: str) -> None:
        fields, body = split_front_matter(tidied(source))
        outline = reader_for(ref)(body)
        blocks = [
            Block("field", read_inline(value), name=field_name(name)) for name, value in fields
        ]
        self.ref = ref
        self.labels = outline.labels
        self.warnings: list[str] = []
        self.heading, self.sections = sectioned(blocks + with_header_as_fields(outline.blocks))
        self.is_entry = refs.split_ref(ref)[1] is not None
        name = self.heading or self.field("title", "name")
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
    def is_scaffolding(self) -> bool:
        """Whether it is a template or an index, whose statuses and links are not its own."""
        described = (self.ref, self.title, self.sections)
        return bool(self.ref) and (
            templates.is_template(*described) or templates.is_index(*described)
        )

    @cached_property
    def is_decision(self) -> bool:
        has_status = self.status or (self.statement and refs.is_numbered(self.ref))
        return not self.is_scaffolding and bool(self.is_entry or self.decision or has_status)

    @cached_property
    def statement(self) -> StatedStatus | None:
        """What it says of its status, if anything."""
        if self.is_scaffolding:
            return None
        is_record = bool(self.is_entry or self.decision or refs.is_numbered(self.ref))
        found = own_status(self.ref, self.title, self.sections, is_record=is_record)
        # In a project's README, "Status: beta" is about the project.
        is_front_page = refs.is_folder_page(self.ref) and "/" not in self.ref and not is_record
        return None if is_front_page and found and not found.status else found

    @property
    def status(self) -> Status | None:
        return self.statement.status if self.statement else None

    @cached_property
    def date(self) -> datetime | None:
        if self.is_scaffolding:
            return None
        faults = []
        for text in (each for names in _DATE_FIELDS for each in self._values(names)):
            try:
                return read_date(text)
            except Invalid as error:
                faults += [str(error)] if re.search(r"\d", text) else []
        named = self.title if self.is_entry else refs.name_of(self.ref)
        date = date_in_prose(named) if re.search(rf"(?i){DATE}|^\d{{8}}", named) else None
        if date is None and self.statement and self.status != "superseded":
            date = self.statement.date
        self.warnings += [] if date else faults[:1]
        return date

    @cached_property
    def authors(self) -> list[str]:
        """Its authors or, if it names none, its deciders or owners."""
        for names in _AUTHOR_FIELDS:
            if found := [name for text in self._values(names) for name in names_in(text)]:
                return list(dict.fromkeys(found))[:_MOST_AUTHORS]
        return []

    @cached_property
    def decision(self) -> str | None:
        return _opening(self._prose_under(DECISION)) or None

    @cached_property
    def gist(self) -> str:
        """The decision itself, or failing that the summary, or the first prose."""
        summaries = (_opening(self._prose_under(names)) for names in _SUMMARIES)
        body = "\n\n".join(each.prose for each in self.sections[:8] if not each.is_status)
        labelled = _DECISION_LINE.search(body[:10_000])
        return (
            self.decision
            or _opening(labelled[1] if labelled else self.field("decision") or "")
            or self.field("description", "summary")
            or next(filter(None, summaries), None)
            or _opening(body)
            or self.title
        )

    @cached_property
    def rejected_options(self) -> list[str]:
        if self.is_scaffolding:
            return []
        # Not its subsections, which weigh the consequences and the other options.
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
        return "\n\n".join(each.prose for each in under if not each.is_status)


def tidied(source: str) -> str:
    """Undo what pasting leaves: no-break spaces that hide markup, and terminal colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", normal_text(source)).replace("\xa0", " ")


def _opening(prose: str) -> str:
    """Return the first sentences, on one line."""
    opening = ""
    for sentence in split_sentences(prose[: 4 * _GIST_CHARS]):
        if opening and len(opening) + len(sentence) > _GIST_CHARS:
            break
        opening += ("; " if opening[-1:].isalnum() else " ") + sentence
    return clip(opening, _GIST_CHARS)
