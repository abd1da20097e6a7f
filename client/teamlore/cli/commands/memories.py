"""`save`, `edit`, `forget`, `link` and `unlink`."""

import os
from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from teamlore.cli import options as o
from teamlore.cli.output import emit, say, table
from teamlore.cli.spool import Spooled, open_client, save_or_spool
from teamlore.local.branches import worktree_key
from teamlore.local.git import current_branch
from teamlore.sdk.calls import memories as memory_calls
from teamlore.sdk.client import Client
from teamlore.sdk.links import memory_link
from teamlore_core import notices
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import EditedMemory, Forgotten
from teamlore_core.models.relations import RelationType

app = typer.Typer()

_SPOOLED = (
    "Not saved yet: it waits in this machine's spool. "
    "The next save, recall or `teamlore status` that reaches the server sends it."
)
_BYTES_REMAIN = (
    "The bytes stay in the server's files until `teamlore scrub`, and in earlier backups. "
    "If they held a credential, rotate it."
)
_TYPES = get_args(RelationType)
Title = Annotated[str | None, typer.Option(help="A short name for it.")]
KeepPersonalData = Annotated[
    bool,
    typer.Option("--keep-personal-data", help="Leave addresses and numbers in it unmasked."),
]
Targets = Annotated[list[str] | None, typer.Option(metavar="ID", help="A memory. May be repeated.")]


@app.command()
def save(
    content: Annotated[
        str | None, typer.Argument(help="Read from standard input if left out.")
    ] = None,
    title: Title = None,
    tags: o.Tags = None,
    files: o.Files = None,
    scope: o.ScopeOption = None,
    lifetime: o.LifetimeOption = None,
    status: o.StatusOption = None,
    task: o.Task = None,
    session: o.Session = None,
    valid_from: o.Date = None,
    supersedes: Targets = None,
    depends_on: Targets = None,
    keep_personal_data: KeepPersonalData = False,
    spool: Annotated[
        bool, typer.Option("--spool", help="Wait for the server even where CI is set.")
    ] = False,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Save one memory. While the server is away, it waits on this machine."""
    namespace, content = o.current_namespace(namespace), o.text_or_stdin(content, "text")
    relations = [{"type": "SUPERSEDES", "target": target} for target in supersedes or ()]
    relations += [{"type": "DEPENDS_ON", "target": target} for target in depends_on or ()]
    call = memory_calls.save(
        namespace,
        content,
        title=title,
        tags=tags,
        files=o.repository_paths(files) or None,
        scope=scope,
        lifetime=lifetime,
        status=status,
        task=task or (current_branch(Path.cwd()) if lifetime == "task" else None),
        session=session,
        worktree=worktree_key(o.current_root()) if lifetime == "session" else None,
        valid_from=valid_from,
        relations=relations,
        keep_personal_data=keep_personal_data or None,
    )
    is_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    with Client() as client:
        saved = save_or_spool(client, call, may_spool=spool or not is_ci)
    if isinstance(saved, Spooled):
        emit(saved, as_json, f"{saved.detail}\n{_SPOOLED}")
        return
    outcome = "Already known as" if saved.duplicate else "Saved"
    lines = [f"{outcome} {saved.id} in {saved.namespace}.", *_notices(saved)]
    for older in saved.may_replace:
        lines.append(f"It may replace “{older.title}”. Both stay current until you confirm that:")
        lines.append(f"  teamlore link {saved.id} supersedes {older.id}")
    emit(saved, as_json, "\n".join([*lines, memory_link(client.url, saved.id)]))


@app.command()
def edit(
    memory_id: o.MemoryId,
    content: Annotated[
        str | None, typer.Argument(help="The new text; - reads standard input.")
    ] = None,
    title: Title = None,
    tags: o.Tags = None,
    files: o.Files = None,
    scope: o.ScopeOption = None,
    lifetime: o.LifetimeOption = None,
    status: o.StatusOption = None,
    task: o.Task = None,
    session: o.Session = None,
    valid_from: o.Date = None,
    keep_personal_data: KeepPersonalData = False,
    as_json: o.Json = False,
) -> None:
    """Change a memory. `--scope personal` takes it out of the team's sight."""
    if not any(
        (
            content,
            title is not None,
            tags,
            files,
            scope,
            lifetime,
            status,
            task,
            session,
            valid_from,
        )
    ):
        raise Invalid("Say what to change; `teamlore edit --help` lists the options.")
    with open_client() as client:
        edited = client.edit(
            memory_id,
            content=content and o.text_or_stdin(content, "text"),
            title=title,
            tags=tags,
            files=o.repository_paths(files) or None,
            scope=scope,
            lifetime=lifetime,
            status=status,
            task=task,
            session=session,
            valid_from=valid_from,
            keep_personal_data=keep_personal_data or None,
        )
    emit(edited, as_json, "\n".join([f"Changed {edited.id}.", *_notices(edited)]))


@app.command()
def forget(
    memory_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="One memory's id.")
    ] = None,
    session: o.Session = None,
    author: o.Author = None,
    job: Annotated[str | None, typer.Option(help="The id of the job that wrote it.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: o.Yes = False,
    namespace: o.Namespace = None,
    as_json: o.Json = False,
) -> None:
    """Delete one memory or, after a preview, all from a session, author or job."""
    if bool(memory_id) == bool(session or author or job):
        raise Invalid("Give either a memory's id, or --session, --author or --job.")
    with open_client() as client:
        if memory_id:
            named = [client.memory(memory_id).reference()]
            preview = Forgotten(count=1, preview=True, memories=named)
            emit(preview if dry_run else client.forget(memory_id), as_json, _show)
            return
        namespace = o.current_namespace(namespace)
        found = client.forget_all(namespace, session=session, author=author, job=job, preview=True)
        if found.count and not (dry_run or yes or as_json):
            _show(found)
        if not dry_run:
            o.confirm("Forget them for good?", yes or not found.count)
            found = client.forget_all(namespace, session=session, author=author, job=job)
    emit(found, as_json, _show)


@app.command()
def link(
    source: Annotated[str, typer.Argument(help="A memory's id.")],
    relation: Annotated[
        str,
        typer.Argument(metavar="TYPE", help=", ".join(_TYPES), autocompletion=lambda: list(_TYPES)),
    ],
    target: Annotated[str, typer.Argument(help="A memory's id.")],
    partial: Annotated[
        bool, typer.Option("--partial", help="Supersede only a part, retiring nothing.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """Relate two memories, or confirm a relation that was found automatically."""
    type_ = relation.upper().replace("-", "_")
    if type_ not in _TYPES:
        raise Invalid(
            f"The type must be one of {', '.join(_TYPES)}: teamlore link SOURCE TYPE TARGET"
        )
    with open_client() as client:
        made = client.link(source, cast(RelationType, type_), target, partial=partial)
    emit(made, as_json, f"“{made.source.title}” {made.type} “{made.target.title}” ({made.id})")


@app.command()
def unlink(
    relation_id: Annotated[str, typer.Argument(metavar="ID", help="As `teamlore show` gives it.")],
    as_json: o.Json = False,
) -> None:
    """Remove a relation. No later import brings it back."""
    with open_client() as client:
        client.unlink(relation_id)
    emit({"removed": relation_id}, as_json, "Removed the relation.")


def _notices(written: EditedMemory) -> list[str]:
    to_keep = f"give the text again to `teamlore edit {written.id} --keep-personal-data`"
    return notices.of_masking(written.masked, to_keep) + notices.of_revivals(written.revived)


def _show(forgotten: Forgotten) -> None:
    if forgotten.count:
        table(("ID", "MEMORY"), ((each.id, each.title) for each in forgotten.memories), "")
    noun = "memory" if forgotten.count == 1 else "memories"
    say(f"{'Would forget' if forgotten.preview else 'Forgot'} {forgotten.count} {noun}.")
    if forgotten.count and not forgotten.preview:
        say(*notices.of_revivals(forgotten.revived), _BYTES_REMAIN)
