"""`why`, `find` and `confirm`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli import display
from teamlore.cli import options as o
from teamlore.cli.output import emit, is_for_a_person, say, warn, write
from teamlore.cli.spool import open_client
from teamlore.local.git import current_branch
from teamlore.sdk.links import memory_link
from teamlore_core.errors import Invalid
from teamlore_core.models.code import Briefing, FoundFiles

app = typer.Typer()

_PANEL = "Code"


@app.command(rich_help_panel=_PANEL)
def why(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH...", help="A file or a folder.")
    ] = None,
    budget: Annotated[
        int | None, typer.Option(min=0, help="The most tokens; by default 2% of a long file's.")
    ] = None,
    writes: Annotated[
        bool, typer.Option("--write", help="Save sidecars; without a path, refresh them all.")
    ] = False,
    checks: Annotated[
        bool, typer.Option("--check", help="Report outdated sidecars, and exit with 1 if any.")
    ] = False,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Say what a file does, what governs it, and what to know before changing it."""
    namespace, asked = o.current_namespace(namespace), o.repository_paths(paths)
    if writes and checks:
        raise Invalid("Give --write or --check, not both.")
    if not (writes or checks) and len(asked) != 1:
        raise Invalid("Give one path. Several go with --write or --check.")
    with open_client() as client:
        if not (writes or checks):
            path = f"./{asked[0]}" if (o.current_root() / asked[0]).is_file() else asked[0]
            briefing = client.why(namespace, path, budget=budget, task=current_branch(Path()))
            emit(briefing, as_json, partial(_show_briefing, server=client.url))
            return
        from teamlore.instructions.sidecars import FOLDER, Sidecars

        sidecars = Sidecars(client, namespace, o.current_root())
        asked = asked or sidecars.paths()
        if writes:
            done = {path: sidecars.write(path, budget) for path in asked}
            lines = [f"{FOLDER}/{path}.md: {outcome}" for path, outcome in done.items()]
            emit({"sidecars": done}, as_json, "\n".join(lines) or "There are none; name a file.")
            return
        faults = {path: fault for path in asked if (fault := sidecars.fault(path))}
    lines = [f"{path}: {fault}" for path, fault in faults.items()]
    emit({"outdated": faults}, as_json, "\n".join(lines) or "No sidecar is outdated.")
    if faults:
        raise typer.Exit(1)


@app.command(rich_help_panel=_PANEL)
def find(
    query: Annotated[str | None, typer.Argument(help="What the file is about.")] = None,
    exports: Annotated[
        str | None, typer.Option(metavar="GLOB", help="It exports such a name.")
    ] = None,
    under: Annotated[str | None, typer.Option(metavar="FOLDER", help="It is in there.")] = None,
    depends_on: Annotated[
        str | None, typer.Option(metavar="NAME", help="It imports that module or package.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most to show; 5 for a query, by default.")
    ] = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Find files by meaning, or exactly by their exports, folder and imports."""
    with open_client() as client:
        found = client.find(
            o.current_namespace(namespace),
            query,
            exports=exports,
            under=under and o.repository_paths([under])[0],
            depends_on=depends_on,
            limit=limit,
        )
    emit(found, as_json, _show_found)
    if not query and found.total > len(found.files):
        warn(f"{found.total - len(found.files)} more files match.", label="Note")


@app.command(rich_help_panel=_PANEL)
def confirm(memory_id: o.MemoryId, as_json: o.Json = False) -> None:
    """Say that a possibly stale memory holds for the code as it is now."""
    with open_client() as client:
        emit(client.confirm(memory_id), as_json, f"Confirmed {memory_id}.")


def _show_briefing(briefing: Briefing, *, server: str) -> None:
    if briefing.text or briefing.left_out:
        write(briefing.text)
    else:
        unmapped = "" if briefing.digest else " If it is code, `teamlore import code` maps it."
        say(f"Nothing is known of {briefing.path}.{unmapped}")
    if is_for_a_person():
        for decision in briefing.decisions:
            say("", display.label(decision), f"    {memory_link(server, decision.id)}")
    if briefing.left_out:
        more = f"{briefing.left_out} more lines did not fit in {briefing.budget} tokens"
        warn(f"{more}; see --budget.", label="Note")


def _show_found(found: FoundFiles) -> None:
    write("\n".join(each.line() for each in found.files) or "No file matches.")
