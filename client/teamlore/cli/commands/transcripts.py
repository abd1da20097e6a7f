"""`teamlore import transcript`."""

import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teamlore.cli import display
from teamlore.cli import options as o
from teamlore.cli.output import emit, say, warn
from teamlore.local.git import current_branch, repository_root
from teamlore.local.project import find_namespace
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid
from teamlore_core.names import name_key
from teamlore_core.sentences import counted

if TYPE_CHECKING:
    from teamlore.agents.transcripts.importer import Import, Outcome

app = typer.Typer()

_POLL_SECONDS = 2


@app.command()
def transcript(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Logs, or folders of them.")],
    follow: Annotated[bool, typer.Option("--follow", help="Keep reading as they grow.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the notes, and send nothing.")
    ] = False,
    all_projects: Annotated[
        bool, typer.Option("--all-projects", help="Also take logs that are not this project's.")
    ] = False,
    task: o.Task = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Distil logs of Claude Code, Codex or Aider into notes. Nothing is sent twice."""
    from teamlore.agents.transcripts.importer import Import

    if follow and dry_run:
        raise Invalid("Give --follow or --dry-run, not both.")
    root = repository_root(Path.cwd()) or Path.cwd().resolve()
    work = Import(
        paths,
        root,
        o.current_namespace(namespace),
        task=task or (current_branch(root) if follow else None),
        of_any_project=all_projects,
        here=None if _is_misdirected(context, namespace) else Path.cwd(),
        follows=follow,
    )
    if dry_run:
        outcome = work.preview()
        _report(outcome, as_json, _preview(outcome))
    else:
        with Client() as client:
            o.ensure_namespace(client, work.namespace)
            outcome = work.send(client)
            _report(outcome, as_json, [_summary(outcome)])
            if follow:
                _follow(work, client, as_json)
                return
    if outcome.has_errors:
        raise typer.Exit(1)


def _is_misdirected(context: typer.Context, namespace: str | None) -> bool:
    """Whether TEAMLORE_NAMESPACE, set for one project, is about to get another one's work."""
    source, own = context.get_parameter_source("namespace"), find_namespace(Path.cwd())
    if not (namespace and own and source and source.name == "ENVIRONMENT"):
        return False
    # A repository that is known only by its first commit has no name to go against.
    return name_key(own) != name_key(namespace) and not own.startswith("local/")


def _follow(work: "Import", client: Client, as_json: bool) -> None:
    with suppress(KeyboardInterrupt):
        while True:
            sys.stdout.flush()
            time.sleep(_POLL_SECONDS)
            outcome = work.send(client)
            sent = outcome.notes or outcome.jobs or outcome.withdrawn
            if sent or outcome.unreadable or outcome.refused:
                _report(outcome, as_json, [_summary(outcome)])


def _report(outcome: "Outcome", as_json: bool, lines: list[str]) -> None:
    emit(outcome, as_json, lambda _: say(*lines))
    if outcome.skipped:
        count = counted(len(outcome.skipped), "log")
        advice = "--all-projects takes all."
        warn(f"left out {count} not known to be from {outcome.namespace}; {advice}", label="Note")
    if outcome.withdrawn:
        warn(f"retired {counted(outcome.withdrawn, 'choice')}, overruled since.", label="Note")
    for problem in [*outcome.unreadable.values(), *outcome.refused]:
        warn(problem, label="Error")
    if outcome.delayed_by:
        warn(f"{outcome.delayed_by} The notes wait in the spool for the next import.")
    for job in outcome.jobs:
        display.show_problems(job)


def _preview(outcome: "Outcome") -> list[str]:
    lines = [
        f"{_kind(note['captured'])}{' (personal)' * ('in_review' in note)}: {note['content']}"
        for note in outcome.notes
    ]
    return [*lines, f"{_found(outcome)}. Nothing was sent."]


def _summary(outcome: "Outcome") -> str:
    if not outcome.notes and not outcome.jobs:
        return f"Nothing new in {counted(len(outcome.logs), 'log')}."
    personal = sum("in_review" in note for note in outcome.notes)
    review = f" {personal} from your prompts stay personal until `teamlore review`."
    stored = f"Imported into {outcome.namespace}: {display.summary(outcome.jobs)}."
    return f"{_found(outcome)}. {stored}{review * bool(personal)}"


def _found(outcome: "Outcome") -> str:
    kinds = Counter(_kind(note["captured"]) for note in outcome.notes)
    detail = ", ".join(f"{kind} {count}" for kind, count in kinds.most_common())
    found = f"{counted(len(outcome.notes), 'note')} from {counted(len(outcome.logs), 'log')}"
    return f"{found} ({detail})" if detail else found


def _kind(captured: str) -> str:
    return captured.replace("_", " ")
