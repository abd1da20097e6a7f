"""`migrate`: turning agents' instruction files into memories."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from teamlore.cli import output
from teamlore.cli.options import DryRun, Namespace, Yes, confirm
from teamlore.cli.output import count_memories, emit, note, progress_bar, say, warn
from teamlore.cli.project import current_root, ensure_namespace
from teamlore.instructions.migration import Migrated, Migration, Plan, UndoPlan, find_sources
from teamlore.instructions.passage_manifest import open_manifest
from teamlore.local.project import find_namespace
from teamlore.local.textfiles import real_path
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.names import GLOBAL
from teamlore_core.text import clip, counted


def migrate_command(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", help="A Markdown file to read instead of the tools' own files."),
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    undo: Annotated[bool, "Forget the memories that it added."] = False,
    share_home: Annotated[bool, "Share your home and personal files with the team."] = False,
    include_forgotten: Annotated[bool, "Also save passages that were forgotten."] = False,
    namespace: Namespace = None,
) -> None:
    """Turn instruction files, such as CLAUDE.md, into memories.

    It shows a preview and asks first. The files themselves are not changed.
    """
    files = files or []
    if not undo and (missing := [file for file in files if not file.is_file()]):
        raise Invalid(f"{missing[0]} is not a file.")
    namespace = namespace or find_namespace(Path.cwd())
    with Client() as client, open_manifest(client, "migrations", Migrated) as manifest:
        migration = Migration(client, manifest, namespace or GLOBAL, include_forgotten)
        if undo:
            _undo(migration, migration.plan_undo(set(map(real_path, files))), dry_run, yes)
            return
        if not namespace:
            note("this folder is in no project, so using global; see --namespace.")
        plan = migration.plan(find_sources(files, current_root(), namespace, share=share_home))
        _migrate(migration, plan, dry_run, yes)


def _migrate(migration: Migration, plan: Plan, dry_run: bool, yes: bool) -> None:
    if not output.as_json:
        _preview(plan)
    for problem in plan.unreadable:
        warn(problem, label="Error")
    if not dry_run:
        if plan.count:
            migration.check_allowed(plan)
            confirm(f"Save {count_memories(plan.count)}?", yes)
        for namespace in {each.source.namespace for each in plan.files if each.new}:
            ensure_namespace(migration.client, namespace)
        with progress_bar() as progress:
            bar = progress.add_task("Saving", total=plan.count)
            migration.apply(plan, partial(progress.advance, bar))
    if forgotten := sum(len(each.forgotten) for each in plan.files):
        left_out = f"left out {counted(forgotten, 'passage')} that the team has forgotten"
        note(f"{left_out}; see --include-forgotten.")
    if any(each.new and each.source.is_unmerged for each in plan.files):
        advice = "Migrate again on the main branch to make them current."
        note(f"on a side branch, the team's memories are only proposed. {advice}")
    files = [
        {
            **vars(each.source),
            "path": str(each.source.path),
            "new": each.new,
            "known": len(each.known),
            "forgotten": len(each.forgotten),
        }
        for each in plan.files
    ]
    reply = {"dry_run": dry_run, "added": plan.count, "files": files, "unreadable": plan.unreadable}
    emit(reply, _outcome(plan, dry_run))
    if plan.unreadable:
        raise Exit(1)


def _undo(migration: Migration, undo_plan: UndoPlan, dry_run: bool, yes: bool) -> None:
    count = len(undo_plan.unchanged)
    if not output.as_json:
        say(*(f"  - {_label(memory.content)}" for memory in undo_plan.unchanged))
        say(*(f"  {memory.id} has been edited since, and stays." for memory in undo_plan.edited))
    if not dry_run:
        if count:
            confirm(f"Forget {count_memories(count)}?", yes)
        with progress_bar() as progress:
            bar = progress.add_task("Forgetting", total=count)
            migration.undo(undo_plan, partial(progress.advance, bar))
        count = len(undo_plan.unchanged)
    reply = {"dry_run": dry_run, "forgotten": count, "kept": [each.id for each in undo_plan.edited]}
    emit(reply, f"{'Would forget' if dry_run else 'Forgot'} {count_memories(count)}.")


def _preview(plan: Plan) -> None:
    for each in plan.files:
        source = each.source
        readers = "for you alone" if source.scope == "personal" else "for the team"
        counts = f"{len(each.new)} new, {len(each.known)} known"
        say(f"{source.path}: {counts}, {readers} in {source.namespace}")
        say(*(f"  + {_label(passage.content)}" for passage in each.new))


def _outcome(plan: Plan, dry_run: bool) -> str:
    if not plan.files:
        return "Found no instruction file to read. Name one: teamlore migrate FILE"
    if not plan.count:
        return "Nothing is new."
    if dry_run:
        return f"Would add {count_memories(plan.count)}."
    return f"Added {count_memories(plan.count)}. To take that back: teamlore migrate --undo"


def _label(content: str) -> str:
    return clip(" ".join(content.split()), limits.LABEL_CHARS)
