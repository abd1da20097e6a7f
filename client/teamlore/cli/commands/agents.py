"""`setup`, `status`, `hook` and `mcp`: connecting coding agents to Teamlore."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from teamlore.agents.hooks.entry import run_hook
from teamlore.agents.hooks.events import HOOKS
from teamlore.agents.hooks.status import Status, hook_status
from teamlore.agents.setup.install import Report, set_up
from teamlore.agents.setup.program import Program
from teamlore.cli.options import DryRun, Namespace
from teamlore.cli.output import emit, note, say, say_file_change, warn
from teamlore.instructions.tool_files import Locations, load_tools
from teamlore_core.errors import Invalid
from teamlore_core.names import TOOL_NAMES

_TOOLS = ", ".join([*TOOL_NAMES, "git"])


def setup_command(
    tool: Annotated[str, Argument(help=f"The tool to connect. One of: {_TOOLS}.")],
    dry_run: DryRun = False,
    undo: Annotated[bool, "Remove what setup added."] = False,
) -> None:
    """Connect a coding agent, or git, to Teamlore.

    Adds Teamlore's MCP server and hooks to the tool's settings. For git, it adds hooks to this
    repository.
    """
    emit(set_up(tool, Program.running(), dry_run=dry_run, undo=undo), _show_setup)


def set_up_installed_tools() -> None:
    """A tool whose settings cannot be changed does not hold up the others."""
    names = [
        e.name for e in load_tools() if e.name in TOOL_NAMES and Locations(None).is_installed(e)
    ]
    failed = False
    for name in names:
        try:
            report = set_up(name, Program.running())
        except Invalid as error:
            warn(f"{name} is not connected. {error}", label="Error")
            failed = True
        else:
            left = (each for each in report.notes if "teamlore login" not in each)
            note(" ".join([f"Connected {name}.", *left]))
    if not names:
        note("found no coding tool. Run `teamlore setup TOOL` once you have one.")
    if failed:
        raise Exit(1)


def status_command(namespace: Namespace = None) -> None:
    """Show whether agents' hooks work in this folder.

    Also sends the writes that wait on this machine. Exits with 1 if it finds a problem.
    """
    found = hook_status(str(Path.cwd()), namespace)
    emit(found, _show_status)
    if found.problems:
        raise Exit(1)


def hook_command(
    tool: Annotated[str, Argument(help=f"The calling tool. One of: {', '.join(HOOKS)}.")],
    event: Annotated[str, Argument(help="The tool's own name for the event.")],
) -> None:
    """Answer an agent's event; the agent runs this itself.

    Reads the event from standard input and always answers in JSON. `teamlore setup` installs it.
    """
    run_hook([tool, event])


def mcp_command(
    tool: Annotated[str | None, "The name of the agent that runs it."] = None,
    project: Annotated[Path, "A folder of the project.", "FOLDER"] = Path(),
    namespace: Namespace = None,
) -> None:
    """Serve the MCP tools on standard input and output.

    An agent runs this itself, once `teamlore setup` has added it to the agent's settings.
    """
    from teamlore.agents.mcp_stdio import serve  # The MCP SDK takes a second to import.

    serve(project.resolve(), namespace, tool)


def _show_setup(report: Report) -> None:
    for file in report.files:
        if file.action != "keep":
            say_file_change(file.action, file.path, file.diff)
    if not report.changed and report.undo:
        say("There is nothing to undo.")
    elif not report.changed and report.files:
        say("Already set up: nothing changed.")
    say(*(f"- {each}" for each in report.notes))


def _show_status(found: Status) -> None:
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
