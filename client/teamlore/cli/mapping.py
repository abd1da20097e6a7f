"""`teamlore import code`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from teamlore.cli import options as o
from teamlore.cli.output import progress_bar
from teamlore.cli.sending import imported, namespace_of_repository, report, run_jobs
from teamlore.local.git import revision
from teamlore.local.sources.documents import source_name
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all

app = typer.Typer()


@app.command()
def code(
    path: Annotated[Path, typer.Argument(help="A repository, or a part of it.")] = Path(),
    force: Annotated[
        bool, typer.Option("--force", help="Even from an old checkout or a side branch.")
    ] = False,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Map the code: summaries, exports and imports, never the source. Run it again for changes."""
    from teamlore.local.codemap.scan import scan_code

    with progress_bar() as progress:
        found = scan_code(path, partial(progress.track, description="Reading"))
    namespace, source = namespace_of_repository(path, namespace), source_name(found.root)
    with Client() as client:
        o.ensure_namespace(client, namespace)
        mapped = fetch_all(client.code_files, namespace, source=source).items
        known = {each.ref: each.digest for each in mapped}
        changed, manifest = found.changed(known), found.manifest(known)
        jobs = []
        if changed or set(manifest) != known.keys():
            checkout = None if force else revision(found.root)
            send = partial(client.ingest, namespace, "code", source=source, revision=checkout)
            jobs = run_jobs(client, send, msgspec.to_builtins(changed), manifest)
    outcome = imported(namespace, jobs) if jobs else f"The map of {namespace} is up to date."
    if found.unreadable and not jobs:
        outcome = f"The map of {namespace} was left as it is."
    report(
        namespace, jobs, outcome, as_json, unreadable=found.unreadable, skipped=found.undecodable
    )
