"""Reads documents as an import does, but without a server."""

from collections import defaultdict
from collections.abc import Iterable

from teamlore_core.models.jobs import Document
from teamlore_core.times import now
from teamlore_engine.pipeline.aliases import aliases_of
from teamlore_engine.pipeline.drafts import Draft, Submission
from teamlore_workers.extract.references import ByAlias
from teamlore_workers.readers.kinds import draft_document


def draft_all(documents: Iterable[Document], source: str) -> tuple[list[Draft], ByAlias]:
    submission = Submission("space", "user", "user", source, "job", now())
    drafts = [draft_document(each, submission) for each in documents]
    by_alias = defaultdict(list)
    for each in drafts:
        for alias in aliases_of(each.record, each.document):
            by_alias[alias].append(each.record)
    return drafts, by_alias
