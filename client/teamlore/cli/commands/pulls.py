"""`import pulls`."""

from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument

from teamlore.cli.commands.importing import imported, report, run_jobs, source_of
from teamlore.cli.commands.imports import namespace_of_repository
from teamlore.cli.commands.jobs import show_problems
from teamlore.cli.options import Namespace
from teamlore.cli.output import note
from teamlore.cli.project import ensure_namespace
from teamlore.cli.spool import open_client
from teamlore.local.git import repository_name, repository_root
from teamlore.local.sources.github import GitHub
from teamlore.local.sources.pulls import Batch, Spans, read_pulls
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid, TeamloreError
from teamlore_core.models.jobs import Job
from teamlore_core.text import counted
from teamlore_core.times import SECOND, parse_time


def import_pulls_command(
    path: Annotated[Path, Argument(help="A folder of the repository.")] = Path(),
    since: Annotated[str | None, "Only those that changed from this date on.", "DATE"] = None,
    again: Annotated[bool, "Read those that were imported before, too."] = False,
    namespace: Namespace = None,
) -> None:
    """Import closed pull requests and their reviews from GitHub.

    It goes on from where the last import ended. The token in GH_TOKEN, or in GH_ENTERPRISE_TOKEN
    for the server in GH_HOST, is sent only to GitHub.
    """
    start = max(parse_time(since, "--since") // SECOND, 0) if since else 0
    if not (root := repository_root(path)):
        raise Invalid(f"{path} is not in a git repository.")
    with closing(GitHub.of_remote(repository_name(root) or "", note)) as github:
        client = open_client()
        namespace = ensure_namespace(client, namespace_of_repository(path, namespace), root)
        source, reached = source_of(client, namespace, "conversation", root)
        stored = Spans.parse(reached.get(source) or "")
        jobs: list[Job] = []
        pulls = 0
        try:
            for batch in read_pulls(github, Spans() if again else stored, start):
                pulls += batch.pulls
                if batch.pulls:
                    note(f"read {counted(pulls, 'pull request')}.")
                jobs += _store(client, namespace, source, batch)
                if any(job.state != "completed" for job in jobs):
                    break  # Or the next import would skip what this one lacks.
                if batch.read.spans and batch.read != stored:
                    _record_progress(client, namespace, source, stored, batch.read)
                    stored = batch.read
        except TeamloreError:
            for job in jobs:
                show_problems(job)
            if jobs:
                note(f"the next import goes on from here. {imported(namespace, jobs)}")
            raise
    outcome = imported(namespace, jobs) if jobs else f"No new pull requests for {namespace}."
    report(namespace, jobs, outcome, unreadable={}, skipped={})


def _store(client: Client, namespace: str, source: str, batch: Batch) -> list[Job]:
    jobs = []
    if batch.turns:
        send = partial(client.ingest, namespace, "conversation", source=source)
        jobs += run_jobs(client, send, batch.turns, None)
    if batch.points:
        send = partial(client.ingest, namespace, "notes", source=f"{source}#reviews")
        jobs += run_jobs(client, send, batch.points, None)
    return jobs


def _record_progress(client: Client, namespace: str, source: str, old: Spans, new: Spans) -> None:
    """Keep it as the source's revision, so that teammates and CI jobs go on from there too."""
    earlier = [str(old)] if old.spans else []  # Then it counts even if this clock is behind.
    revision = {"commit": str(new), "at": datetime.now(UTC).isoformat(), "ancestors": earlier}
    receipt = client.ingest(namespace, "conversation", [], source=source, revision=revision)
    client.wait(receipt.job_id)
