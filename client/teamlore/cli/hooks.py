"""`hook` and `status`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teamlore.agents.hooks.entry import run_hook
from teamlore.agents.hooks.events import HOOKS
from teamlore.cli.options import Json, Namespace
from teamlore.cli.output import emit, say, warn

if TYPE_CHECKING:
    from teamlore.agents.hooks.status import Status

app = typer.Typer()


@app.command(rich_help_panel="Agents")
def hook(
    tool: Annotated[str, typer.Argument(help=f"One of {', '.join(HOOKS)}.")],
    event: Annotated[str, typer.Argument(help="The tool's own name for the event.")],
    as_json: Annotated[bool, typer.Option("--json", help="A hook prints JSON anyway.")] = False,
) -> None:
    """Answer an agent's event, given on standard input. `teamlore setup` wires this in."""
    run_hook([tool, event])


@app.command(rich_help_panel="Agents")
def status(namespace: Namespace = None, as_json: Json = False) -> None:
    """Say whether hooks work in this folder, and why not. Sends what waits in the spool."""
    from teamlore.agents.hooks.status import hook_status

    found = hook_status(str(Path.cwd()), namespace)
    emit(found, as_json, _show)
    if found.problems:
        raise typer.Exit(1)


def _show(found: "Status") -> None:
    fault = found.last_error
    facts = {
        "Server": found.url,
        "User": found.user,
        "Token": found.token_expires_at and f"expires on {found.token_expires_at:%Y-%m-%d}",
        "Namespace": found.namespace,
        "Role": found.role,
        "Task": found.task,
        "Breaker": "open" if found.breaker_open else "closed",
        "Captures": f"{found.queued} queued, {found.replayed} sent now, "
        f"{found.waiting} in the spool, {len(found.refusals)} refused",
        "Last error": fault and f"{fault['at']}, {fault['doing']}: {fault['error']}",
    }
    say(*(f"{name:<12}{value}" for name, value in facts.items() if value))
    for problem in found.problems:
        warn(problem, label="Problem")
    if not found.problems:
        say("Hooks can inject and capture here. `teamlore setup TOOL` wires them into a tool.")
