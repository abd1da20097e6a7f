"""Keeps an old checkout or a side branch from rolling the team's records back."""

from msgspec.structs import replace

from teamlore_core.models.jobs import Revision
from teamlore_core.redaction import redact_credentials
from teamlore_core.times import parse_time
from teamlore_graph.database import View
from teamlore_graph.store import jobs, sources
from teamlore_graph.store.jobs import JobItem, JobRecord

_BEHIND = (
    "This checkout is older than the one last imported, so nothing was changed. "
    "Pull first, or import with --force."
)
_ASIDE = (
    "This is a side branch: its new records were added as proposed, and the team's were left as "
    "they are. Import again after merging, or with --force."
)
_MAP_STAYS = (
    "This is a side branch, so the team's map of the code was left as it is. "
    "Import again after merging, or with --force."
)


def admit(
    view: View, job: JobRecord, space: str, revision: Revision, items: list[JobItem]
) -> list[JobItem]:
    """Return the items that this checkout may write, and note how far its source has come."""
    source = sources.get(view, space, job.kind, job.source)
    committed_at = parse_time(revision.at, "revision.at")
    if revision.side_branch:
        if job.kind == "code":
            if source.commit is None and not source.manifest_at:
                return items  # A first map rolls nothing back, and decides nothing.
            job.report.warn([_MAP_STAYS])
            return []
        job.side_branch = True
        job.report.warn([_ASIDE])
        return [item for item in items if item.position != jobs.MANIFEST_POSITION]
    # A shallow clone or a rewritten history lacks the last commit; then the later one wins.
    descends = source.commit in (revision.commit, *(revision.ancestors or ()))
    if not descends and source.committed_at is not None and committed_at <= source.committed_at:
        job.report.warn([_BEHIND])
        return []
    commit = redact_credentials(revision.commit)
    sources.put(view, replace(source, commit=commit, committed_at=committed_at))
    return items
