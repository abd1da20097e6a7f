"""`teamlore import docs` and `teamlore import git`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli import display
from teamlore.cli import options as o
from teamlore.cli.output import warn
from teamlore.cli.sending import imported, namespace_for, namespace_of_repository, report, run_jobs
from teamlore.cli.spool import open_client
from teamlore.local.git import is_shallow, main_line_commit, repository_root, revision
from teamlore.local.sources.commits import read_commits
from teamlore.local.sources.documents import read_documents, source_name
from teamlore.sdk.links import decisions_link
from teamlore.sdk.pagination import fetch_all
from teamlore_core.errors import Invalid

app = typer.Typer()


@app.command()
def docs(
    path: Annotated[Path, typer.Argument(help="A folder of documents, or one file.")],
    source: Annotated[
        str | None, typer.Option(help="A name for the folder, if not its place in git.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Even from an old checkout or a side branch.")
    ] = False,
    working_tree: Annotated[
        bool, typer.Option("--working-tree", help="Read the files on disk, committed or not.")
    ] = False,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Import decision records and design documents. Run it again to pick up changes."""
    found = read_documents(path, working_tree=working_tree)
    namespace = namespace_for(path, namespace)
    for warning in found.warnings:
        warn(warning)
    with open_client() as client:
        o.ensure_namespace(client, namespace)
        if not (source or path.is_dir()):
            known = fetch_all(client.sources, namespace).items
            found.join(each.name for each in known if each.kind == "documents" and each.name)
        send = partial(
            client.ingest,
            namespace,
            "documents",
            source=source or found.source,
            revision=None if force else found.revision,
        )
        jobs = run_jobs(client, send, found.items, found.manifest)
    outcome = f"{imported(namespace, jobs)}\n{decisions_link(client.url, namespace)}"
    report(namespace, jobs, outcome, as_json, unreadable=found.unreadable, skipped=found.skipped)


@app.command()
def git(
    path: Annotated[Path, typer.Argument(help="A folder of the repository.")] = Path(),
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Import the main branch's commits that explain something, from where the last import ended."""
    root = repository_root(path)
    tip = main_line_commit(root) if root else None
    if root is None or tip is None:
        raise Invalid(f"{path} is not in a git repository with commits on its main branch.")
    namespace, source = namespace_of_repository(path, namespace), source_name(root)
    with open_client() as client:
        o.ensure_namespace(client, namespace)
        known = fetch_all(client.sources, namespace).items
        reached = next((s.commit for s in known if (s.kind, s.name) == ("commits", source)), None)
        send = partial(client.ingest, namespace, "commits", source=source)
        jobs = run_jobs(client, send, read_commits(root, tip, reached), None)
        # Only a whole import moves the mark, or the next one would skip what this one lacks.
        if all(job.state == "completed" for job in jobs) and not is_shallow(root):
            display.show_problems(client.wait(send([], revision=revision(root, tip)).job_id))
    report(namespace, jobs, imported(namespace, jobs), as_json, unreadable={}, skipped={})
