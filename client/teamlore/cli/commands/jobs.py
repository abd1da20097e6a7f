"""`job` and `reindex`: work that the server does in the background."""

import time
from collections.abc import Iterable
from typing import Annotated

from typer import Argument

from teamlore.cli.options import Limit, Namespace
from teamlore.cli.output import emit, emit_table, progress_bar, say, warn
from teamlore.cli.project import connect, current_namespace
from teamlore.sdk.client import fetch_all
from teamlore_core.models.jobs import Job, JobState
from teamlore_core.text import clip

_JobId = Annotated[str, Argument(metavar="ID", help="The job's id.")]


def job_list_command(
    state: Annotated[JobState | None, "Only jobs in this state."] = None,
    limit: Limit = 20,
    namespace: Namespace = None,
) -> None:
    """List a namespace's jobs, newest first."""
    namespace = current_namespace(namespace)
    page = fetch_all(connect().jobs, namespace, most=limit, state=state, empty=False)
    rows = (
        (job.id, f"{job.created_at:%Y-%m-%d %H:%M}", job.kind, job.state, job_summary([job]))
        for job in page.items
    )
    emit_table(page, ("ID", "UTC", "KIND", "STATE", "ITEMS"), rows, "No jobs.")


def job_show_command(job_id: _JobId) -> None:
    """Show a job's progress and errors."""
    emit(connect().job(job_id), _show_job)


def job_cancel_command(job_id: _JobId) -> None:
    """Stop a job or drop its failed items, keeping what it has stored."""
    emit(connect().cancel_job(job_id), _show_job)


def job_retry_command(job_id: _JobId) -> None:
    """Run a failed job, or the failed items of a completed one, again."""
    emit(connect().retry_job(job_id), _show_job)


def reindex_command(
    model: Annotated[
        str | None, Argument(help="The new model. Leave it out to follow a reindex under way.")
    ] = None,
) -> None:
    """Change the embedding model, and embed every memory again.

    Until it is done, recall uses the old model. Ctrl-C does not stop it.
    """
    client = connect(timeout=3600)
    with progress_bar() as progress:
        bar = progress.add_task("Loading the model", total=None)
        state = client.reindex(model) if model else client.reindexing()
        while not state.complete:
            progress.update(bar, description="Embedding", completed=state.done, total=state.total)
            time.sleep(1)
            state = client.reindexing()
    emit(state, f"All {state.total} memories are embedded with {state.model}.")


def show_problems(job: Job) -> None:
    for warning in job.warnings:
        warn(warning)
    for error in job.errors:
        name = error.ref or f"Item {(error.index or 0) + 1}"
        warn(error.error, label=clip(f"{name} “{error.text}”" if error.text else name, 200))
    if job.error:
        warn(job.error, label="Error")


def job_summary(jobs: Iterable[Job]) -> str:
    progresses = [job.progress for job in jobs]
    outcomes = ("created", "updated", "renamed", "unchanged", "removed", "skipped", "failed")
    counts = {name: sum(getattr(each, name) for each in progresses) for name in outcomes}
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "nothing done"


def _show_job(job: Job) -> None:
    say(f"Job {job.id} is {job.state}: {job_summary([job])}")
    show_problems(job)
