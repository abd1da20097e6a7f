"""`import` with no source: all that a repository has, with the guidance first."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Context, Exit

from teamlore.cli import output
from teamlore.cli.commands import imports
from teamlore.cli.commands.importing import Imported, imported, run_jobs, show_faults, source_of
from teamlore.cli.commands.jobs import job_summary
from teamlore.cli.options import DryRun, Namespace
from teamlore.cli.output import count_memories, emit, say, warn
from teamlore.cli.project import ensure_namespace
from teamlore.cli.spool import open_client
from teamlore.instructions.migration import Migrated, Migration, Source, find_sources
from teamlore.instructions.passage_manifest import open_manifest
from teamlore.local.candidates.draw import draw_candidates
from teamlore.local.git import git, git_entries, git_tracks, is_shallow, revision
from teamlore.local.sources.documents import read_documents
from teamlore.local.sources.record_folders import find_records
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Invalid
from teamlore_core.text import counted
from teamlore_core.times import parse_time, to_datetime


class _Step(NamedTuple):
    found: str
    send: Callable[[Client, str], Imported]


def import_command(
    context: Context,
    since: Annotated[str | None, "Read only the history from this date on.", "DATE"] = None,
    dry_run: DryRun = False,
    namespace: Namespace = None,
) -> None:
    """Import all that this repository has, or one kind of source.

    Without a command, it reads the instruction files, the decision records, the history and the
    code, and draws candidates from them for `teamlore inbox`. Run it again to pick up changes.
    """
    if command := context.invoked_subcommand:
        origins = map(context.get_parameter_source, context.params)
        if any(origin and origin.name == "COMMANDLINE" for origin in origins):
            raise Invalid(f"Put the options after the command: teamlore import {command} ...")
        return
    root, tip = imports.main_line_of(Path())
    namespace = imports.namespace_of_repository(root, namespace)
    start = to_datetime(parse_time(since, "--since")).isoformat() if since else None
    steps = _steps(root, tip, namespace, start)
    if dry_run:
        found = [step.found for step in steps]
        emit({"found": found}, "\n  ".join([f"Would import into {namespace}:", *found]))
        return
    client = open_client()
    namespace = ensure_namespace(client, namespace, root)
    outcomes, is_whole = [], True
    for step in steps:
        done = _attempt(step, client, namespace)
        outcomes.append({"found": step.found, **done._asdict()})
        is_whole &= show_faults(done.jobs, done.unreadable, done.skipped)
        if not output.as_json:
            say(f"{step.found}: {job_summary(done.jobs) if done.jobs else done.outcome}")
    waiting = len(fetch_all(client.candidates, namespace).items)
    emit({"namespace": namespace, "steps": outcomes, "candidates": waiting}, _next_step(waiting))
    if not is_whole:
        raise Exit(1)


def _steps(root: Path, tip: str, namespace: str, since: str | None) -> Iterator[_Step]:
    """Each is found only when its turn comes, so that the earlier ones are in use meanwhile."""
    if shared := _committed_instructions(root, namespace):
        yield _Step(counted(len(shared), "instruction file"), partial(_migrate, shared))
    for path in find_records(root):
        label = f"Records in {path.relative_to(root).as_posix()}"
        yield _Step(label, partial(_send_records, root, path))
    notes = draw_candidates(root, tip, since)
    # Only the whole history shows that a candidate is no longer there.
    refs = None if since or is_shallow(root) else [note["ref"] for note in notes]

    def send_candidates(client: Client, namespace: str) -> Imported:
        source = f"{source_of(client, namespace, 'commits', root)[0]}#candidates"
        send = partial(client.ingest, namespace, "notes", source=source)
        jobs = run_jobs(client, partial(send, revision=revision(root, tip)), notes, refs)
        return Imported(namespace, jobs, imported(namespace, jobs))

    yield _Step(f"{counted(len(notes), 'candidate')} for `teamlore inbox`", send_candidates)
    commits = git(
        root, "rev-list", "--count", "--no-merges", tip, *[f"--since={since}"] * bool(since)
    )
    send = partial(imports.send_commits, root=root, tip=tip, since=since)
    yield _Step(counted(int(commits or 0), "commit"), send)
    files = counted(len(git_entries(root, "ls-files", "-z")), "file")
    yield _Step(
        files, lambda client, name: imports.send_code(client, name, imports.read_code(root))
    )


def _committed_instructions(root: Path, namespace: str) -> list[Source]:
    """Nobody is asked here, so a file counts only while it holds nothing but what is committed."""
    sources = find_sources([], root, namespace, share=False)
    shared = [each for each in sources if each.scope == "shared" and git_tracks(root, each.path)]
    edited = [each for each in shared if _is_edited(root, each)]
    for each in edited:
        warn(f"{each.name} has uncommitted changes, and is left out. See `teamlore migrate`.")
    return [each for each in shared if each not in edited]


def _is_edited(root: Path, source: Source) -> bool:
    # `git status` would pass over a file that is marked as unchanged.
    on_disk = git(root, "hash-object", "--", source.name)
    return on_disk != git(root, "rev-parse", "--verify", "--quiet", f"HEAD:{source.name}")


def _attempt(step: _Step, client: Client, namespace: str) -> Imported:
    """One source that cannot be read does not keep the others out."""
    try:
        return step.send(client, namespace)
    except Invalid as error:
        return Imported(namespace, [], "left out", {step.found: str(error)})


def _send_records(root: Path, path: Path, client: Client, namespace: str) -> Imported:
    """If a folder around them was imported before, read that, or they would be stored twice."""
    stored = fetch_all(client.sources, namespace).items
    whole = {each.name for each in stored if each.kind == "documents" and each.is_whole}
    around = (each for each in (path, *path.parents) if path.is_dir() and each.is_relative_to(root))
    path = next(
        (e for e in around if source_of(client, namespace, "documents", e)[0] in whole), path
    )
    return imports.send_documents(client, namespace, path, read_documents(path))


def _migrate(sources: list[Source], client: Client, namespace: str) -> Imported:
    with open_manifest(client, "migrations", Migrated) as manifest:
        migration = Migration(client, manifest, namespace)
        plan = migration.plan(sources)
        migration.check_allowed(plan)
        with output.progress_bar() as progress:
            bar = progress.add_task("Saving", total=plan.count)
            migration.apply(plan, partial(progress.advance, bar))
    unreadable = {"An instruction file": " ".join(plan.unreadable)} if plan.unreadable else {}
    return Imported(namespace, [], f"{count_memories(plan.count)} added", unreadable)


def _next_step(waiting: int) -> str:
    if waiting:
        return f"\nNext, run `teamlore inbox` to go through {counted(waiting, 'candidate')}."
    return "\nNext, run `teamlore setup` to connect your coding agents."
