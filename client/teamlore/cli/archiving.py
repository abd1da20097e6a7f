"""`teamlore export`, `backup` and `restore`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from teamlore.cli.options import Json, Namespace, Yes, confirm, namespace_here
from teamlore.cli.output import emit, progress_bar
from teamlore_core.errors import Invalid

app = typer.Typer()

_STANDARD_OUTPUT = Path("-")
# A server is silent while it copies its namespaces, or embeds a long document.
_PATIENCE_SECONDS = 3600


@app.command(rich_help_panel="Administration")
def export(
    path: Annotated[
        Path, typer.Argument(help="A file, compressed if it ends in .gz, or - for standard output.")
    ] = _STANDARD_OUTPUT,
    namespace: Namespace = None,
    everything: Annotated[bool, typer.Option("--all", help="Every namespace you read.")] = False,
    vectors: Annotated[bool, typer.Option("--vectors", help="Include the embeddings.")] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Write a folder to read, not a file to restore.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Write the memories that you may read as JSON Lines, with their relations and history."""
    from teamlore.archives import pages, saving
    from teamlore.archives.transfer import ArchiveClient

    if markdown and (vectors or path == _STANDARD_OUTPUT):
        raise Invalid("--markdown needs a folder to write to, and holds no vectors.")
    name = None if everything else namespace_here(namespace)
    with ArchiveClient(timeout=_PATIENCE_SECONDS) as client:
        lines = client.export(name, vectors=vectors)
        if not markdown:
            _save(path, lines, yes, as_json)
            return
        counts = Counter[str]()
        with saving.new_folder(path) as draft:
            pages.write_pages(draft, _counted(lines, counts))
    emit({"path": str(path), "records": counts}, as_json, f"Wrote the pages to {path}.")


@app.command(rich_help_panel="Administration")
def backup(
    file: Annotated[
        Path, typer.Argument(help="Compressed if it ends in .gz, or - for standard output.")
    ],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Write all that the running server holds, with users, roles and personal memories."""
    from teamlore.archives.transfer import ArchiveClient

    with ArchiveClient(timeout=_PATIENCE_SECONDS) as client:
        _save(file, client.backup(), yes, as_json)


@app.command(rich_help_panel="Administration")
def restore(
    file: Annotated[Path, typer.Argument(help="An export or a backup.")], as_json: Json = False
) -> None:
    """Bring an export's namespaces to this server, or a backup to a new one. Safe to repeat."""
    from teamlore.archives.reading import Archive
    from teamlore.archives.transfer import ArchiveClient

    archive = Archive(file)
    with ArchiveClient(timeout=_PATIENCE_SECONDS) as client, progress_bar() as progress:
        bar = progress.add_task("Reading", total=None)
        survey = archive.survey()
        total = survey.counts.total()
        earlier = client.restore(
            archive,
            survey,
            lambda step, done: progress.update(bar, description=step, completed=done, total=total),
        )
    what = f"{_summary(survey.counts)} in {', '.join(survey.namespaces) or 'no namespace'}"
    emit(
        {"namespaces": survey.namespaces, "records": survey.counts, "restored_before": earlier},
        as_json,
        f"It was restored before: {what}." if 0 < earlier == total else f"Restored {what}.",
    )


def _save(file: Path, lines: Iterator[bytes], yes: bool, as_json: bool) -> None:
    from teamlore.archives import saving

    if file == _STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(lines)
        return
    if file.is_file() and file.stat().st_size and not yes:
        if not sys.stdin.isatty():
            raise Invalid(f"{file} exists. Pass --yes to replace it.")
        confirm(f"Replace {file}?", yes)
    counts = Counter[str]()
    saving.write_file(file, _counted(lines, counts))
    emit({"path": str(file), "records": counts}, as_json, f"Wrote {_summary(counts)} to {file}.")


def _counted(lines: Iterator[bytes], counts: Counter[str]) -> Iterator[bytes]:
    """Pass the lines on, and count the records by kind. Each line begins with its kind."""
    for line in lines:
        kind = line.removeprefix(b'{"record":"')[:32].partition(b'"')[0].decode(errors="replace")
        if kind not in ("header", "end"):
            counts[kind] += 1
        yield line


def _summary(counts: Counter[str]) -> str:
    nouns = {"memory": "memories", "relation": "relations"}
    return " and ".join(
        f"{counts[kind]:,} {kind if counts[kind] == 1 else plural}"
        for kind, plural in nouns.items()
    )
