"""What `teamlore serve` and compose.yaml run: `python -m teamlore_deploy COMMAND ...`."""

import sys

import typer

from teamlore_core.errors import Misconfigured
from teamlore_deploy import commands
from teamlore_deploy.supervisor import MISCONFIGURED_EXIT

if __name__ == "__main__":
    app = typer.Typer(pretty_exceptions_enable=False)
    roles = (commands.api, commands.worker)
    for command in (*roles, commands.prepare, commands.fetch_models, commands.probe_queue):
        app.command()(command)
    try:
        app()
    except Misconfigured as error:
        print(error, file=sys.stderr)
        sys.exit(MISCONFIGURED_EXIT)
