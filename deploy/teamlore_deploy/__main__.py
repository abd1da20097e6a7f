"""The processes that `teamlore serve` and compose.yaml start: `python -m teamlore_deploy NAME`."""

import sys
from pathlib import Path

import typer

from teamlore_core.errors import Misconfigured
from teamlore_deploy import commands
from teamlore_deploy.commands import read_settings
from teamlore_deploy.supervisor import MISCONFIGURED_EXIT
from teamlore_engine.queue import count_workers


def prepare(data: Path) -> None:
    """Migrate the store, fetch its embedding model, and create the first administrator."""
    from teamlore_deploy import roles

    roles.prepare(read_settings(), data)


def fetch_models() -> None:
    """Fetch the optional models now, so that they are there when the network is not."""
    from teamlore_deploy import roles

    roles.fetch_models(read_settings())


def probe_queue(queue: str) -> None:
    """Fail unless the queue has a live worker. This is a worker's health check."""
    if not (count_workers(read_settings(), [queue]) or {}).get(queue):
        raise SystemExit(f"No worker on the queue `{queue}` has been heard from.")


if __name__ == "__main__":
    app = typer.Typer(pretty_exceptions_enable=False)
    for command in (commands.api, commands.worker, prepare, fetch_models, probe_queue):
        app.command()(command)
    try:
        app()
    except Misconfigured as error:
        print(error, file=sys.stderr)
        sys.exit(MISCONFIGURED_EXIT)
