"""`import docs`, `import git` and `import code`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from typer import Argument, Option

from teamlore.cli.commands.importing import (
    Imported,
    imported,
    left_out,
    report,
    run_jobs,
    source_of,
)
from teamlore.cli.commands.jobs import show_problems
from teamlore.cli.options import Namespace
from teamlore.cli.output import progress_bar, warn
from teamlore.cli.project import connect, current_namespace, ensure_namespace
from teamlore.cli.spool import open_client
from teamlore.local.git import is_shallow, main_line_commit, repository_root, revision
from teamlore.local.project import find_namespace
from teamlore.local.sources.documents import Documents, read_documents
from teamlore.local.sources.history import read_commits
from teamlore.sdk.client import Client, fetch_all
from teamlore.sdk.links import decisions_link
from teamlore_core.errors import Invalid
from teamlore_core.names import name_key

if TYPE_CHECKING:
    from teamlore.local.codemap.scan import CodeScan

_Force = Annotated[
    bool, Option("--force", help="Import even from an old checkout or a side branch.")
]


def import_docs_command(
    path: Annotated[Path, Argument(help="A folder of documents, or one file.")],
    source: Annotated[str | None, "A name for the folder, instead of its git path.", "NAME"] = None,
    force: _Force = False,
    working_tree: Annotated[bool, "Read the files on disk, committed or not."] = False,
    namespace: Namespace = None,
) -> None:
    """Import decision records and design documents.

    Waits until they are stored. Run it again to pick up changes.
    """
    found = read_documents(path, working_tree=working_tree)
    namespace = _namespace_of_documents(path, namespace)
    client = open_client()
    namespace = ensure_namespace(client, namespace, found.folder)
    report(*send_documents(client, namespace, path, found, source=source, force=force))


def send_documents(
    client: Client,
    namespace: str,
    path: Path,
    found: Documents,
    *,
    source: str | None = None,
    force: bool = False,
) -> Imported:
    for warning in found.warnings:
        warn(warning)
    found.source, known = source_of(client, namespace, "documents", found.folder)
    if not (source or path.is_dir()):
        found.join(known)
    send = partial(
        client.ingest,
        namespace,
        "documents",
        source=source or found.source,
        revision=None if force else found.revision,
    )
    warnings = left_out(found.unreadable, found.skipped)
    jobs = run_jobs(client, send, found.items, found.manifest, warnings)
    outcome = f"{imported(namespace, jobs)}\n{decisions_link(client.url, namespace)}"
    return Imported(namespace, jobs, outcome, found.unreadable, found.skipped)


def import_git_command(
    path: Annotated[Path, Argument(help="A folder of the repository.")] = Path(),
    again: Annotated[bool, "Read the whole history, not only the new commits."] = False,
    namespace: Namespace = None,
) -> None:
    """Import the main branch's commits that explain something.

    It goes on from where the last import ended.
    """
    root, tip = main_line_of(path)
    namespace = namespace_of_repository(path, namespace)
    client = open_client()
    report(*send_commits(client, ensure_namespace(client, namespace, root), root, tip, again=again))


def main_line_of(path: Path) -> tuple[Path, str]:
    """Return the repository's root, and the newest commit of its main branch that HEAD has."""
    root = repository_root(path)
    tip = main_line_commit(root) if root else None
    if root is None or tip is None:
        raise Invalid(f"{path} is not in a git repository with commits on its main branch.")
    return root, tip


def send_commits(
    client: Client,
    namespace: str,
    root: Path,
    tip: str,
    *,
    again: bool = False,
    since: str | None = None,
) -> Imported:
    source, reached_by_source = source_of(client, namespace, "commits", root)
    reached = reached_by_source.get(source)
    send = partial(client.ingest, namespace, "commits", source=source)
    jobs = run_jobs(client, send, read_commits(root, tip, None if again else reached, since), None)
    # Only a whole import records its commit, or the next one would skip what this one lacks.
    if all(job.state == "completed" for job in jobs) and not (since or is_shallow(root)):
        show_problems(client.wait(send([], revision=revision(root, tip)).job_id))
    return Imported(namespace, jobs, imported(namespace, jobs))


def import_code_command(
    path: Annotated[Path, Argument(help="A repository, or a folder in one.")] = Path(),
    force: _Force = False,
    namespace: Namespace = None,
) -> None:
    """Make the code map that `why` and `find` use.

    It holds each file's summary, exports and imports, but never the source. Run it again to pick
    up changes.
    """
    found = read_code(path)
    namespace = namespace_of_repository(path, namespace)
    client = connect()
    report(*send_code(client, ensure_namespace(client, namespace, found.root), found, force=force))


def read_code(path: Path) -> "CodeScan":
    from teamlore.local.codemap.scan import scan_code  # The parsers are slow to import.

    with progress_bar() as progress:
        return scan_code(path, partial(progress.track, description="Reading"))


def send_code(
    client: Client, namespace: str, found: "CodeScan", *, force: bool = False
) -> Imported:
    source, _ = source_of(client, namespace, "code", found.root)
    mapped = fetch_all(client.code_files, namespace, source=source).items
    known = {each.ref: each.digest for each in mapped}
    changed, manifest = found.changed(known), found.manifest(known)
    jobs = []
    if changed or set(manifest) != known.keys():
        checkout = None if force else revision(found.root)
        send = partial(client.ingest, namespace, "code", source=source, revision=checkout)
        warnings = left_out(found.unreadable | found.undecodable)
        jobs = run_jobs(client, send, msgspec.to_builtins(changed), manifest, warnings)
    outcome = imported(namespace, jobs) if jobs else f"The map of {namespace} is up to date."
    if found.unreadable and not jobs:
        outcome = f"The map of {namespace} was left as it is."
    return Imported(namespace, jobs, outcome, found.unreadable, found.undecodable)


def _namespace_of_documents(path: Path, given: str | None) -> str:
    """Choose where documents go. If they are in another project, the user has to say."""
    if given:
        return given
    own = find_namespace(path if path.is_dir() else path.parent)
    here = current_namespace(None, otherwise=own)
    if own and name_key(own) != name_key(here):
        raise Invalid(
            f"{path} belongs to {own}, and the current folder to {here}. "
            "Say with --namespace where to import it."
        )
    return here


def namespace_of_repository(path: Path, given: str | None) -> str:
    """Choose where code and commits go: to their own project, wherever the command is run."""
    return current_namespace(given or find_namespace(path if path.is_dir() else path.parent))
