"""Warns of each supersession that a document states, but whose other end cannot be found."""

import re
from collections.abc import Iterator

from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.vocabulary import PREDECESSOR_NAME, SUCCESSOR_NAME
from teamlore_engine.pipeline.mentions import find_mentions
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, memories, sources
from teamlore_workers.extract.references import unlinked_supersessions
from teamlore_workers.jobs.lease import Lease

_BATCH = 25
# Parsing a document is slow, so this first rules out the many that mention no supersession.
_MAY_STATE_ONE = re.compile(
    rf"{PREDECESSOR_NAME}|{SUCCESSOR_NAME}|super[sc]e+d|obsolet|replaced[\W_]+(?:by|with|in fav)"
    r"|(?:deprecat|retir|revok|revers|invalidat)e[sd]"
)


def report_missing_links(lease: Lease) -> Iterator[None]:
    """Yield after each batch. This runs last, as the other end may be anywhere in the import."""
    job, space = lease.job, lease.submission.namespace_id
    sent_at = job.created_at if job.checks_links_of == "job" else None
    with lease.reading() as view:
        ids = sources.document_ids(view, space, job.source, sent_at)
    for start in range(0, len(ids), _BATCH):
        with lease.reading() as view:
            records = memories.by_id(view, ids[start : start + _BATCH])
            warnings = [
                warning
                for memory_id, body in memories.bodies(view, records.values()).items()
                if _MAY_STATE_ONE.search(body.lower())
                for warning in _warnings(view, records[memory_id], body)
            ]
        if warnings:
            with lease.writing() as (_, job):
                job.report.warn(warnings)
        yield


def _warnings(view: View, record: Record, body: str) -> Iterator[str]:
    document = ParsedDocument(record.ref or "", body)
    mentions = find_mentions(record, document)
    cited = {alias for mention in mentions for alias in mention.aliases}
    resolved = aliases.resolve(view, record.space, cited)
    for other in unlinked_supersessions(record, document, mentions, resolved):
        yield (
            f'{record.ref}: cannot find "{other}", which it supersedes or is superseded by; '
            "import that record, or link to its file"
        )
