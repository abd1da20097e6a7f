"""`login`, `init`, `health` and `browse`: getting connected to a server."""

import os
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from teamlore.cli import output
from teamlore.cli.commands.agents import set_up_installed_tools
from teamlore.cli.options import Namespace, text_or_stdin
from teamlore.cli.output import emit, is_terminal, note, warn
from teamlore.cli.project import connect, current_namespace, ensure_namespace
from teamlore.local.project import find_namespace, pin_namespace
from teamlore.sdk import links
from teamlore.sdk.client import Client, fetch_all
from teamlore.sdk.connection import find_connection, save_login
from teamlore_core.locations import cleartext_warning
from teamlore_core.models.accounts import by_name, find_named


def login_command(
    url: Annotated[str, Argument(help="The server's URL.")],
    token: Annotated[
        str | None, "Your token. If left out, it is asked for or read from stdin."
    ] = None,
    setup: Annotated[bool, "Also run `teamlore setup` for each coding tool that you have."] = False,
) -> None:
    """Check your token and keep it for later commands.

    The stored token is only ever sent to this URL.
    """
    if warning := cleartext_warning(url.strip()):
        warn(warning)
    if token is None and sys.stdin.isatty():
        token = typer.prompt("Token", hide_input=True, err=True)
    connection = find_connection(url, text_or_stdin(token, "token"))
    with Client(connection.url, connection.token) as client:
        user = client.health().user
    file = save_login(connection)
    reply = {"url": connection.url, "user": user.name, "file": str(file)}
    emit(reply, f"Logged in to {connection.url} as {user.name}. The token is in {file}.")
    if setup:
        set_up_installed_tools()


def init_command(
    name: Annotated[str | None, Argument(help="A name to use instead of the git remote's.")] = None,
    namespace: Namespace = None,
) -> None:
    """Create the namespace that holds this repository's memories.

    A name of your own is written to .teamlore.toml, which you should commit.
    """
    chosen = current_namespace(name or namespace)
    client = connect()
    stored = ensure_namespace(client, chosen)
    client.memories(chosen, limit=1)  # Fails, with the fix, if the user has no role there.
    file = None if find_namespace(Path.cwd()) == chosen else pin_namespace(Path.cwd(), chosen)
    advice = f" Commit {file} so that your colleagues use it too." if file else ""
    reply = {"namespace": stored, "file": file and str(file)}
    emit(reply, f"This project's namespace is {stored}.{advice}")


def health_command() -> None:
    """Check that the server answers, and show who you are.

    Exits with 1 if the server reports a problem.
    """
    client = connect()
    state = client.health()
    server = f"Teamlore {state.version} at {client.url} is {state.status}."
    model = f"The embedding model is {state.embedding_model}."
    emit(state, f"{server} You are {state.user.name}. {model}")
    for problem in (*state.problems, *state.warnings):
        warn(problem)
    if state.status != "ok":
        raise typer.Exit(1)


def browse_command(
    memory_id: Annotated[
        str | None, Argument(metavar="ID", help="A memory to open instead of the decisions.")
    ] = None,
    namespace: Namespace = None,
) -> None:
    """Open this project's decisions in a web browser.

    Prints a link, and opens it when run in a terminal on a desktop. The link works once and signs
    in as you, so keep it to yourself.
    """
    client = connect()
    view = _view(client, memory_id, namespace)
    link = client.sign_in_link()
    if view:
        link.url = links.leading_to(link.url, view)
    emit(link, link.url)
    if not output.as_json:
        note("this link works once, and signs in as you. Do not share it.")
        if is_terminal() and _has_desktop():
            webbrowser.open(link.url)


def _view(client: Client, memory_id: str | None, namespace: str | None) -> str | None:
    """Return the page to open. One that cannot be shown fails here, with the cause."""
    if memory_id:
        return links.memory_view(client.memory(memory_id).id)
    if namespace := namespace or find_namespace(Path.cwd()):
        client.memories(namespace, limit=1)
        found = find_named(namespace, by_name(fetch_all(client.namespaces).items))
        return links.overview_view(found.name if found else namespace)
    return None


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser, which cannot run the page."""
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return has_display or sys.platform in ("darwin", "win32")
