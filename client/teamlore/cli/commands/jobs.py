"""`teamlore job`."""

from typing import Annotated

import typer

from teamlore.cli import display
from teamlore.cli import options as o
from teamlore.cli.output import emit, table
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.models.jobs import JobState

app = typer.Typer(help="Follow, cancel and retry background work.", no_args_is_help=True)

JobId = Annotated[str, typer.Argument(metavar="ID", help="A job's id.")]


@app.command("list")
def list_jobs(
    state: Annotated[JobState | None, typer.Option(help="Only jobs in this state.")] = None,
    limit: o.Limit = 20,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """List jobs, newest first."""
    with Client() as client:
        page = fetch_all(client.jobs, o.current_namespace(namespace), most=limit, state=state)
    rows = (
        (job.id, f"{job.created_at:%Y-%m-%d %H:%M}", job.kind, job.state, display.summary([job]))
        for job in page.items
    )
    emit(page, as_json, lambda _: table(("ID", "UTC", "KIND", "STATE", "ITEMS"), rows, "No jobs."))


@app.command()
def show(job_id: JobId, as_json: o.Json = False) -> None:
    """Show a job's progress and errors."""
    with Client() as client:
        emit(client.job(job_id), as_json, display.show_job)


@app.command()
def cancel(job_id: JobId, as_json: o.Json = False) -> None:
    """Stop a job. What it has stored stays."""
    with Client() as client:
        emit(client.cancel_job(job_id), as_json, display.show_job)


@app.command()
def retry(job_id: JobId, as_json: o.Json = False) -> None:
    """Run a failed job, or the failed items of a completed one, again."""
    with Client() as client:
        emit(client.retry_job(job_id), as_json, display.show_job)
