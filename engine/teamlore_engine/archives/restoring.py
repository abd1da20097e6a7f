"""Restores a file, a batch to a request. Any API process can take the next one."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models import archives
from teamlore_core.models.accounts import User
from teamlore_core.models.archives import Restored, RestoreRequest
from teamlore_engine.archives import resuming, settling
from teamlore_engine.archives.masking import masked
from teamlore_engine.archives.rebuilding import Rebuilder
from teamlore_engine.backend import Backend
from teamlore_graph import upgrades
from teamlore_graph.access import Access
from teamlore_graph.archives import filling, restores, server
from teamlore_graph.archives.restores import Restore
from teamlore_graph.database import Database, View
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.store import audit

_Writer = Callable[[View, Restore, Sequence[Any]], None]

_ACCOUNTS = (archives.User, archives.Namespace, archives.Token, archives.Member)
_WRITERS: dict[type, _Writer] = {
    archives.Token: settling.add_tokens,
    archives.Member: filling.members,
    archives.Audit: filling.log_entries,
    archives.Edit: filling.edits,
    archives.Relation: filling.edges,
    archives.DismissedRelation: filling.dismissed,
    archives.Task: filling.task_states,
    archives.Source: filling.source_states,
    archives.Tombstone: filling.tombstones,
    archives.Job: resuming.add_jobs,
    archives.JobInput: filling.job_input,
}


def restore(backend: Backend, operator: User, request: RestoreRequest) -> Restored:
    """Take the records if they are the next ones, and say how far the restore has come."""
    _check_shape(request)
    urls = backend.settings.redact_urls
    numbered = enumerate(request.records, start=request.offset + 2)
    request.records = [masked(record, line, urls=urls) for line, record in numbered]
    with backend.database.view(Access.nothing()) as view:
        known = restores.find(view, request.id)
        if request.check:
            if known is None:
                _check_for_obstacles(view, request)
            return Restored(records=known.taken if known else None)
    known = known or _begin(backend, operator, request)
    if known.kind != request.header.kind:
        raise Invalid("That id belongs to another file.")
    if known.kind == "backup" and known.keep_tokens != request.keep_tokens:
        raise Conflict(
            f"This restore began {'with' if known.keep_tokens else 'without'} --keep-tokens. "
            "Run it that way, or restore into a new server."
        )
    if request.records and request.offset == known.taken:
        known = _take(backend, operator, known, request)
    if known.is_outdated and known.taken == request.total:
        _upgrade(backend.database, known)
    return Restored(records=known.taken)


def _check_shape(request: RestoreRequest) -> None:
    if request.header.version > archives.VERSION:
        raise Invalid(
            f"The file has format version {request.header.version}, and this server reads only "
            f"up to {archives.VERSION}. Upgrade Teamlore on the server."
        )
    if len(set(map(type, request.records))) > 1:
        raise Invalid("The records of one request must be of one kind.")
    is_export = request.header.kind == "export"
    if is_export and any(isinstance(each, archives.OnlyInBackups) for each in request.records):
        raise Invalid("An export holds no tokens, members, logs or jobs.")


def _check_for_obstacles(view: View, request: RestoreRequest) -> None:
    if request.header.kind == "backup":
        settling.require_new_server(view)
    _check_records(view, request)


def _check_records(view: View, request: RestoreRequest) -> None:
    for record in request.records:
        if isinstance(record, archives.Namespace):
            settling.check_namespace(view, record)
        if isinstance(record, archives.User):
            settling.check_user(view, request, record)
    _refuse_known_ids(view, request.records)


def _refuse_known_ids(view: View, records: Sequence[archives.Record]) -> None:
    ids = [each.id for each in records if isinstance(each, archives.Memory)]
    if taken := ids and restores.spaces_of(view, ids):
        raise Conflict(f"The server has a memory with the id {min(taken)} already.")


def _begin(backend: Backend, operator: User, request: RestoreRequest) -> Restore:
    with backend.database.changing_accounts() as view:
        if begun := restores.locked(view, request.id):
            return begun
        if request.offset:
            raise Conflict("A namespace of this restore has been deleted. Run it again.")
        _check_for_obstacles(view, request)
        begun = Restore(
            id=request.id,
            kind=request.header.kind,
            keep_tokens=request.keep_tokens,
            is_outdated=request.header.version == 1,
        )
        restores.put(view, begun)
        subject = f"{begun.kind} of {request.header.created_at.isoformat(timespec='seconds')}"
        subject += ", with its tokens" if begun.keep_tokens else ""
        audit.record(view, operator.name, "store.restore", subject)
    return begun


def _take(backend: Backend, operator: User, known: Restore, request: RestoreRequest) -> Restore:
    database, records = backend.database, request.records
    spaces = _spaces(backend, known, records)
    access = Access(dict.fromkeys(spaces, ""), frozenset(spaces))
    write = _writer(backend, operator, known, request, access)
    is_accounts = isinstance(records[0], _ACCOUNTS)
    with database.changing_accounts() if is_accounts else database.writing(access, *spaces) as view:
        latest = restores.locked(view, known.id)
        if latest is None:
            raise Conflict("A namespace of this restore has been deleted. Run it again.")
        if latest.taken == request.offset:
            _check_records(view, request)
            write(view, latest, records)
            latest.taken += len(records)
            restores.put(view, latest, is_finished=latest.taken == request.total)
            if latest.taken == request.total:
                restores.start_jobs(view, latest)
    return latest


def _upgrade(database: Database, known: Restore) -> None:
    with database.view(Access.nothing()) as view:
        spaces = [space for id_ in known.namespaces.values() for space in server.owners(view, id_)]
    for space in spaces:
        with database.writing(Access.to(space), space) as view:
            upgrades.from_format_1(view, space)
    with database.view(Access.nothing()) as view:
        restores.put(view, replace(known, is_outdated=False), is_finished=True)


def _spaces(backend: Backend, known: Restore, records: Sequence[archives.Record]) -> set[str]:
    """Return the spaces that the records touch. Any outside the restore stay closed to it."""
    spaces = {known.space(each) for each in records if isinstance(each, archives.Placed)}
    ids = [each.memory for each in records if isinstance(each, archives.Edit | archives.Unlinked)]
    ids += [end for e in records if isinstance(e, archives.Link) for end in (e.source, e.target)]
    with backend.database.view(Access.nothing()) as view:
        spaces.update(restores.spaces_of(view, ids).values())
    own = set(known.namespaces.values())
    return {space for space in spaces if namespace_id_of(space) in own}


def _writer(
    backend: Backend, operator: User, known: Restore, request: RestoreRequest, access: Access
) -> _Writer:
    """Return what writes this kind of record, having done what needs no lock."""
    if memories := [each for each in request.records if isinstance(each, archives.Memory)]:
        rebuilder = Rebuilder(backend.models, known, memories)
        with backend.database.view(access) as view:
            rebuilder.prepare(view, request.header.model)
        return lambda view, *_: rebuilder.write(view)
    for_operator: dict[type, Callable[[View, Restore, User, Sequence[Any]], None]] = {
        archives.User: settling.add_users,
        archives.Namespace: settling.add_namespaces,
        archives.Unlinked: resuming.await_links,
    }
    kind = type(request.records[0])
    if write := for_operator.get(kind):
        return lambda view, restore, records: write(view, restore, operator, records)
    return _WRITERS[kind]
