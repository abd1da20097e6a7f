"""`export`, `backup` and `restore`: taking data out of a server, and putting it back."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from teamlore.cli.options import Namespace, Yes, confirm
from teamlore.cli.output import emit, note, progress_bar, warn
from teamlore.cli.project import connect, current_namespace
from teamlore.local.archives import writer
from teamlore.local.archives.reader import Archive, Summary
from teamlore.local.archives.transfer import ArchiveClient
from teamlore.local.decision_records import write_record
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Invalid
from teamlore_core.names import name_key

_STANDARD_OUTPUT = Path("-")
# A server is silent while it copies its namespaces, or embeds a long document.
_TIMEOUT_SECONDS = 3600

_FILE_HELP = "The file to write, gzipped if it ends in .gz; - is standard output."


def export_command(
    path: Annotated[
        Path, Argument(help=f"{_FILE_HELP} With --record, a note's id.")
    ] = _STANDARD_OUTPUT,
    namespace: Namespace = None,
    everything: Annotated[bool, Option("--all", help="Export every namespace you read.")] = False,
    vectors: Annotated[bool, "Include the embeddings."] = False,
    markdown: Annotated[bool, "Write a folder of pages to read. It cannot be restored."] = False,
    record: Annotated[Path | None, "Write one note as the next record there.", "FOLDER"] = None,
    yes: Yes = False,
) -> None:
    """Write a namespace's memories to a file, or a note as a decision record.

    The file is JSON Lines. It holds what you may read, with relations and history.

    `export ID --record FOLDER` follows the folder's numbering and headings. Once the record is
    committed and imported, it takes the note's place.
    """
    if record:
        if everything or vectors or markdown or not re.fullmatch(r"\w+", str(path)):
            raise Invalid("--record writes one note: teamlore export ID --record FOLDER")
        _export_record(str(path), record)
        return
    if markdown and (vectors or path == _STANDARD_OUTPUT):
        raise Invalid("--markdown needs a folder to write to, and holds no vectors.")
    name = None if everything else current_namespace(namespace)
    with ArchiveClient(timeout=_TIMEOUT_SECONDS) as client:
        lines = client.export(name, vectors=vectors)
        if not markdown:
            _save(path, lines, yes)
            return
        counts = Counter[str]()
        with writer.new_folder(path) as draft:
            writer.write_pages(draft, _counted(lines, counts))
    emit({"path": str(path), "records": counts}, f"Wrote the pages to {path}.")


def _export_record(memory_id: str, folder: Path) -> None:
    memory = connect().memory(memory_id)
    path = write_record(folder, memory)
    # In another namespace it would be a second memory.
    command = shlex.join(["teamlore", "import", "docs", str(folder), "-n", memory.namespace])
    emit(
        {"path": str(path), "id": memory.id, "namespace": memory.namespace},
        f"Wrote {path}. Complete it and commit it. Once it is on the main branch, this makes it "
        f"take the note's place:\n  {command}",
    )


def backup_command(file: Annotated[Path, Argument(help=_FILE_HELP)], yes: Yes = False) -> None:
    """Write everything that the running server holds to a file.

    That includes users, roles and personal memories.
    """
    with ArchiveClient(timeout=_TIMEOUT_SECONDS) as client:
        _save(file, client.backup(), yes)


def restore_command(
    file: Annotated[Path, Argument(help="A file from `export` or `backup`.")],
    keep_tokens: Annotated[bool, "Restore a backup's tokens, even if revoked since."] = False,
    yes: Annotated[
        bool, Option("--yes", "-y", help="Assume that a user of the same name is the same person.")
    ] = False,
) -> None:
    """Load an export into this server, or a backup into a new one.

    It is safe to run again after an interruption.
    """
    archive = Archive(file)
    with progress_bar() as progress:
        progress.add_task("Reading", total=None)
        summary = archive.verify()
    header, total = summary.header, summary.counts.total()
    if keep_tokens and header.kind == "export":
        raise Invalid("An export holds no tokens, so leave out --keep-tokens.")
    note(_restore_warning(summary, keep_tokens))
    with ArchiveClient(timeout=_TIMEOUT_SECONDS) as client:
        if namesakes := ", ".join(_namesakes(client, summary)):
            warn(
                f"the file's personal memories would go to this server's {namesakes}, who has "
                "another id. If that is someone else, change the name in the file."
            )
            confirm("Is it the same person?", yes)
        with progress_bar() as progress:
            bar = progress.add_task("Checking", total=total)
            earlier = client.restore(
                archive,
                summary,
                lambda step, done: progress.update(bar, description=step, completed=done),
                keep_tokens=keep_tokens,
                accept_namesakes=bool(namesakes),
            )
    what = f"{_describe(summary.counts)} in {', '.join(summary.namespaces) or 'no namespace'}"
    reply = {
        "namespaces": summary.namespaces,
        "records": summary.counts,
        "restored_before": earlier,
        "created_at": header.created_at,
        "tokens_kept": keep_tokens,
    }
    emit(reply, f"It was restored before: {what}." if 0 < earlier == total else f"Restored {what}.")


def _restore_warning(summary: Summary, keep_tokens: bool) -> str:
    header, counts = summary.header, summary.counts
    taken = f"{header.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    intro = f"this {header.kind} is of {taken}. What was forgotten since then comes back."
    if header.kind == "export":
        return intro
    enabled = sum(not user.disabled for user in summary.users)
    admins = ", ".join(user.name for user in summary.users if user.admin and not user.disabled)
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


def _namesakes(client: Client, summary: Summary) -> list[str]:
    """Return the server's users who have the name of one in an export, but not their id."""
    if summary.header.kind != "export" or not summary.users:
        return []
    ids = {name_key(user.name): user.id for user in summary.users}
    here = fetch_all(client.users).items
    return [user.name for user in here if ids.get(name_key(user.name), user.id) != user.id]


def _save(file: Path, lines: Iterator[bytes], yes: bool) -> None:
    if file == _STANDARD_OUTPUT:
        sys.stdout.buffer.writelines(lines)
        return
    if file.is_file() and file.stat().st_size and not yes:
        if not sys.stdin.isatty():
            raise Invalid(f"{file} exists. Pass --yes to replace it.")
        confirm(f"Replace {file}?", yes)
    counts = Counter[str]()
    writer.write_file(file, _counted(lines, counts))
    emit({"path": str(file), "records": counts}, f"Wrote {_describe(counts)} to {file}.")


def _counted(lines: Iterator[bytes], counts: Counter[str]) -> Iterator[bytes]:
    """Pass the lines on, and count the records by kind. Each line begins with its kind."""
    for line in lines:
        kind = line.removeprefix(b'{"record":"')[:32].partition(b'"')[0].decode(errors="replace")
        if kind not in ("header", "end"):
            counts[kind] += 1
        yield line


def _describe(counts: Counter[str]) -> str:
    nouns = {"memory": "memories", "relation": "relations"}
    return " and ".join(
        f"{counts[kind]:,} {kind if counts[kind] == 1 else plural}"
        for kind, plural in nouns.items()
    )
