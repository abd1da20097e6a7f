"""What is stored of a document: what it says of itself, or else what its sender knows."""

import posixpath
from typing import Any

from teamlore_core.models.jobs import Document
from teamlore_core.models.memories import Recognised
from teamlore_core.times import UNDATED, parse_time, to_micros
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.metadata.status import folder_status
from teamlore_engine.documents.metadata.status_phrases import StatedStatus
from teamlore_engine.documents.refs import is_numbered
from teamlore_engine.text.classification import assign_tags
from teamlore_engine.text.entities import find_files, find_symbols

# Raise this when the readers change, so that the next import reads unchanged files again.
READER_VERSION = 2


def record_fields(item: Document, document: ParsedDocument, source: str | None) -> dict[str, Any]:
    recognised: Recognised | None = "decision" if document.is_decision else None
    committed = parse_time(item.at, "at") if item.at else UNDATED
    stated = _statement(document, source) or StatedStatus("current", "")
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


def _statement(document: ParsedDocument, source: str | None) -> StatedStatus | None:
    """Moving a record to `rejected/` is a later act than writing its status."""
    own = document.statement
    filed = folder_status(f"{_folders_of(source or '')}/{posixpath.dirname(document.ref)}")
    is_record = document.is_decision or is_numbered(document.ref)
    if filed is None or document.is_scaffolding:
        return own
    if filed.status in ("rejected", "superseded") and document.status not in (
        "rejected",
        "superseded",
    ):
        return filed
    return own or (filed if filed.status or is_record else None)


def _folders_of(source: str) -> str:
    """Leave out the host, owner and name of a repository, which may well be called `draft`."""
    first, *rest = source.split("/")
    return "/".join(rest[2:] if "." in first else rest)
