"""How `teamlore serve` starts its Python children: `python -m teamlore_deploy ROLE ...`."""

import sys

import typer

from teamlore_core.errors import Misconfigured
from teamlore_deploy import commands
from teamlore_deploy.supervisor import MISCONFIGURED_EXIT

if __name__ == "__main__":
    app = typer.Typer(pretty_exceptions_enable=False)
    for role in (commands.api, commands.worker, commands.prepare, commands.fetch_models):
        app.command()(role)
    try:
        app()
    except Misconfigured as error:
        print(error, file=sys.stderr)
        sys.exit(MISCONFIGURED_EXIT)
