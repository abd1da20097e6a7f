"""Reads an imported file into documents."""

from msgspec.structs import replace

from teamlore_core.decoding import normal_text
from teamlore_core.models.jobs import Document
from teamlore_workers.readers.decision_logs import split_log


def with_entries(item: Document) -> list[Document]:
    """Return the document and, if it is a log, its entries. What git says is of the file alone."""
    (_, rest), *entries = split_log(item.ref, normal_text(item.text)).items()
    file = replace(item, text=rest) if entries else item
    return [file, *(Document(ref=ref, text=text) for ref, text in entries)]
