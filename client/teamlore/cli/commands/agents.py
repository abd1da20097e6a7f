"""`teamlore setup`."""

from typing import TYPE_CHECKING, Annotated

import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, say

if TYPE_CHECKING:
    from teamlore.agents.setup.install import Report

app = typer.Typer()

_TOOLS = (
    "claude-code, codex, gemini, cursor, vscode, opencode, openclaw, antigravity, aider or git."
)
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


@app.command(rich_help_panel="Agents")
def setup(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help=_TOOLS)],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the changes, and make none.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Remove what setup added.")] = False,
    as_json: o.Json = False,
) -> None:
    """Add Teamlore's MCP server and hooks to a tool's settings, or its hooks to this repository."""
    from teamlore.agents.setup.install import set_up
    from teamlore.agents.setup.program import Program

    emit(set_up(tool, Program.running(), dry_run=dry_run, undo=undo), as_json, _show)


def _show(report: "Report") -> None:
    for file in report.files:
        if file.action == "keep":
            continue
        if file.diff is None:
            say(f"{_DONE[file.action]} {file.path}")
        else:
            say(f"Would {file.action} {file.path}", file.diff)
    if not report.changed and report.undo:
        say("There is nothing to undo.")
    elif not report.changed and report.files:
        say("Already set up: nothing changed.")
    say(*(f"- {note}" for note in report.notes))
