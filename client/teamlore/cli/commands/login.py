"""`login`, `init` and `health`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli.options import Json, Namespace, current_namespace, ensure_namespace, text_or_stdin
from teamlore.cli.output import emit, warn
from teamlore.local.project import find_namespace, pin_namespace
from teamlore.sdk.client import Client
from teamlore.sdk.connection import find_connection, save_login
from teamlore_core.cleartext import cleartext_warning

app = typer.Typer()


@app.command()
def login(
    url: Annotated[str, typer.Argument(help="The server's URL.")],
    token: Annotated[
        str | None, typer.Option(help="Asked for, or read from standard input, if left out.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a token and keep it for later commands."""
    if warning := cleartext_warning(url.strip()):
        warn(warning)
    if token is None and sys.stdin.isatty():
        token = typer.prompt("Token", hide_input=True, err=True)
    connection = find_connection(url, text_or_stdin(token, "token"))
    with Client(connection.url, connection.token) as client:
        user = client.health().user
    file = save_login(connection)
    reply = {"url": connection.url, "user": user.name, "file": str(file)}
    emit(reply, as_json, f"Logged in to {connection.url} as {user.name}. The token is in {file}.")


@app.command()
def init(
    name: Annotated[
        str | None, typer.Argument(help="Use this name instead of the git remote's.")
    ] = None,
    namespace: Namespace = None,
    as_json: Json = False,
) -> None:
    """Give this repository a namespace. A name of your own is written to .teamlore.toml."""
    chosen = current_namespace(name or namespace)
    with Client() as client:
        ensure_namespace(client, chosen)
        client.memories(chosen, limit=1)  # Fails, with the fix, if the user has no role there.
    file = None if find_namespace(Path.cwd()) == chosen else pin_namespace(Path.cwd(), chosen)
    advice = f" Commit {file} so that your colleagues use it too." if file else ""
    reply = {"namespace": chosen, "file": file and str(file)}
    emit(reply, as_json, f"This project's namespace is {chosen}.{advice}")


@app.command()
def health(as_json: Json = False) -> None:
    """Say whether the server answers, and who you are to it."""
    with Client() as client:
        state = client.health()
    emit(
        state,
        as_json,
        f"Teamlore {state.version} at {client.url} is {state.status}. "
        f"You are {state.user.name}. The embedding model is {state.embedding_model}.",
    )
    for problem in (*state.problems, *state.warnings):
        warn(problem)
    if state.status != "ok":
        raise typer.Exit(1)
