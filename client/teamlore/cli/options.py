"""Options that commands share, and what they resolve to."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli.output import warn
from teamlore.local.git import current_branch, repository_root
from teamlore.local.project import find_namespace
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Conflict, Forbidden, Invalid
from teamlore_core.models.memories import Lifetime, Scope
from teamlore_core.models.relations import Status
from teamlore_core.names import name_key
from teamlore_core.paths import normal_path

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Namespace = Annotated[
    str | None,
    typer.Option(
        "--namespace", "-n", envvar="TEAMLORE_NAMESPACE", help="By default, this repository's."
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only errors.")]
MemoryId = Annotated[str, typer.Argument(metavar="ID", help="A memory's id.")]
Limit = Annotated[int, typer.Option(min=1, help="The most to show.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A tag. May be repeated.")]
Files = Annotated[
    list[str] | None,
    typer.Option("--file", help="A file, folder/, glob or file#symbol. May be repeated."),
]
ScopeOption = Annotated[Scope | None, typer.Option(help="Who gets it.")]
LifetimeOption = Annotated[Lifetime | None, typer.Option(help="How long it lasts.")]
StatusOption = Annotated[Status | None, typer.Option(help="Whether it holds.")]
Task = Annotated[str | None, typer.Option(help="The task, such as a branch.")]
Session = Annotated[str | None, typer.Option(help="The session's id.")]
Author = Annotated[str | None, typer.Option(help="Who wrote or said it.")]
Date = Annotated[str | None, typer.Option(metavar="DATE", help="An ISO 8601 date or time.")]


def current_namespace(given: str | None, *, otherwise: str | None = None) -> str:
    if namespace := given or find_namespace(Path.cwd()):
        return namespace
    if otherwise:
        warn(f"this folder is in no project, so using {otherwise}; see --namespace.", label="Note")
        return otherwise
    raise Invalid(
        "This folder is in no git repository with a remote or a commit. "
        "Pass --namespace, or run `teamlore init NAME`."
    )


def current_root() -> Path:
    return repository_root(Path.cwd()) or Path.cwd().resolve()


def current_task(given: str | None) -> str:
    if task := given or current_branch(Path.cwd()):
        return task
    raise Invalid("No git branch is checked out here, so name the task with --task.")


def repository_paths(given: Iterable[str] | None) -> list[str]:
    """Return paths as they are stored: from the repository's root, wherever they were typed."""
    root, paths = current_root(), []
    for typed in given or ():
        file = Path(os.path.abspath(typed))  # noqa: PTH100 (a link keeps its own name)
        file = file.parent.resolve() / file.name
        first = re.split(r"[/\\#]", typed)[0]
        # A glob, a symbol or a file to come does not exist itself, but its first name may.
        is_from_root = not Path(first).exists() and (root / first).exists()
        if is_from_root or not file.is_relative_to(root):
            file, path = root / typed, normal_path(typed)
        else:
            path = file.relative_to(root).as_posix()
        is_folder = file.is_dir() or typed.endswith(("/", "\\"))
        paths.append(path.rstrip("/") + "/" if is_folder else path)
    return paths


def ensure_namespace(client: Client, name: str) -> None:
    """Create the namespace if it is new and the user may. Otherwise the next call says why not."""
    for known in fetch_all(client.namespaces).items:
        if name_key(name) in map(name_key, (known.name, *known.former_names)):
            return
    try:
        client.create_namespace(name)
    except (Forbidden, Conflict):
        return
    warn(f"created the namespace {name}.", label="Note")


def text_or_stdin(given: str | None, what: str) -> str:
    if given not in (None, "-"):
        return str(given)
    if given is None and sys.stdin.isatty():
        raise Invalid(f"Give the {what} as an argument, or on standard input.")
    if typed := decode_text(sys.stdin.buffer.read(), "Standard input").strip():
        return typed
    raise Invalid(f"Standard input was empty; give the {what}.")


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Invalid("Nothing was changed. Pass --yes to go ahead.")
    typer.confirm(question, abort=True, err=True)
