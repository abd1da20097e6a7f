"""`save`, `edit`, `forget`, `link`, `unlink`, `pin` and `unpin`: changing memories."""

from pathlib import Path
from typing import Annotated, TypedDict, Unpack, cast, get_args

from typer import Argument, Option

from teamlore.cli import output
from teamlore.cli.options import DryRun, MemoryId, Namespace, Yes, confirm, text_or_stdin
from teamlore.cli.output import count_memories, emit, say, table, warn
from teamlore.cli.project import connect, current_namespace, current_root, repository_paths
from teamlore.cli.spool import Spooled, open_client, save_or_spool
from teamlore.local.branches import worktree_key
from teamlore.local.git import current_branch
from teamlore.local.rule_offers import offered_rule
from teamlore.sdk.calls import memories as memory_calls
from teamlore.sdk.client import Client, fetch_all
from teamlore.sdk.links import memory_link
from teamlore_core.errors import Invalid
from teamlore_core.limits import DIGEST_TOKENS
from teamlore_core.models.memories import (
    EditedMemory,
    Forgotten,
    Lifetime,
    Memory,
    Scope,
    masking_notice,
    revival_notices,
    unused_notice,
)
from teamlore_core.models.relations import RelationType, Status

_SPOOLED = (
    "Not saved yet: it waits in this machine's spool. "
    "The next save, recall or `teamlore status` that reaches the server sends it."
)
_BYTES_REMAIN = (
    "The bytes stay in the server's files until `teamlore scrub`, and in earlier backups. "
    "If they held a credential, rotate it."
)
_TYPES = get_args(RelationType)
_Ids = list[str] | None


class _Fields(TypedDict):
    title: Annotated[str | None, "A short name for the memory."]
    when: Annotated[str | None, 'When it applies, such as "when changing retries or timeouts".']
    tags: Annotated[list[str] | None, Option("--tag", help="A tag, instead of automatic ones.")]
    files: Annotated[
        list[str] | None, Option("--file", help="A file, folder/, glob or file#symbol it is about.")
    ]
    scope: Annotated[Scope | None, "Who sees it: the team, coding tools or only you."]
    lifetime: Annotated[Lifetime | None, "How long it is kept."]
    status: Annotated[Status | None, "Whether it holds."]
    task: Annotated[str | None, "The task that it belongs to, such as a git branch."]
    session: Annotated[str | None, "The id of the session that it belongs to."]
    valid_from: Annotated[str | None, "The ISO 8601 date or time from which it holds.", "DATE"]
    keep_personal_data: Annotated[bool | None, "Do not mask addresses and numbers in it."]


def save_command(
    text: Annotated[
        str | None, Argument(help="The note. If left out, it is read from stdin.")
    ] = None,
    supersedes: Annotated[_Ids, "A memory that it replaces.", "ID"] = None,
    depends_on: Annotated[_Ids, "A memory that it relies on.", "ID"] = None,
    spool: Annotated[bool, "Use the spool even if CI is set."] = False,
    namespace: Namespace = None,
    **fields: Unpack[_Fields],
) -> None:
    """Save a note for your team and its agents.

    By default it is shared and persistent. While the server is away, the note waits in a spool on
    this machine, and a later command sends it. Where the variable CI is set, the command exits
    with 5 instead.
    """
    namespace, content = current_namespace(namespace), text_or_stdin(text, "text")
    relations = [{"type": "SUPERSEDES", "target": target} for target in supersedes or ()]
    relations += [{"type": "DEPENDS_ON", "target": target} for target in depends_on or ()]
    fields["files"] = repository_paths(fields["files"]) or None
    if fields["lifetime"] == "task":
        fields["task"] = fields["task"] or current_branch(Path.cwd())
    worktree = worktree_key(current_root()) if fields["lifetime"] == "session" else None
    call = memory_calls.save(namespace, content, relations=relations, worktree=worktree, **fields)
    client = connect()
    saved = save_or_spool(client, call, even_in_ci=spool)
    if isinstance(saved, Spooled):
        emit(saved, f"{saved.detail}\n{_SPOOLED}")
        return
    outcome = "Already known as" if saved.duplicate else "Saved"
    lines = [f"{outcome} {saved.id} in {saved.namespace}.", *_notices(saved)]
    lines += unused_notice(saved.ignored)
    if not saved.rules and (rule := offered_rule(saved.content)):
        lines.append(f"To enforce it as the rule {rule}: teamlore rule add {saved.id}")
    for older in saved.may_replace:
        lines.append(f"It may replace “{older.title}”. Both stay current until you confirm that:")
        lines.append(f"  teamlore link {saved.id} supersedes {older.id}")
    emit(saved, "\n".join([*lines, memory_link(client.url, saved.id)]))


def edit_command(
    memory_id: MemoryId,
    text: Annotated[str | None, Argument(help="The new text; - is standard input.")] = None,
    **fields: Unpack[_Fields],
) -> None:
    """Change a memory's text or its other fields.

    `--scope personal` takes it out of the team's sight. What you set on an imported memory
    outlasts later imports.
    """
    changes = [value for name, value in fields.items() if name != "keep_personal_data"]
    if not (text or any(changes) or "" in (fields["title"], fields["when"])):  # "" removes one.
        raise Invalid("Say what to change; `teamlore edit --help` lists the options.")
    fields["files"] = repository_paths(fields["files"]) or None
    edited = open_client().edit(memory_id, content=text and text_or_stdin(text, "text"), **fields)
    emit(edited, "\n".join([f"Changed {edited.id}.", *_notices(edited)]))


def forget_command(
    memory_id: Annotated[str | None, Argument(metavar="ID", help="The memory to delete.")] = None,
    session: Annotated[str | None, "Delete all memories of this session."] = None,
    author: Annotated[str | None, "Delete all memories by this author."] = None,
    job: Annotated[str | None, "Delete all memories that this job created."] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    namespace: Namespace = None,
) -> None:
    """Delete a memory for good, or all of a session, author or job.

    Before it deletes several, it lists them and asks.
    """
    if bool(memory_id) == bool(session or author or job):
        raise Invalid("Give either a memory's id, or --session, --author or --job.")
    client = open_client()
    if memory_id:
        named = [client.memory(memory_id).reference()]
        preview = Forgotten(count=1, preview=True, memories=named)
        emit(preview if dry_run else client.forget(memory_id), _show_forgotten)
        return
    namespace = current_namespace(namespace)
    found = client.forget_all(namespace, session=session, author=author, job=job, preview=True)
    if found.count and not (dry_run or yes or output.as_json):
        _show_forgotten(found)
    if not dry_run:
        confirm("Forget them for good?", yes or not found.count)
        found = client.forget_all(namespace, session=session, author=author, job=job)
    emit(found, _show_forgotten)


def link_command(
    source: Annotated[str, Argument(help="The id of the first memory.")],
    relation: Annotated[
        str,
        Argument(
            metavar="TYPE",
            help=f"How it relates to the second. One of: {', '.join(_TYPES)}.",
            autocompletion=lambda: list(_TYPES),
        ),
    ],
    target: Annotated[str, Argument(help="The id of the second memory.")],
    partial: Annotated[bool, "Supersede only a part, so that the target stays current."] = False,
) -> None:
    """Relate two memories, or confirm a suggested relation."""
    type_ = relation.upper().replace("-", "_")
    if type_ not in _TYPES:
        usage = "teamlore link SOURCE TYPE TARGET"
        raise Invalid(f"The type must be one of {', '.join(_TYPES)}: {usage}")
    made = open_client().link(source, cast(RelationType, type_), target, partial=partial)
    emit(made, f"“{made.source.title}” {made.type} “{made.target.title}” ({made.id})")


def unlink_command(
    relation_id: Annotated[str, Argument(metavar="ID", help="The relation's id, from `show`.")],
) -> None:
    """Remove a relation, so that no import brings it back."""
    open_client().unlink(relation_id)
    emit({"removed": relation_id}, "Removed the relation.")


def pin_command(memory_id: MemoryId) -> None:
    """Put a memory first in every digest.

    If it is superseded, its successor takes its place. `teamlore list --pinned` shows the pins.
    """
    client = open_client()
    pinned = client.edit(memory_id, pinned=True)
    left_out = _pins_left_out(client, pinned.namespace)
    instead = " It is superseded, so digests give only its successor."
    emit(pinned, f"Pinned {pinned.id}.{instead if pinned.status == 'superseded' else ''}")
    if left_out:
        ids = ", ".join(each.id for each in left_out)
        warn(
            f"The {DIGEST_TOKENS} tokens of a hook's digest leave out {ids}. Unpin or shorten some."
        )


def unpin_command(memory_id: MemoryId) -> None:
    """Remove a memory's pin, and any that it took over from a memory that it superseded."""
    client = open_client()
    chain = client.history(memory_id).chain
    upto = [each.id for each in chain].index(memory_id)
    holders = [each for each in chain[:upto] if each.status == "superseded"] + [chain[upto]]
    unpinned = [client.edit(each.id, pinned=False).id for each in holders if each.pinned]
    said = f"Unpinned {', '.join(unpinned)}." if unpinned else "It was not pinned."
    emit({"unpinned": unpinned}, said)


def _notices(written: EditedMemory) -> list[str]:
    to_keep = f"give the text again to `teamlore edit {written.id} --keep-personal-data`"
    return masking_notice(written.masked, to_keep) + revival_notices(written.revived)


def _show_forgotten(forgotten: Forgotten) -> None:
    if forgotten.count:
        table(("ID", "MEMORY"), ((each.id, each.title) for each in forgotten.memories))
    say(f"{'Would forget' if forgotten.preview else 'Forgot'} {count_memories(forgotten.count)}.")
    if forgotten.count and not forgotten.preview:
        say(*revival_notices(forgotten.revived), _BYTES_REMAIN)


def _pins_left_out(client: Client, namespace: str) -> list[Memory]:
    """Return the pinned memories that are not in the digest that hooks ask for."""
    given = client.context(namespace, budget=DIGEST_TOKENS).memory_ids
    pins = fetch_all(client.memories, namespace, pinned=True, lifetime="persistent").items
    return [each for each in pins if each.status != "superseded" and each.id not in given]
