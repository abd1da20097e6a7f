"""`teamlore export`, `backup` and `restore`."""

import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teamlore.cli.options import Json, Namespace, Yes, confirm, current_namespace
from teamlore.cli.output import emit, progress_bar, warn
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.errors import Invalid
from teamlore_core.names import name_key

if TYPE_CHECKING:
    from teamlore.local.archives.reader import Summary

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
    spans: Annotated[bool, typer.Option("--all", help="Every namespace you read.")] = False,
    vectors: Annotated[bool, typer.Option("--vectors", help="Include the embeddings.")] = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Write a folder to read, not a file to restore.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Write the memories that you may read as JSON Lines, with their relations and history."""
    from teamlore.local.archives import writer
    from teamlore.local.archives.transfer import ArchiveClient

    if markdown and (vectors or path == _STANDARD_OUTPUT):
        raise Invalid("--markdown needs a folder to write to, and holds no vectors.")
    name = None if spans else current_namespace(namespace)
    with ArchiveClient(timeout=_PATIENCE_SECONDS) as client:
        lines = client.export(name, vectors=vectors)
        if not markdown:
            _save(path, lines, yes, as_json)
            return
        counts = Counter[str]()
        with writer.new_folder(path) as draft:
            writer.write_pages(draft, _counted(lines, counts))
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
    from teamlore.local.archives.transfer import ArchiveClient

    with ArchiveClient(timeout=_PATIENCE_SECONDS) as client:
        _save(file, client.backup(), yes, as_json)


@app.command(rich_help_panel="Administration")
def restore(
    file: Annotated[Path, typer.Argument(help="An export or a backup.")],
    keep_tokens: Annotated[
        bool,
        typer.Option("--keep-tokens", help="Bring back a backup's tokens, even if revoked since."),
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Take a user of the same name for the same person.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Bring an export's namespaces to this server, or a backup to a new one. Safe to repeat."""
    from teamlore.local.archives.reader import Archive
    from teamlore.local.archives.transfer import ArchiveClient

    archive = Archive(file)
    with progress_bar() as progress:
        progress.add_task("Reading", total=None)
        survey = archive.verify()
    header, total = survey.header, survey.counts.total()
    if keep_tokens and header.kind == "export":
        raise Invalid("An export holds no tokens, so leave out --keep-tokens.")
    warn(_what_comes_back(survey, keep_tokens), label="Note")
    with ArchiveClient(timeout=_PATIENCE_SECONDS) as client:
        if namesakes := ", ".join(_namesakes(client, survey)):
            warn(
                f"the file's personal memories would go to this server's {namesakes}, who has "
                "another id. If that is someone else, change the name in the file."
            )
            confirm("Is it the same person?", yes)
        with progress_bar() as progress:
            bar = progress.add_task("Checking", total=total)
            earlier = client.restore(
                archive,
                survey,
                lambda step, done: progress.update(bar, description=step, completed=done),
                keep_tokens=keep_tokens,
                accept_namesakes=bool(namesakes),
            )
    what = f"{_summary(survey.counts)} in {', '.join(survey.namespaces) or 'no namespace'}"
    emit(
        {
            "namespaces": survey.namespaces,
            "records": survey.counts,
            "restored_before": earlier,
            "created_at": header.created_at,
            "tokens_kept": keep_tokens,
        },
        as_json,
        f"It was restored before: {what}." if 0 < earlier == total else f"Restored {what}.",
    )


def _what_comes_back(survey: "Summary", keep_tokens: bool) -> str:
    header, counts = survey.header, survey.counts
    taken = f"{header.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    intro = f"this {header.kind} is of {taken}. What was forgotten since then comes back."
    if header.kind == "export":
        return intro
    enabled = sum(not user.disabled for user in survey.users)
    admins = ", ".join(user.name for user in survey.users if user.admin and not user.disabled)
    tokens = (
        "all work again, even if revoked since"
        if keep_tokens
        else "left out without --keep-tokens. Yours stays; `teamlore token create` makes more"
    )
    return (
        f"{intro}\n  Users: {enabled:,} enabled, even if disabled since. Administrators: {admins}"
        f"\n  Roles: {counts['member']:,}, even if removed since"
        f"\n  Tokens: {counts['token']:,}, {tokens}"
    )


def _namesakes(client: Client, survey: "Summary") -> list[str]:
    """Return the server's users who have the name of one in an export, but not their id."""
    if survey.header.kind != "export" or not survey.users:
        return []
    ids = {name_key(user.name): user.id for user in survey.users}
    here = fetch_all(client.users).items
    return [user.name for user in here if ids.get(name_key(user.name), user.id) != user.id]


def _save(file: Path, lines: Iterator[bytes], yes: bool, as_json: bool) -> None:
    from teamlore.local.archives import writer

    if file == _STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(lines)
        return
    if file.is_file() and file.stat().st_size and not yes:
        if not sys.stdin.isatty():
            raise Invalid(f"{file} exists. Pass --yes to replace it.")
        confirm(f"Replace {file}?", yes)
    counts = Counter[str]()
    writer.write_file(file, _counted(lines, counts))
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
