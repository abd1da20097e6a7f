"""What is stored of a document: what it says of itself, or else what its sender knows."""

from typing import Any

from teamlore_core.models.jobs import Document
from teamlore_core.models.memories import Recognised
from teamlore_core.times import UNDATED, parse_time, to_micros
from teamlore_workers.extract.entities import find_files, find_symbols
from teamlore_workers.extract.tags import assign_tags
from teamlore_workers.readers.document import ReadDocument

# Raise this when the readers change, so that the next import reads unchanged files again.
READER_VERSION = 1


def record_fields(item: Document, document: ReadDocument) -> dict[str, Any]:
    recognised: Recognised | None = "decision" if document.decision or document.status else None
    committed = parse_time(item.at, "at") if item.at else UNDATED
    return {
        "reader_version": READER_VERSION,
        "content": document.gist,
        "title": document.title,
        "author": document.author or item.author,
        "tags": assign_tags(f"{document.title}\n{document.prose}", recognised),
        "recognised_as": recognised,
        "files": find_files(document.prose),
        "symbols": find_symbols(document.prose),
        "rejected_options": document.rejected_options,
        "stated_status": document.status or "current",
        "valid_from": to_micros(document.date) if document.date else committed,
        "dated": document.date is not None,
        "retired_at": parse_time(item.retired_at, "retired_at") if item.retired_at else None,
    }
