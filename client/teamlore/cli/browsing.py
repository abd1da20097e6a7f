"""`teamlore browse`."""

import os
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, is_for_a_person, warn
from teamlore.local.project import find_namespace
from teamlore.sdk import links
from teamlore.sdk.client import Client

app = typer.Typer()


@app.command()
def browse(
    memory_id: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="A memory. By default, the log of decisions."),
    ] = None,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Open the browser, by a link that signs you in once."""
    with Client() as client:
        view = _view(client, memory_id, namespace)
        link = client.sign_in_link()
    if view:
        link.url = links.leading_to(link.url, view)
    emit(link, as_json, link.url)
    if not as_json:
        warn("this link works once, and signs in as you. Do not share it.", label="Note")
        if is_for_a_person() and _has_desktop():
            webbrowser.open(link.url)


def _view(client: Client, memory_id: str | None, namespace: str | None) -> str | None:
    """Fail here, with the cause, for a view that would have nothing to show."""
    if memory_id:
        return links.memory_view(client.memory(memory_id).id)
    if namespace := namespace or find_namespace(Path.cwd()):
        client.memories(namespace, limit=1)
        return links.decisions_view(namespace)
    return None


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser, which cannot run the page."""
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return has_display or sys.platform in ("darwin", "win32")
