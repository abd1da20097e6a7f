"""`teamlore sync`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, say, warn
from teamlore.local.git import repository_root
from teamlore.local.project import find_namespace
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid

if TYPE_CHECKING:
    from teamlore.instructions.sync.runner import Report, Sync

app = typer.Typer()

_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


@app.command(rich_help_panel="Agents")
def sync(
    tools: Annotated[
        list[str] | None,
        typer.Option("--tool", help="By default, those installed. May be repeated."),
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep following the server and the memory folder.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the changes, and make none.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing, and exit 1 if a file is out of date.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Remove what sync wrote.")] = False,
    tracked: Annotated[
        bool, typer.Option("--tracked", help="Also write to files that git tracks.")
    ] = False,
    session: Annotated[
        str | None, typer.Option(help="Put this session's memories in Claude Code's auto-memory.")
    ] = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Write the team's memory into the instruction files that your coding tools read."""
    from teamlore.instructions.sync.runner import Sync

    if watch and (dry_run or check or undo):
        raise Invalid("--watch cannot be combined with --dry-run, --check or --undo.")
    root = repository_root(Path.cwd())
    namespace = namespace or find_namespace(Path.cwd())
    job = Sync(
        root if namespace or undo else None,
        namespace,
        tools or (),
        session,
        tracked=tracked,
        dry_run=dry_run or check,
        only_tracked=check and tracked,
    )
    if watch:
        _watch(job, as_json)
        return
    report = job.undo() if undo else _sync_once(job)
    emit(report, as_json, partial(_show, dry_run=job.dry_run))
    if report.problems or (check and report.changed):
        raise typer.Exit(1)


def _sync_once(job: "Sync") -> "Report":
    from teamlore.instructions.memory_folder import import_memory_folders

    with Client() as client:
        followed = import_memory_folders(client, job.namespace, dry_run=job.dry_run)
        report = job.run(client)
    report.saved, report.forgotten = followed.saved, followed.forgotten
    report.notes[:0] = followed.warnings
    return report


def _watch(job: "Sync", as_json: bool) -> None:
    from teamlore.instructions.sync.watch import watch

    last_said = None

    def sync_and_tell() -> None:
        nonlocal last_said
        report = _sync_once(job)
        if _did_something(report) or (report.notes, report.problems) != last_said:
            emit(report, as_json, _show)
            sys.stdout.flush()
        last_said = report.notes, report.problems

    with Client() as client:
        watch(client, job.namespace, sync_and_tell)


def _did_something(report: "Report") -> bool:
    return bool(report.changed or report.saved or report.forgotten)


def _show(report: "Report", *, dry_run: bool = False) -> None:
    if report.saved or report.forgotten:
        done = "would be saved" if dry_run else "saved"
        say(f"Memory folder: {report.saved} {done}, {report.forgotten} forgotten.")
    for file in (each for each in report.files if each.action != "keep"):
        left_out = f", {file.left_out} left out" if file.left_out else ""
        count = f" (memories: {file.memories}{left_out})" if file.memories else ""
        if file.diff is None:
            say(f"{_DONE[file.action]} {file.path}{count}")
        else:
            say(f"Would {file.action} {file.path}{count}", file.diff)
    if not (_did_something(report) or report.problems):
        say("Nothing to change.")
    say(*(f"- {note}" for note in report.notes))
    for problem in report.problems:
        warn(problem, label="Error")
