"""`sync`: writing memories into agents' instruction files."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from teamlore.cli.options import DryRun, Namespace
from teamlore.cli.output import emit, say, say_file_change, warn
from teamlore.cli.project import connect
from teamlore.instructions.sync.runner import Report, Sync
from teamlore.instructions.sync.watch import watch as watch_changes
from teamlore.local.git import repository_root
from teamlore.local.project import find_namespace
from teamlore_core.errors import Invalid


def sync_command(
    tools: Annotated[
        list[str] | None, Option("--tool", help="Write for this tool, not for all installed ones.")
    ] = None,
    watch: Annotated[bool, "Keep running, and sync whenever a memory changes."] = False,
    dry_run: DryRun = False,
    check: Annotated[bool, "Change nothing, and exit with 1 if a file is outdated."] = False,
    undo: Annotated[bool, "Remove what sync wrote."] = False,
    tracked: Annotated[bool, "Also write files that git tracks."] = False,
    session: Annotated[
        str | None, "Put this session's memories in Claude Code's auto-memory."
    ] = None,
    namespace: Namespace = None,
) -> None:
    """Write the team's memory into your agents' instruction files.

    It first saves any changes that you made in your memory folders.
    """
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
        _watch(job)
        return
    report = job.undo() if undo else job.run(connect())
    emit(report, partial(_show, dry_run=job.dry_run))
    if report.problems or (check and report.changed):
        raise Exit(1)


def _watch(job: Sync) -> None:
    last_said = None

    def sync_and_tell() -> None:
        nonlocal last_said
        report = job.run(connect())
        if _did_something(report) or (report.notes, report.problems) != last_said:
            emit(report, _show)
            sys.stdout.flush()
        last_said = report.notes, report.problems

    watch_changes(connect(), job.namespace, sync_and_tell, warn)


def _did_something(report: Report) -> bool:
    return bool(report.changed or report.saved or report.forgotten)


def _show(report: Report, *, dry_run: bool = False) -> None:
    if report.saved or report.forgotten:
        done = "would be saved" if dry_run else "saved"
        say(f"Memory folder: {report.saved} {done}, {report.forgotten} forgotten.")
    for file in (each for each in report.files if each.action != "keep"):
        left_out = f", {file.left_out} left out" if file.left_out else ""
        count = f" (memories: {file.memories}{left_out})" if file.memories else ""
        say_file_change(file.action, file.path, file.diff, count)
    if not (_did_something(report) or report.problems):
        say("Nothing to change.")
    say(*(f"- {each}" for each in report.notes))
    for problem in report.problems:
        warn(problem, label="Error")
