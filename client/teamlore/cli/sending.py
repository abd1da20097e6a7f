"""What the import commands share: sending items as jobs, and saying how they went."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import typer

from teamlore.cli import display
from teamlore.cli import options as o
from teamlore.cli.output import emit, progress_bar, warn
from teamlore.local.project import find_namespace
from teamlore.sdk.batches import batches
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid
from teamlore_core.models.jobs import Job, Receipt
from teamlore_core.names import name_key


def namespace_for(path: Path, given: str | None) -> str:
    """Another project's documents may be meant for either project, so the user has to say."""
    if given:
        return given
    own = find_namespace(path if path.is_dir() else path.parent)
    here = o.current_namespace(None, otherwise=own)
    if own and name_key(own) != name_key(here):
        raise Invalid(
            f"{path} belongs to {own}, and the current folder to {here}. "
            "Say with --namespace where to import it."
        )
    return here


def namespace_of_repository(path: Path, given: str | None) -> str:
    """Code and commits go to their own project, whichever one the command is run in."""
    return (
        given or find_namespace(path if path.is_dir() else path.parent) or o.current_namespace(None)
    )


def run_jobs(
    client: Client,
    send: Callable[..., Receipt],
    items: Sequence[dict[str, Any]],
    manifest: list[str] | None,
) -> list[Job]:
    """Send the items as jobs and wait for them, with a progress bar."""
    with progress_bar() as progress:
        bar = progress.add_task("Sending", total=2 * len(items))
        *earlier, last = batches(items)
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

        for receipt in [send(batch, manifest_follows=manifest is not None) for batch in earlier]:
            finished.append(client.wait(receipt.job_id, on_progress=advance))
        # The manifest goes last, or a file whose new name is not stored yet would count as removed.
        is_whole = all(job.state == "completed" for job in finished)
        receipt = send(last, manifest=manifest if is_whole else None)
        finished.append(client.wait(receipt.job_id, on_progress=advance))
    return finished


def imported(namespace: str, jobs: list[Job]) -> str:
    return f"Imported into {namespace}: {display.summary(jobs)}."


def report(
    namespace: str,
    jobs: list[Job],
    outcome: str,
    as_json: bool,
    *,
    unreadable: Mapping[str, str],
    skipped: Mapping[str, str],
) -> None:
    """Both mappings give a reason for each file. An `unreadable` one fails the command."""
    reply = {"namespace": namespace, "jobs": jobs, "unreadable": unreadable, "skipped": skipped}
    emit(reply, as_json, outcome)
    for label, reasons in (("Warning", skipped), ("Error", unreadable)):
        for ref, reason in reasons.items():
            warn(f"{ref} was left out. {reason}", label=label)
    for job in jobs:
        display.show_problems(job)
    if unreadable or any(job.errors or job.state != "completed" for job in jobs):
        raise typer.Exit(1)
