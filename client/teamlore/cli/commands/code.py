"""`why`, `find` and `confirm`: what the team knows about its code."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from teamlore.cli.options import MemoryId, Namespace
from teamlore.cli.output import emit, is_terminal, note, say, write
from teamlore.cli.project import current_namespace, current_root, repository_paths
from teamlore.cli.spool import open_client
from teamlore.instructions.sidecars import FOLDER, Sidecars
from teamlore.local.git import current_branch
from teamlore.sdk.links import memory_link
from teamlore_core.errors import Invalid
from teamlore_core.models.code import Briefing
from teamlore_core.text import clip


def why_command(
    paths: Annotated[list[str] | None, Argument(metavar="PATH", help="A file or a folder.")] = None,
    budget: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Use at most this many tokens, not 2% of a long file's."),
    ] = None,
    save: Annotated[
        bool, Option("--write", help="Save the briefings; without a path, refresh those saved.")
    ] = False,
    check: Annotated[bool, "List the saved briefings that are outdated, and exit with 1."] = False,
    namespace: Namespace = None,
) -> None:
    """Show what to know about a file before you change it.

    The briefing says what the file does, and which decisions and notes concern it. Briefings can
    be saved as sidecar files in .teamlore/why/, for tools that only read the repository.
    """
    namespace, paths = current_namespace(namespace), repository_paths(paths)
    if save and check:
        raise Invalid("Give --write or --check, not both.")
    if not (save or check) and len(paths) != 1:
        raise Invalid("Give one path. Several go with --write or --check.")
    client = open_client()
    if save:
        _write_sidecars(Sidecars(client, namespace, current_root()), paths, budget)
    elif check:
        _check_sidecars(Sidecars(client, namespace, current_root()), paths)
    else:
        path = f"./{paths[0]}" if (current_root() / paths[0]).is_file() else paths[0]
        briefing = client.why(namespace, path, budget=budget, task=current_branch(Path()))
        emit(briefing, partial(_show_briefing, server=client.url))


def find_command(
    query: Annotated[str | None, Argument(help="What the file is about, in words.")] = None,
    exports: Annotated[str | None, "Only files that export a matching name.", "GLOB"] = None,
    under: Annotated[str | None, "Only files in there.", "FOLDER"] = None,
    depends_on: Annotated[
        str | None, "Only files that import this module or package.", "NAME"
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Show at most this many. A query shows 5.")
    ] = None,
    namespace: Namespace = None,
) -> None:
    """Find source files by topic, exports, folder or imports.

    It searches the code map, which `teamlore import code` makes.
    """
    found = open_client().find(
        current_namespace(namespace),
        query,
        exports=exports,
        under=under and repository_paths([under])[0],
        depends_on=depends_on,
        limit=limit,
    )
    emit(found, lambda _: write("\n".join(f.line() for f in found.files) or "No file matches."))
    if not query and found.total > len(found.files):
        note(f"{found.total - len(found.files)} more files match.")


def confirm_command(
    memory_id: MemoryId,
    file: Annotated[
        str | None, "Confirm that it governs this file, folder/ or glob.", "PATH"
    ] = None,
) -> None:
    """Confirm that a memory marked as stale still holds, or that it governs some code."""
    path = repository_paths([file])[0] if file else None
    confirmed = open_client().confirm(memory_id, file=path)
    emit(confirmed, f"Confirmed {memory_id}{f' for {path}' if path else ''}.")


def _show_briefing(briefing: Briefing, *, server: str) -> None:
    if briefing.text or briefing.left_out:
        write(briefing.text)
    else:
        unmapped = "" if briefing.digest else " If it is code, `teamlore import code` maps it."
        say(f"Nothing is known of {briefing.path}.{unmapped}")
    if is_terminal():
        for decision in briefing.decisions:
            title = clip(decision.title or decision.content, 100)
            say("", title, f"    {memory_link(server, decision.id)}")
    if briefing.left_out:
        more = f"{briefing.left_out} more lines did not fit in {briefing.budget} tokens"
        note(f"{more}; see --budget.")


def _write_sidecars(sidecars: Sidecars, paths: list[str], budget: int | None) -> None:
    done = {path: sidecars.write(path, budget) for path in paths or sidecars.paths()}
    lines = [f"{FOLDER}/{path}.md: {outcome}" for path, outcome in done.items()]
    emit({"sidecars": done}, "\n".join(lines) or "There are none; name a file.")


def _check_sidecars(sidecars: Sidecars, paths: list[str]) -> None:
    faults = {path: fault for path in paths or sidecars.paths() if (fault := sidecars.fault(path))}
    lines = [f"{path}: {fault}" for path, fault in faults.items()]
    emit({"outdated": faults}, "\n".join(lines) or "No sidecar is outdated.")
    if faults:
        raise Exit(1)
