"""Reads documents. What a document says of itself comes before what its sender knows of it."""

import posixpath
from typing import Any

from msgspec.structs import replace

from teamlore_core.decoding import normal_text
from teamlore_core.models.jobs import Document
from teamlore_core.models.memories import Recognised
from teamlore_core.paths import normal_path
from teamlore_core.times import UNDATED, parse_time, to_micros
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.metadata.status import folder_status
from teamlore_engine.documents.metadata.status_phrases import StatedStatus
from teamlore_engine.documents.refs import is_numbered
from teamlore_engine.pipeline.drafts import Draft, Submission, new_record, tidy_files
from teamlore_engine.text.classification import assign_tags
from teamlore_engine.text.entities import find_files, find_symbols
from teamlore_workers.readers.decision_logs import split_log

# Raise this when the readers change, so that the next import reads unchanged files again.
READER_VERSION = 2

_RETIRED = ("rejected", "superseded")


def read_document(item: Document, submission: Submission) -> list[Draft]:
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
    touched = [path for path in tidy_files(item.files or ()) if path not in named]
    fields.update(files=tidy_files(named + touched), touched=touched)
    return Draft(new_record("documents", plain, submission, **fields), plain.text, document)


def record_fields(item: Document, document: ParsedDocument, source: str | None) -> dict[str, Any]:
    recognised: Recognised | None = "decision" if document.is_decision else None
    committed = parse_time(item.at, "at") if item.at else UNDATED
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
        "files": find_files(document.prose),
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
    filed = folder_status(f"{_folders_of(source or '')}/{posixpath.dirname(document.ref)}")
    is_record = document.is_decision or is_numbered(document.ref)
    if filed is None or document.is_template_or_index:
        return own
    if filed.status in _RETIRED and document.status not in _RETIRED:
        return filed
    return own or (filed if filed.status or is_record else None)


def _folders_of(source: str) -> str:
    """Return a source's path without the repository's name, which could look like a status."""
    first, *rest = source.split("/")
    return "/".join(rest[2:] if "." in first else rest)
