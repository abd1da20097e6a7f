"""`teamlore check` and `teamlore dismiss`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from teamlore.cli import options as o
from teamlore.cli.check.asking import check_diff, parse_kinds
from teamlore.cli.check.base import find_base
from teamlore.cli.check.changes import working_changes
from teamlore.cli.check.diffs import decode_diff
from teamlore.cli.check.markdown import as_markdown
from teamlore.cli.check.report import MEANINGS, Entry, Report
from teamlore.cli.check.sarif import as_sarif
from teamlore.cli.output import emit, indented, say, text, warn
from teamlore.local.git import repository_root
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid
from teamlore_core.models.check import FindingKind

app = typer.Typer()

Format = Literal["text", "json", "markdown", "sarif"]


@app.command(rich_help_panel="Code")
def check(
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Check these by name; with --base, only the changes in these."),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="By default, the main branch.")
    ] = None,
    diff: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check this diff; - is standard input.")
    ] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print it.")] = "text",
    links_only: Annotated[
        bool, typer.Option("--links-only", help="Print no stored text, only links to it.")
    ] = False,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Exit 1 on this kind, or on any. May be repeated."),
    ] = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Check a change against the team's decisions and dead ends."""
    failing, paths = parse_kinds(fail_on or ()), o.repository_paths(files)
    if diff is not None and (base or paths):
        raise Invalid("--diff is the whole change, so it goes with neither --base nor files.")
    if as_json and output not in ("text", "json"):
        raise Invalid(f"Choose either --json or --format {output}.")
    namespace = o.current_namespace(namespace)
    with Client() as client:
        if paths and not base:
            checked = client.check(namespace, files=paths)
        else:
            change = _change_here(base, paths) if diff is None else _read_diff(diff)
            checked = check_diff(client, namespace, change)
    report = Report(namespace, checked, client.url, links_only=links_only)
    _print(report, "json" if as_json else output)
    if failing & report.kinds():
        raise typer.Exit(1)


@app.command(rich_help_panel="Code")
def dismiss(
    memory_id: o.MemoryId,
    kind: Annotated[FindingKind, typer.Argument(metavar="KIND", help="The kind of finding.")],
    file: Annotated[
        str | None, typer.Option(metavar="PATH", help="Only for this file, folder/ or glob.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Report it again.")] = False,
    as_json: o.Json = False,
) -> None:
    """Stop the check from reporting one kind of finding from a memory, for the whole team."""
    path = o.repository_paths([file])[0] if file else None
    with Client() as client:
        client.dismiss(memory_id, kind, file=path, undo=undo)
    reply = {"memory": memory_id, "kind": kind, "file": path, "dismissed": not undo}
    done = "Restored" if undo else "Dismissed"
    emit(reply, as_json, f"{done} {kind} findings from {memory_id} in {path or 'every file'}.")


def _change_here(base: str | None, paths: list[str]) -> str:
    root = repository_root(Path.cwd())
    if root is None:
        raise Invalid("This folder is in no git repository. Pass --diff, or name the files.")
    return working_changes(root, find_base(root, base), paths)


def _read_diff(name: str) -> str:
    try:
        return decode_diff(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as error:
        raise Invalid(f"Cannot read {name}: {error.strerror}.") from None


def _print(report: Report, output: Format) -> None:
    for warning in report.warnings:
        warn(warning)
    if output == "text":
        for entry in report.entries:
            _show(entry)
        say(report.summary())
    elif output == "markdown":  # As UTF-8, whatever the console's code page.
        sys.stdout.buffer.write(as_markdown(report).encode() + b"\n")
    else:
        document = report.as_json() if output == "json" else as_sarif(report)
        sys.stdout.buffer.write(msgspec.json.encode(document) + b"\n")


def _show(entry: Entry) -> None:
    places, more = entry.places()
    memory, successor = entry.memory, entry.successor
    say(
        text(f"{entry.kind} ", "cyan" if entry.kind == "governed" else "yellow")
        + text(", ".join(places) + (f" and {more} more" if more else ""), "bold")
    )
    facts = {
        MEANINGS[entry.kind]: memory.title + (f" ({memory.origin})" if memory.origin else ""),
        "It says": memory.gist,
        "Evidence": entry.evidence,
        "What holds now": successor and f"{successor.title} ({successor.link})",
    }
    say(*(indented(text(f"{label}: {fact}")) for label, fact in facts.items() if fact))
    say(f"    {memory.link}", f"    To dismiss: {entry.dismissal()}", "")
