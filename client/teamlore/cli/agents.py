"""`teamlore mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli import options as o

app = typer.Typer()


@app.command(rich_help_panel="Agents")
def mcp(
    tool: Annotated[str | None, typer.Option(help="The tool that runs it.")] = None,
    project: Annotated[
        Path, typer.Option(help="A folder of the project, if not this one.")
    ] = Path(),
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Serve the MCP tools on standard input and output, which carry JSON in any case."""
    from teamlore.agents.mcp_stdio import serve  # The MCP SDK takes a second to import.

    serve(project.resolve(), namespace, tool)
