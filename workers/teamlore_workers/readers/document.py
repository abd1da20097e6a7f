"""Reads what a decision record or design document says of itself."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.relations import Status
from teamlore_core.sentences import clip, split_sentences
from teamlore_workers.readers.asciidoc import read_asciidoc
from teamlore_workers.readers.dates import find_date
from teamlore_workers.readers.markdown import read_markdown
from teamlore_workers.readers.outline import Block, Outline, field_name
from teamlore_workers.readers.plain import read_plain
from teamlore_workers.readers.restructuredtext import read_restructuredtext
from teamlore_workers.readers.statuses import read_status

_READERS: dict[str, Callable[[str], Outline]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".mdx": read_markdown,
    ".rst": read_restructuredtext,
    ".adoc": read_asciidoc,
    ".asciidoc": read_asciidoc,
}
_GIST_CHARS = 600
_GIST_SECTIONS = (
    re.compile(r"(?:the |our )?decisions?(?: outcome| taken| made)?|outcome|resolution|chosen \w+"),
    re.compile(r"(?:simple |executive )?summary|abstract|tl ?dr|overview"),
    re.compile(r"proposal|(?:proposed )?solution"),
)
_OPTIONS = re.compile(
    r"(?:considered|rejected|other|discarded) (?:options|alternatives|ideas|approaches|solutions)"
    r"|(?:options|alternatives?)(?: considered| rejected)?"
)
_DATE_FIELDS = ("decision date", "decided", "decided on", "date", "created", "creation date")
_AFTER_A_NAME = re.compile(r"[,;<(\n]| and | & ")
# Not a template's placeholder, nor an address that has been masked.
_NAME = re.compile(r"@?[^\W\d_][^\[\]{}]{0,79}")
_STATUS = ("status", "state")
_NOT_A_TITLE = ("status", "context", "summary", "abstract", "simple summary", "decision")


@dataclass(frozen=True)
class Section:
    """The blocks under one heading. `path` leads from the outermost heading below the title."""

    path: tuple[str, ...]
    blocks: list[Block] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        return [re.sub(r"^[\d ]+", "", field_name(heading)) for heading in self.path]

    @property
    def is_status(self) -> bool:
        return bool(self.path) and self.names[-1] in _STATUS and len(self.path) == 1


def reader_for(ref: str) -> Callable[[str], Outline]:
    return _READERS.get(PurePosixPath(ref).suffix.lower(), read_plain)


class ReadDocument:
    """A document's sections and metadata. `warnings` says what could not be read."""

    def __init__(self, ref: str, source: str) -> None:
        path = PurePosixPath(ref)
        outline = reader_for(ref)(tidied(source))
        self.labels = outline.labels
        self.warnings: list[str] = []
        self.heading, self.sections = _sectioned(outline.blocks)
        self.title = clip(
            self.heading or self.field("title") or path.stem or ref, limits.TITLE_CHARS
        )

    @cached_property
    def header_fields(self) -> list[Block]:
        """The fields near the top. Later ones are examples, or belong to something else."""
        top = self.sections[:2] + [section for section in self.sections[2:] if section.is_status]
        return [block for section in top for block in section.blocks if block.kind == "field"]

    def field(self, *names: str) -> str | None:
        values = (block for name in names for block in self.header_fields if block.name == name)
        return next((value for block in values if (value := block.text.plain.strip())), None)

    @cached_property
    def prose(self) -> str:
        blocks = (block for section in self.sections for block in section.blocks)
        return "\n\n".join(block.text.plain for block in blocks if block.kind != "code")

    @cached_property
    def status(self) -> Status | None:
        return read_status(self._status_text)

    @cached_property
    def date(self) -> datetime | None:
        texts = [self.field(name) for name in _DATE_FIELDS]
        texts += (_prose(each) for each in self.sections if each.names[-1:] == ["date"])
        texts += [block.text.plain for block in self.header_fields if block.name.startswith("date")]
        texts += [self._status_text.partition("\n")[0] if self.status != "superseded" else None]
        try:
            return next(filter(None, (find_date(text) for text in texts if text)), None)
        except Invalid as error:
            self.warnings.append(str(error))
            return None

    @cached_property
    def author(self) -> str | None:
        """The first who is named, without their address or handle."""
        named = self.field("author", "authors", "deciders", "decision makers") or ""
        first = _AFTER_A_NAME.split(named, maxsplit=1)[0].strip()
        return first if _NAME.fullmatch(first) else None

    @cached_property
    def decision(self) -> str | None:
        return self._opening_of(_GIST_SECTIONS[0])

    @cached_property
    def gist(self) -> str:
        """The decision itself, or failing that the summary, or the first prose."""
        summaries = (self._opening_of(names) for names in _GIST_SECTIONS[1:])
        body = "\n\n".join(_prose(each) for each in self.sections[:8] if not each.is_status)
        return (
            self.decision
            or self.field("description", "summary")
            or next(filter(None, summaries), None)
            or _opening(body)
            or self.title
        )

    @cached_property
    def rejected_options(self) -> list[str]:
        chosen = re.search(r"(?i)chosen option:?\s*[\"“']?(.+?)(?:[\"”']|,? because|$)", self.gist)
        taken = field_name(chosen[1] if chosen else self.gist.partition(". ")[0])
        options = (clip(option, 120) for option in self._options())
        rejected = (
            each for each in options if not _is_taken(field_name(each), taken, bool(chosen))
        )
        return list(dict.fromkeys(rejected))[:20]

    @cached_property
    def _status_text(self) -> str:
        sections = (_prose(section) for section in self.sections if section.is_status)
        return next(filter(None, sections), None) or self.field(*_STATUS) or ""

    def _opening_of(self, names: re.Pattern[str]) -> str | None:
        under = (each for each in self.sections if any(map(names.fullmatch, each.names[:2])))
        return _opening("\n\n".join(map(_prose, under))) or None

    def _options(self) -> Iterator[str]:
        for section in self.sections:
            if section.names and _OPTIONS.fullmatch(section.names[-1]):
                items = (block.text.plain for block in section.blocks if block.kind == "item")
                yield from (split_sentences(item)[0] for item in items if item.strip())
            elif len(section.names) > 1 and _OPTIONS.fullmatch(section.names[-2]):
                yield section.path[-1]


def tidied(source: str) -> str:
    """Undo what pasting leaves: no-break spaces that hide markup, and terminal colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", normal_text(source)).replace("\xa0", " ")


def _is_taken(option: str, taken: str, named_outright: bool) -> bool:
    if named_outright:
        return f"{option} ".startswith(f"{taken} ") or f"{taken} ".startswith(f"{option} ")
    return f" {option} " in f" {taken} "


def _sectioned(blocks: list[Block]) -> tuple[str | None, list[Section]]:
    headings = [block for block in blocks if block.kind == "heading"]
    has_title_field = any(block.name == "title" for block in blocks[:20])
    title = None
    if headings and field_name(headings[0].text.plain) not in _NOT_A_TITLE:
        is_outermost = all(headings[0].level < other.level for other in headings[1:])
        title = headings[0] if is_outermost or not has_title_field else None
    sections = [Section(())]
    open_headings: list[Block] = []
    for block in blocks:
        if block.kind != "heading":
            sections[-1].blocks.append(block)
        elif block is not title:
            open_headings = [*(each for each in open_headings if each.level < block.level), block]
            sections.append(Section(tuple(clip(each.text.plain, 200) for each in open_headings)))
    return title.text.plain if title else None, sections


def _prose(section: Section) -> str:
    kinds = ("paragraph", "item")
    return "\n\n".join(block.text.plain for block in section.blocks if block.kind in kinds).strip()


def _opening(prose: str) -> str:
    """Return the first sentences, on one line."""
    opening = ""
    for sentence in split_sentences(prose[: 4 * _GIST_CHARS]):
        if opening and len(opening) + len(sentence) > _GIST_CHARS:
            break
        opening += ("; " if opening[-1:].isalnum() else " ") + sentence
    return clip(opening, _GIST_CHARS)
