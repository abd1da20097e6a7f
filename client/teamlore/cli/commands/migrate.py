"""`teamlore migrate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, progress_bar, say, warn
from teamlore.local.project import find_namespace
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.names import GLOBAL
from teamlore_core.sentences import clip, counted

if TYPE_CHECKING:
    from teamlore.instructions.migration import Migration, Plan, Undoing

app = typer.Typer()


@app.command(rich_help_panel="Agents")
def migrate(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Markdown files. By default, the tools' own.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the preview.")] = False,
    yes: o.Yes = False,
    undo: Annotated[bool, typer.Option("--undo", help="Forget what migrating added.")] = False,
    share_home: Annotated[
        bool, typer.Option("--share-home", help="Show your home and personal files to the team.")
    ] = False,
    include_forgotten: Annotated[
        bool, typer.Option("--include-forgotten", help="Also save passages that were forgotten.")
    ] = False,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Make memories of your agents' instruction files. The files themselves stay as they are."""
    from teamlore.instructions.manifest import open_manifest
    from teamlore.instructions.migration import Migrated, Migration, Project, find_sources
    from teamlore.local.textfiles import real_path

    files = files or []
    if not undo and (missing := [file for file in files if not file.is_file()]):
        raise Invalid(f"{missing[0]} is not a file.")
    namespace = namespace or find_namespace(Path.cwd())
    with Client() as client, open_manifest(client, "migrations", Migrated) as manifest:
        migration = Migration(client, manifest, namespace or GLOBAL, include_forgotten)
        if undo:
            undoing = migration.plan_undo({real_path(file) for file in files})
            _undo(migration, undoing, dry_run, yes, as_json)
            return
        if not namespace:
            warn("this folder is in no project, so using global; see --namespace.", label="Note")
        project = Project(o.current_root(), namespace) if namespace else None
        plan = migration.plan(find_sources(files, project, share=share_home))
        _migrate(migration, plan, dry_run, yes, as_json)


def _migrate(migration: "Migration", plan: "Plan", dry_run: bool, yes: bool, as_json: bool) -> None:
    if not as_json:
        _preview(plan)
    for problem in plan.unreadable:
        warn(problem, label="Error")
    if not dry_run:
        if plan.count:
            migration.check_allowed(plan)
            o.confirm(f"Save {_memories(plan.count)}?", yes)
        for namespace in {each.source.namespace for each in plan.files if each.new}:
            o.ensure_namespace(migration.client, namespace)
        with progress_bar() as progress:
            bar = progress.add_task("Saving", total=plan.count)
            migration.apply(plan, partial(progress.advance, bar))
    if forgotten := sum(len(each.forgotten) for each in plan.files):
        left_out = f"left out {counted(forgotten, 'passage')} that the team has forgotten"
        warn(f"{left_out}; see --include-forgotten.", label="Note")
    if any(each.new and each.source.is_unmerged for each in plan.files):
        advice = "Migrate again on the main branch to make them current."
        warn(f"on a side branch, the team's memories are only proposed. {advice}", label="Note")
    listed = [
        {
            **vars(each.source),
            "path": str(each.source.path),
            "new": each.new,
            "known": len(each.known),
            "forgotten": len(each.forgotten),
        }
        for each in plan.files
    ]
    reply = {
        "dry_run": dry_run,
        "added": plan.count,
        "files": listed,
        "unreadable": plan.unreadable,
    }
    emit(reply, as_json, _outcome(plan, dry_run))
    if plan.unreadable:
        raise typer.Exit(1)


def _undo(
    migration: "Migration", undoing: "Undoing", dry_run: bool, yes: bool, as_json: bool
) -> None:
    count = len(undoing.unchanged)
    if not as_json:
        say(*(f"  - {_label(memory.content)}" for memory in undoing.unchanged))
        say(*(f"  {memory.id} has been edited since, and stays." for memory in undoing.edited))
    if not dry_run:
        if count:
            o.confirm(f"Forget {_memories(count)}?", yes)
        with progress_bar() as progress:
            bar = progress.add_task("Forgetting", total=count)
            migration.undo(undoing, partial(progress.advance, bar))
        count = len(undoing.unchanged)
    reply = {"dry_run": dry_run, "forgotten": count, "kept": [each.id for each in undoing.edited]}
    emit(reply, as_json, f"{'Would forget' if dry_run else 'Forgot'} {_memories(count)}.")


def _preview(plan: "Plan") -> None:
    for each in plan.files:
        source = each.source
        readers = "for you alone" if source.scope == "personal" else "for the team"
        counts = f"{len(each.new)} new, {len(each.known)} known"
        say(f"{source.path}: {counts}, {readers} in {source.namespace}")
        say(*(f"  + {_label(piece.content)}" for piece in each.new))


def _outcome(plan: "Plan", dry_run: bool) -> str:
    if not plan.files:
        return "Found no instruction file to read. Name one: teamlore migrate FILE"
    if not plan.count:
        return "Nothing is new."
    if dry_run:
        return f"Would add {_memories(plan.count)}."
    return f"Added {_memories(plan.count)}. To take that back: teamlore migrate --undo"


def _label(content: str) -> str:
    return clip(" ".join(content.split()), limits.LABEL_CHARS)


def _memories(count: int) -> str:
    return "1 memory" if count == 1 else f"{count} memories"
