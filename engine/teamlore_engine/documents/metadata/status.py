"""Finds a record's status: in a field, a section, a banner, its title, or its path."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from teamlore_engine.documents import refs, vocabulary
from teamlore_engine.documents.markup.outline import Text, field_name
from teamlore_engine.documents.metadata.status_phrases import (
    RETIRED,
    StatedStatus,
    latest,
    read_banner,
    read_status,
    speaks_of_itself,
)
from teamlore_engine.documents.sections import DECISION, Section, field_values, header_sections

_STATUS = re.compile(vocabulary.STATUS_NAME)
_STATE = re.compile(vocabulary.STATE_NAME)
_AUTHOR = re.compile(vocabulary.AUTHOR_NAME)
_ENGLISH = re.compile(
    r"\b(?:context|decision|summary|abstract|motivation|background|options|the)\b"
)
_SUCCESSOR = re.compile(vocabulary.SUCCESSOR_NAME)
_NOTICE = re.compile(r"(?:\w+ )?(?:notice|note|update|warning|disclaimer)(?: [\d ]+)?|important")
_TITLE_LABEL = re.compile(
    r"[\[(]([^\[\]()]{3,60})[\])]|^([^:]{3,20}):|(?:: | [-–—] )([^:–—]{3,40})$"
)
_FILE_NAME_LABEL = re.compile(r"(?<=\.)[a-z]+(?=\.)|^[A-Z]{5,}(?=[_-])|(?<=[_-])[A-Z]{5,}(?=\.)")
_FOLDER_AFFIX = re.compile(r"^[\d ]+| (?:adrs?|decisions|records|rfcs|proposals)$")
# An unfilled field, or a template's placeholder.
UNFILLED = re.compile(
    r"(?i)[\W_]*(?:$|(?:n/?a|none|nothing|no|not|null|nil|false|tbd|put|if|list|link|optional"
    r"|leave|ninguno|aucun|keine)\b|(?:[a-z]+[ -]?)?(?:[nx]{3,}|0+)\b)|\s*[({<][^\d]*$"
)
_BANNER_BLOCKS = 12


def find_status(
    ref: str, title: str, sections: Sequence[Section], *, is_record: bool
) -> StatedStatus | None:
    """Return the status. A notice of retirement outweighs a field, which is often stale."""
    stated = _in_header(sections, is_record=is_record)
    banners = _in_banners(sections, has_status=stated is not None)
    notices = list(filter(None, (*_in_labels(ref, title, sections), *banners)))
    retired = [each for each in (stated, *notices) if each and each.status in RETIRED]
    if stated and stated.status in RETIRED:
        dates = (each.date for each in retired if each.date)
        return StatedStatus(stated.status, stated.written, next(dates, None))
    return latest(retired) or stated or latest(notices)


def folder_status(folders: str) -> StatedStatus | None:
    """Return the status that the innermost folder such as `rejected` or `drafts` gives."""
    for folder in reversed(folders.split("/")):
        name = _FOLDER_AFFIX.sub("", field_name(folder))
        if re.fullmatch(r"archive[ds]?|attic", name):  # It may hold finished or dead records.
            return StatedStatus(None, folder)
        if vocabulary.PLAIN_STATUS.fullmatch(name := name.replace("drafts", "draft")):
            return read_status(Text(name))
    return None


def _in_header(sections: Sequence[Section], *, is_record: bool) -> StatedStatus | None:
    header = header_sections(sections)
    found = list(filter(None, map(read_status, field_values(header, _STATUS))))
    for section in header:
        statement = read_status(section.text) if section.is_status else None
        # Words that are no known status are mere comment if there is a status field too, or
        # if the section gives background, as "Current status" often does.
        is_remark = not is_record or section.name == "current status"
        if statement and (
            statement.status or not (found or (is_remark and len(statement.written.split()) > 3))
        ):
            found.append(statement)
    if {"proposed", "current"} == {each.status for each in found}:
        return StatedStatus(None, " / ".join(each.written for each in found))
    return latest(found) or _outside_header(sections, header, is_record=is_record)


def _outside_header(
    sections: Sequence[Section], header: list[Section], *, is_record: bool
) -> StatedStatus | None:
    """Look in less usual places. An unknown word there counts only in a decision record."""
    near = [*sections[1:2], *(each for each in sections if DECISION.fullmatch(each.name))]
    near += sections[-1:] if is_record else []
    near = [each for each in near if not each.is_aside and each.is_about_the_record]
    for statement in filter(None, map(read_status, field_values(near, _STATUS))):
        if statement.status or is_record:
            return statement
    texts = field_values(header, _STATE)
    texts += (each.text for each in sections if len(each.path) == 1 and each.name == "state")
    texts += (
        each.text for each in sections[1:3] if len(each.path) == 2 and _STATUS.fullmatch(each.name)
    )
    # In an unknown language, take the word that stands alone under an early heading.
    if is_record and not any(_ENGLISH.search(each.name) for each in sections):
        early = (each for each in sections[1:3] if not _AUTHOR.fullmatch(each.name))
        texts += (each.text for each in early if re.fullmatch(r"[^\W\d]{2,20}", each.prose))
    for statement in filter(None, map(read_status, texts)):
        if statement.status or (is_record and len(statement.written.split()) <= 2):
            return statement
    return None


def _in_labels(ref: str, title: str, sections: Sequence[Section]) -> Iterator[StatedStatus | None]:
    """Yield what the title, the file's name and the other fields say."""
    yield from map(_succeeded_by, field_values(header_sections(sections), _SUCCESSOR))
    for section in sections:
        if _SUCCESSOR.fullmatch(section.name) and len(section.path) == 1:
            yield _succeeded_by(section.text)
    for block in sections[0].blocks:
        if block.name and block.text.plain.strip().lower() in ("true", "yes"):  # `draft: true`
            yield _label(block.name)
    yield from (_label(match[match.lastindex or 0]) for match in _TITLE_LABEL.finditer(title))
    yield from map(_label, _FILE_NAME_LABEL.findall(posixpath.basename(refs.split_ref(ref)[0])))


def _in_banners(sections: Sequence[Section], *, has_status: bool) -> Iterator[StatedStatus | None]:
    """Yield the notices near the top. Later, a bare "Rejected" is probably about an option."""
    top = [block for block in sections[0].blocks if block.kind != "field"][:_BANNER_BLOCKS]
    has_begun = False
    for at, block in enumerate(top):
        words = block.text.plain.strip()
        names_successor = not block.level and re.match(r"(?i)\W*super[sc]e+ded by", words)
        is_notice = block.kind == "paragraph" and (not has_begun or speaks_of_itself(block.text))
        if is_notice or names_successor:
            yield read_banner(block.text, is_first=at == 0 and not has_status)
        has_begun |= words.endswith(".")
    for at, section in enumerate(sections[1:]):
        is_notice = bool(_NOTICE.fullmatch(section.name) or DECISION.fullmatch(section.name))
        if at == 0 and (not has_begun or " by" in section.name):  # A banner set as a heading.
            yield _label(section.path[0])
        if section.blocks and len(section.path) == 1 and (at == 0 or is_notice):
            text = section.blocks[0].text
            if speaks_of_itself(text) or (is_notice and len(text.plain.split()) == 1):
                yield read_banner(text)


def _label(words: str) -> StatedStatus | None:
    """Read a status that stands alone, as in "[Rejected]" but not "Deprecated APIs"."""
    words = re.sub(r"^\W+|[\s!.]+$", "", words)
    word = vocabulary.PLAIN_STATUS.match(words)
    is_alone = word and re.match(r"$| by\b| in favou?r|[ ,:]+(?:\d|see\b)", words[word.end() :])
    return read_status(Text(words)) if is_alone else None


def _succeeded_by(successor: Text) -> StatedStatus | None:
    """Require a link, a number or a file, since mere words may be a template's hint."""
    names_a_record = successor.links or re.search(r"\d|\.md", successor.plain)
    if UNFILLED.match(successor.plain) or not names_a_record:
        return None
    return read_status(Text.join([Text("Superseded by "), successor]))
