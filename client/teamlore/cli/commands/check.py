"""`check` and `dismiss`. The check's own parts are in `cli.check`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from teamlore.cli import output
from teamlore.cli.check.changes import find_base, staged_changes, staged_text, working_changes
from teamlore.cli.check.diffs import check_diff, decode_diff
from teamlore.cli.check.formats import Format, print_report
from teamlore.cli.check.report import Report, advisory_notice, parse_kinds
from teamlore.cli.options import MemoryId, Namespace, read_file
from teamlore.cli.output import emit, warn
from teamlore.cli.project import connect, current_namespace, repository_paths
from teamlore.local.git import repository_root
from teamlore.local.rule_trials import read_source
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid, Unavailable
from teamlore_core.models.check import Checked, FindingKind


def check_command(
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="A file to check by name or, with --base, by its changes."),
    ] = None,
    base: Annotated[str | None, "Compare with this instead of the main branch.", "REF"] = None,
    diff: Annotated[str | None, "Check this diff; - is standard input.", "FILE"] = None,
    staged: Annotated[bool, "Check what the next commit would change."] = False,
    format_: Annotated[Format, Option("--format", help="How to print the findings.")] = "text",
    links_only: Annotated[bool, "Print links to memories, and none of their text."] = False,
    fail_on: Annotated[
        list[str] | None, "Exit with 1 on a blocking finding: rule, dead_end or any.", "KIND"
    ] = None,
    pass_if_unreachable: Annotated[bool, "Exit with 0 if the server is away."] = False,
    namespace: Namespace = None,
) -> None:
    """Check a change against the team's decisions and dead ends.

    By default the change is all that differs from the main branch, committed or not. Only a broken
    rule or a repeat of a reverted change is blocking. At most three other findings are shown.
    """
    failing, paths = parse_kinds(fail_on or ()), repository_paths(files)
    if sum([diff is not None, staged, bool(base or paths)]) > 1:
        raise Invalid("--diff or --staged is the whole change, so it goes with no other.")
    if output.as_json and format_ not in ("text", "json"):
        raise Invalid(f"Choose either --json or --format {format_}.")
    namespace = current_namespace(namespace)
    if notice := advisory_notice(fail_on or ()):
        warn(notice)
    client = connect()
    try:
        if diff is None:
            checked = _check_here(client, namespace, base, paths, staged=staged)
        else:
            data = sys.stdin.buffer.read() if diff == "-" else read_file(diff)
            checked = check_diff(client, namespace, decode_diff(data))
    except Unavailable as error:
        if not pass_if_unreachable:
            raise
        warn(f"The change was not checked. {error}")
        return
    report = Report(namespace, checked, client.url, links_only=links_only)
    print_report(report, "json" if output.as_json else format_)
    if failing & report.blocking_kinds():
        raise Exit(1)


def dismiss_command(
    memory_id: MemoryId,
    kind: Annotated[FindingKind, Argument(help="The kind of finding.")],
    file: Annotated[str | None, "Dismiss it only for this file, folder/ or glob.", "PATH"] = None,
    undo: Annotated[bool, "Report the finding again."] = False,
) -> None:
    """Stop `check` from reporting a finding, for the whole team."""
    path = repository_paths([file])[0] if file else None
    connect().dismiss(memory_id, kind, file=path, undo=undo)
    reply = {"memory": memory_id, "kind": kind, "file": path, "dismissed": not undo}
    done = "Restored" if undo else "Dismissed"
    emit(reply, f"{done} {kind} findings from {memory_id} in {path or 'every file'}.")


def _check_here(
    client: Client, namespace: str, base: str | None, paths: list[str], *, staged: bool
) -> Checked:
    if paths and not base:
        return client.check(namespace, files=paths, partial=True)
    root = repository_root(Path.cwd())
    if root is None:
        raise Invalid("This folder is in no git repository. Pass --diff, or name the files.")
    diff = staged_changes(root) if staged else working_changes(root, find_base(root, base), paths)
    read = partial(staged_text if staged else read_source, root)
    return check_diff(client, namespace, diff, read, is_partial=staged or bool(paths))
