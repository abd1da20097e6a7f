"""`teamlore reindex`."""

import time
from typing import Annotated

import typer

from teamlore.cli.options import Json
from teamlore.cli.output import emit, progress_bar
from teamlore.sdk.client import Client

app = typer.Typer()


@app.command(rich_help_panel="Administration")
def reindex(
    model: Annotated[
        str | None, typer.Argument(help="The new model. Without it, follow a reindex under way.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change the embedding model. Keywords answer meanwhile, and Ctrl-C does not stop it."""
    with Client(timeout=3600) as client, progress_bar() as progress:
        bar = progress.add_task("Loading the model", total=None)
        state = client.reindex(model) if model else client.reindexing()
        while not state.complete:
            progress.update(bar, description="Embedding", completed=state.done, total=state.total)
            time.sleep(1)
            state = client.reindexing()
    emit(state, as_json, f"All {state.total} memories are embedded with {state.model}.")
