"""`import transcript`: drawing notes from agents' logs."""

import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Context, Exit

from teamlore.agents.transcripts.importer import Import, Outcome
from teamlore.cli.commands.jobs import job_summary, show_problems
from teamlore.cli.options import DryRun, Logs, Namespace
from teamlore.cli.output import emit, note, warn
from teamlore.cli.project import connect, current_namespace, current_root, ensure_namespace
from teamlore.local.git import current_branch
from teamlore.local.project import find_namespace
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid
from teamlore_core.names import name_key
from teamlore_core.text import counted

_POLL_SECONDS = 2


def import_transcript_command(
    context: Context,
    paths: Logs,
    follow: Annotated[bool, "Keep reading as the logs grow."] = False,
    dry_run: DryRun = False,
    all_projects: Annotated[bool, "Also read logs from other projects."] = False,
    task: Annotated[str | None, "The task that the notes belong to."] = None,
    namespace: Namespace = None,
) -> None:
    """Draw notes from the logs of Claude Code, Codex or Aider.

    Only this project's logs are read, and nothing is sent twice.
    """
    if follow and dry_run:
        raise Invalid("Give --follow or --dry-run, not both.")
    root = current_root()
    work = Import(
        paths,
        root,
        current_namespace(namespace),
        task=task or (current_branch(root) if follow else None),
        of_any_project=all_projects,
        here=None if _is_misdirected(context, namespace) else Path.cwd(),
        follows=follow,
    )
    if dry_run:
        outcome = work.preview()
        _report(outcome, _preview(outcome))
    else:
        client = connect()
        ensure_namespace(client, work.namespace)
        outcome = work.send(client)
        _report(outcome, _summary(outcome))
        if follow:
            _follow(work, client)
            return
    if outcome.has_errors:
        raise Exit(1)


def _is_misdirected(context: Context, namespace: str | None) -> bool:
    """Whether TEAMLORE_NAMESPACE, set for one project, is about to get another one's work."""
    source, own = context.get_parameter_source("namespace"), find_namespace(Path.cwd())
    if not (namespace and own and source and source.name == "ENVIRONMENT"):
        return False
    # A repository that is known only by its first commit has no name to go against.
    return name_key(own) != name_key(namespace) and not own.startswith("local/")


def _follow(work: Import, client: Client) -> None:
    with suppress(KeyboardInterrupt):
        while True:
            sys.stdout.flush()
            time.sleep(_POLL_SECONDS)
            outcome = work.send(client)
            sent = outcome.notes or outcome.jobs or outcome.withdrawn
            if sent or outcome.unreadable or outcome.refused:
                _report(outcome, _summary(outcome))


def _report(outcome: Outcome, description: str) -> None:
    emit(outcome, description)
    if outcome.skipped:
        count = counted(len(outcome.skipped), "log")
        advice = "--all-projects takes all."
        note(f"left out {count} not known to be from {outcome.namespace}; {advice}")
    if outcome.withdrawn:
        note(f"retired {counted(outcome.withdrawn, 'choice')}, overruled since.")
    for problem in [*outcome.unreadable.values(), *outcome.refused]:
        warn(problem, label="Error")
    if outcome.delayed_by:
        warn(f"{outcome.delayed_by} The notes wait in the spool for the next import.")
    for job in outcome.jobs:
        show_problems(job)


def _preview(outcome: Outcome) -> str:
    lines = [
        f"{_kind(each['captured'])}{' (personal)' * ('in_review' in each)}: {each['content']}"
        for each in outcome.notes
    ]
    return "\n".join([*lines, f"{_found(outcome)}. Nothing was sent."])


def _summary(outcome: Outcome) -> str:
    if not outcome.notes and not outcome.jobs:
        return f"Nothing new in {counted(len(outcome.logs), 'log')}."
    personal = sum("in_review" in each for each in outcome.notes)
    review = f" {personal} from your prompts stay personal until `teamlore review`."
    stored = f"Imported into {outcome.namespace}: {job_summary(outcome.jobs)}."
    return f"{_found(outcome)}. {stored}{review * bool(personal)}"


def _found(outcome: Outcome) -> str:
    kinds = Counter(_kind(each["captured"]) for each in outcome.notes)
    detail = ", ".join(f"{kind} {count}" for kind, count in kinds.most_common())
    found = f"{counted(len(outcome.notes), 'note')} from {counted(len(outcome.logs), 'log')}"
    return f"{found} ({detail})" if detail else found


def _kind(captured: str) -> str:
    return captured.replace("_", " ")
