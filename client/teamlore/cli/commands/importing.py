"""What the `import` commands share: naming a source, running its jobs, and the outcome."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from typer import Exit

from teamlore.cli.commands.jobs import job_summary, show_problems
from teamlore.cli.output import emit, progress_bar, text, warn
from teamlore.local.sources.documents import source_name
from teamlore.sdk.batches import batches
from teamlore.sdk.client import Client, fetch_all
from teamlore_core import limits
from teamlore_core.models.accounts import by_name, find_named
from teamlore_core.models.jobs import MOST_SENT_WARNINGS, Job, Receipt
from teamlore_core.text import clip, counted

# Where no bar can be drawn, as in CI, a line says this often that the import is alive.
_LOG_SECONDS = 15


class Imported(NamedTuple):
    """The arguments of `report`."""

    namespace: str
    jobs: list[Job]
    outcome: str
    unreadable: Mapping[str, str] = {}
    skipped: Mapping[str, str] = {}


def source_of(
    client: Client, namespace: str, kind: str, folder: Path
) -> tuple[str, dict[str, str | None]]:
    """Return the folder's source, and the commit that each source of this kind has reached."""
    listed = fetch_all(client.sources, namespace).items
    known = {each.name: each.commit for each in listed if each.kind == kind and each.name}
    found = find_named(namespace, by_name(fetch_all(client.namespaces).items))
    return source_name(folder, known, list(by_name([found] if found else []))), known


def run_jobs(
    client: Client,
    send: Callable[..., Receipt],
    items: Sequence[dict[str, Any]],
    manifest: list[str] | None,
    warnings: Sequence[str] = (),
) -> list[Job]:
    """Send the items as jobs and wait for them, with a progress bar.

    The team sees `warnings` in the last job. The one returned lacks them, or they would be printed
    twice.
    """
    with progress_bar() as progress:
        # Each item takes two steps: it is stored, and then linked unless it was left as it is.
        bar = progress.add_task("Sending", total=2 * len(items))
        *earlier, last = batches(items)
        finished: list[Job] = []

        told: set[str] = set()
        logged_at = time.monotonic()

        def show_progress(job: Job) -> None:
            nonlocal logged_at
            counts = job.progress
            steps = 2 * (counts.done - counts.created - counts.updated)
            steps += counts.created + counts.updated + counts.linked
            stage = "Linking" if counts.done == counts.total else "Storing"
            if job.state == "pending":
                stage = "Waiting to try again" if job.error else "Waiting for a worker"
                if job.error and job.error not in told:
                    told.add(job.error)
                    progress.console.print(text(f"Waiting: {job.error}"), soft_wrap=True)
            steps += 2 * sum(each.progress.total for each in finished)
            progress.update(bar, completed=steps, description=stage)
            if progress.disable and time.monotonic() - logged_at > _LOG_SECONDS:
                logged_at = time.monotonic()
                progress.console.print(f"{stage}: {progress.tasks[bar].percentage:.0f}%")

        for receipt in [send(batch, manifest_follows=manifest is not None) for batch in earlier]:
            finished.append(client.wait(receipt.job_id, on_progress=show_progress))
        # The manifest goes last, or a file whose new name is not stored yet would count as removed.
        is_whole = all(job.state == "completed" for job in finished)
        receipt = send(last, manifest=manifest if is_whole else None, warnings=warnings)
        finished.append(job := client.wait(receipt.job_id, on_progress=show_progress))
    if warnings:
        job.warnings = [each for each in job.warnings if each not in warnings]
    return finished


def left_out(unreadable: Mapping[str, str], withheld: Mapping[str, str] = {}) -> list[str]:
    """Word the warnings for a job. `withheld` files are only counted, as a name may be private."""
    by_reason = Counter(withheld.values())
    lines = [
        f"Left out, unnamed: {counted(count, 'file')}. {why}" for why, count in by_reason.items()
    ]
    lines += (f"{ref} was left out. {reason}" for ref, reason in unreadable.items())
    if len(lines) > MOST_SENT_WARNINGS:
        kept = MOST_SENT_WARNINGS - 1
        lines[kept:] = [f"{len(lines) - kept} more files were left out."]
    return [clip(line, limits.KEY_CHARS) for line in lines]


def report(
    namespace: str,
    jobs: list[Job],
    outcome: str,
    unreadable: Mapping[str, str],
    skipped: Mapping[str, str],
) -> None:
    """Print the outcome. The mappings say why files were left out; `unreadable` ones fail it."""
    reply = {"namespace": namespace, "jobs": jobs, "unreadable": unreadable, "skipped": skipped}
    emit(reply, outcome)
    if not show_faults(jobs, unreadable, skipped):
        raise Exit(1)


def show_faults(jobs: list[Job], unreadable: Mapping[str, str], skipped: Mapping[str, str]) -> bool:
    """Print what was left out or went wrong, and say whether the import succeeded."""
    for label, reasons in (("Warning", skipped), ("Error", unreadable)):
        for ref, reason in reasons.items():
            warn(f"{ref} was left out. {reason}", label=label)
    for job in jobs:
        show_problems(job)
    return not (unreadable or any(job.errors or job.state != "completed" for job in jobs))


def imported(namespace: str, jobs: list[Job]) -> str:
    return f"Imported into {namespace}: {job_summary(jobs)}."
