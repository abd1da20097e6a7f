"""`teamlore import`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import Progress

from teamlore.cli import display
from teamlore.cli import options as o
from teamlore.cli.output import emit, warn
from teamlore.client import Client
from teamlore.project import find_namespace
from teamlore.sources.batching import batches
from teamlore.sources.documents import read_documents
from teamlore_core.models.jobs import Job
from teamlore_core.models.memories import Kind

app = typer.Typer(help="Read a source into memories.", no_args_is_help=True)


@app.command()
def docs(
    path: Annotated[Path, typer.Argument(help="A folder of documents, or one file.")],
    source: Annotated[
        str | None, typer.Option(help="A name for the folder, if not its place in git.")
    ] = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Import decision records and design documents. Run it again to pick up changes."""
    documents = read_documents(path)
    namespace = _namespace_for(path, namespace)
    with Client() as client:
        o.ensure_namespace(client, namespace)
        jobs = _run(
            client,
            namespace,
            "documents",
            documents.items,
            source or documents.source,
            documents.manifest,
        )
    _report(namespace, jobs, documents.unreadable, as_json)


def _namespace_for(path: Path, given: str | None) -> str:
    folder = path if path.is_dir() else path.parent
    return o.namespace_here(given, otherwise=None if given else find_namespace(folder))


def _run(
    client: Client,
    namespace: str,
    kind: Kind,
    items: Sequence[dict[str, Any]],
    source: str,
    manifest: list[str] | None,
) -> list[Job]:
    """Send the items as jobs and wait for them, with a progress bar."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Sending", total=2 * len(items))
        *earlier, last = batches(items)
        receipts = [client.ingest(namespace, kind, batch, source=source) for batch in earlier]
        receipts.append(client.ingest(namespace, kind, last, source=source, manifest=manifest))

        finished: list[Job] = []

        def advance(job: Job) -> None:
            counts = job.progress
            steps = 2 * (counts.done - counts.created - counts.updated)
            steps += counts.created + counts.updated + counts.linked
            stage = "Linking" if counts.done == counts.total else "Storing"
            progress.update(
                bar,
                completed=2 * sum(each.progress.total for each in finished) + steps,
                description="Waiting for a worker" if job.state == "pending" else stage,
            )

        for receipt in receipts:
            finished.append(client.wait(receipt.job_id, on_progress=advance))
    return finished


def _report(namespace: str, jobs: list[Job], unreadable: Mapping[str, str], as_json: bool) -> None:
    reply = {"namespace": namespace, "jobs": jobs, "unreadable": unreadable}
    emit(reply, as_json, f"Imported into {namespace}: {display.summary(jobs)}.")
    for ref, reason in unreadable.items():
        warn(f"{ref} was left out. {reason}", label="Error")
    for job in jobs:
        display.show_problems(job)
    if unreadable or any(job.errors or job.state != "completed" for job in jobs):
        raise typer.Exit(1)
