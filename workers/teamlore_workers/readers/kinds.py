"""The reader of each kind of item.

docs/architecture.md lists the steps for adding a kind of source.
"""

import dataclasses
import posixpath
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.models.code import CodeFile
from teamlore_core.models.jobs import Commit, Document, Turn
from teamlore_core.models.memories import Kind, Note, Recognised
from teamlore_core.origins import origin_of
from teamlore_core.paths import normal_path
from teamlore_core.text import clip
from teamlore_core.times import UNDATED, parse_time, to_micros
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.metadata.status import folder_status
from teamlore_engine.documents.metadata.status_phrases import RETIRED, StatedStatus
from teamlore_engine.documents.refs import is_numbered
from teamlore_engine.pipeline.drafts import (
    ITEM_TYPES,
    Draft,
    Submission,
    draft_note,
    new_record,
    thread_of,
    tidy_files,
)
from teamlore_engine.text.classification import assign_tags, recognise, without_trailers
from teamlore_engine.text.entities import find_files, find_symbols
from teamlore_graph.records import encoded
from teamlore_workers.readers.decision_logs import split_log

# Raise this when the readers change, so that the next import reads unchanged files again.
READER_VERSION = 3


def read(kind: Kind, payload: str, submission: Submission, position: int = 0) -> list[Draft]:
    """Return the memories in one item of a job. `payload` is the redacted item as JSON."""
    item = msgspec.json.decode(payload, type=ITEM_TYPES[kind])
    return READERS[kind](item, dataclasses.replace(submission, position=position))


def _read_note(note: Note, submission: Submission) -> list[Draft]:
    return [draft_note(note, submission)]


def _read_turn(turn: Turn, submission: Submission) -> list[Draft]:
    content = normal_text(turn.text).strip()
    fields = _classified(content, "conversation")
    fields.update(files=tidy_files(find_files(content)), author=turn.speaker)
    record = new_record(
        "conversation", turn, submission, _time_of(turn), thread=thread_of(turn), **fields
    )
    # Turns with one time keep the order in which they were sent. The offset keeps times positive.
    record.sequence = f"{record.valid_from + 2**56:019}{submission.at:019}{submission.position:04}"
    return [Draft(record)]


def _read_commit(commit: Commit, submission: Submission) -> list[Draft]:
    content = without_trailers(commit.message) or commit.ref
    title = clip(content.partition("\n")[0], limits.TITLE_CHARS)
    fields = _classified(content, "code")
    fields.update(title=title, files=tidy_files(commit.files or ()), author=commit.author)
    fields["undone"] = commit.undone or []
    return [Draft(new_record("commits", commit, submission, _time_of(commit), **fields))]


def _classified(content: str, tag: str) -> dict[str, Any]:
    kind = recognise(content)
    return {"content": content, "recognised_as": kind, "tags": assign_tags(content, kind, tag)}


def _time_of(item: Turn | Commit | Document) -> int | None:
    return parse_time(item.at, "at") if item.at else None


def _read_code(item: CodeFile, submission: Submission) -> list[Draft]:
    file = replace(item, ref=normal_path(item.ref))
    content = file.summary or file.ref
    record = new_record(
        "code", file, submission, None, content=content, tags=["code"], files=[file.ref]
    )
    return [Draft(record, body=msgspec.json.encode(file).decode(), code=file)]


def _read_document(item: Document, submission: Submission) -> list[Draft]:
    """Return the document's draft and, if it is a decision log, one for each of its entries."""
    (_, rest), *entries = split_log(item.ref, normal_text(item.text)).items()
    file = replace(item, text=rest) if entries else item
    # The date, author and files from git describe the whole file, so entries go without them.
    parts = [file, *(Document(ref=ref, text=text) for ref, text in entries)]
    return [draft_document(part, submission) for part in parts]


def draft_document(item: Document, submission: Submission) -> Draft:
    # The digest leaves out `at`, `author` and `files`, which differ in a shallow clone.
    plain = Document(ref=normal_path(item.ref), text=normal_text(item.text))
    document = ParsedDocument(plain.ref, plain.text)
    fields = record_fields(item, document, submission.source)
    named = tidy_files(fields["files"])
    committed = () if fields["own_files"] else item.files or ()
    touched = [path for path in tidy_files(committed) if path not in named]
    fields.update(files=tidy_files(named + touched), touched=touched)
    record = new_record("documents", plain, submission, **fields)
    return Draft(record, plain.text, document, origin=origin_of(plain.text))


def record_fields(item: Document, document: ParsedDocument, source: str | None) -> dict[str, Any]:
    """What a document says of itself comes before what its sender knows of it."""
    applies_to, rules = document.enforcement.applies_to, document.enforcement.rules
    binding: Recognised | None = "constraint" if rules else None
    recognised: Recognised | None = "decision" if document.is_decision else binding
    committed = _time_of(item) or UNDATED
    stated = _stated_status(document, source) or StatedStatus("current", "")
    retired_at = parse_time(item.retired_at, "retired_at") if item.retired_at else None
    if stated.status == "superseded" and stated.date:
        retired_at = to_micros(stated.date)
    return {
        "reader_version": READER_VERSION,
        "content": document.gist,
        "title": document.title,
        "author": next(iter(document.authors), item.author),
        "authors": document.authors,
        "tags": assign_tags(f"{document.title}\n{document.prose}", recognised),
        "recognised_as": recognised,
        "files": applies_to or find_files(document.prose),
        "own_files": bool(applies_to),
        "rules": encoded(rules),
        "symbols": find_symbols(document.prose),
        "rejected_options": document.rejected_options,
        "stated_status": stated.status or "proposed",
        "status_as_written": None if stated.status else stated.written,
        "valid_from": to_micros(document.date) if document.date else committed,
        "dated": document.date is not None,
        "retired_at": retired_at,
    }


def _stated_status(document: ParsedDocument, source: str | None) -> StatedStatus | None:
    """Return the status in the text or in the name of its folder.

    A folder such as `rejected/` wins, because the file was moved there after it was written.
    """
    own = document.stated_status
    # The repository's own name is left out, as it could look like a status.
    first, *rest = (source or "").split("/")
    folders = rest[2:] if "." in first else rest
    filed = folder_status("/".join([*folders, posixpath.dirname(document.ref)]))
    is_record = document.is_decision or is_numbered(document.ref)
    if filed is None or document.is_template_or_index:
        return own
    if filed.status in RETIRED and document.status not in RETIRED:
        return filed
    return own or (filed if filed.status or is_record else None)


READERS: dict[Kind, Callable[[Any, Submission], list[Draft]]] = {
    "notes": _read_note,
    "conversation": _read_turn,
    "documents": _read_document,
    "commits": _read_commit,
    "code": _read_code,
}
