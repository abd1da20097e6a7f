"""The project that a command is run in: its server, root, namespace, task and paths."""

import os
import re
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from teamlore.cli.output import note
from teamlore.local.git import current_branch, repository_name, repository_root
from teamlore.local.project import find_namespace
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Conflict, Forbidden, Invalid
from teamlore_core.models.accounts import by_name, find_named
from teamlore_core.names import name_key
from teamlore_core.paths import normal_path


def connect(timeout: float = 60) -> Client:
    """Return a client for the project's server. It closes once nothing refers to it."""
    client = Client(timeout=timeout)
    weakref.finalize(client, client._http.close)
    return client


def current_root() -> Path:
    return repository_root(Path.cwd()) or Path.cwd().resolve()


def current_namespace(given: str | None, *, otherwise: str | None = None) -> str:
    if namespace := given or find_namespace(Path.cwd()):
        return namespace
    if otherwise:
        note(f"this folder is in no project, so using {otherwise}; see --namespace.")
        return otherwise
    raise Invalid(
        "This folder is in no git repository with a remote or a commit. "
        "Pass --namespace, or run `teamlore init NAME`."
    )


def current_task(given: str | None) -> str:
    if task := given or current_branch(Path.cwd()):
        return task
    raise Invalid("No git branch is checked out here, so name the task with --task.")


def repository_paths(given: Iterable[str] | None) -> list[str]:
    """Return paths as they are stored: from the repository's root, wherever they were typed."""
    if not given:
        return []
    root = current_root()
    return [_from_root(typed, root) for typed in given]


def ensure_namespace(client: Client, name: str, folder: Path = Path()) -> str:
    """Return the name under which the server has the folder's namespace.

    Create it if it is new and the user may. Otherwise the next call says why not.
    """
    known = by_name(fetch_all(client.namespaces).items)
    if found := find_named(name, known):
        return found.name
    alias = name_key(repository_name(folder, keep_alias=True) or "")
    aliased = known.get(alias) if name == repository_name(folder) else None
    with suppress(Forbidden, Conflict):
        if aliased is None:
            client.create_namespace(name)
            note(f"created the namespace {name}.")
        elif name_key(aliased.name) == alias:
            aliased = client.edit_namespace(alias, name=name)
            note(f"renamed {alias}, which was named after an ssh alias, to {name}.")
    return aliased.name if aliased else name


def _from_root(typed: str, root: Path) -> str:
    file = Path(os.path.abspath(typed))  # noqa: PTH100 (a link keeps its own name)
    file = file.parent.resolve() / file.name
    # A glob, a symbol or a file to come does not exist itself, but its first folder may.
    first = re.split(r"[/\\#]", typed)[0]
    is_from_root = not Path(first).exists() and (root / first).exists()
    if is_from_root or not file.is_relative_to(root):
        file, path = root / typed, normal_path(typed)
    else:
        path = file.relative_to(root).as_posix()
    is_folder = file.is_dir() or typed.endswith(("/", "\\"))
    return path.rstrip("/") + "/" if is_folder else path
