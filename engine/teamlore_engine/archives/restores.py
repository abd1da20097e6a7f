"""Restores an export or a backup, one batch for each request. Any API process can take the next."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models import archives
from teamlore_core.models.accounts import Namespace, User
from teamlore_core.models.archives import Restored, RestoreRequest
from teamlore_core.names import GLOBAL, checked_name, name_key
from teamlore_core.redaction import redact, redact_credentials, redact_fields
from teamlore_core.redaction.personal import EVERYTHING
from teamlore_core.times import now
from teamlore_engine.archives.memory_batch import MemoryBatch
from teamlore_engine.backend import Backend
from teamlore_engine.queue import BULK
from teamlore_graph import keys, schema
from teamlore_graph.access import Access, Caller
from teamlore_graph.archives import dump, load
from teamlore_graph.archives.load import Restore
from teamlore_graph.database import Database, View
from teamlore_graph.store import audit, jobs, memories, namespaces, users

_Writer = Callable[[View, Restore, Sequence[Any]], None]

_ACCOUNTS = (archives.User, archives.Namespace, archives.Token, archives.Member)
_DELETED = "A namespace of this restore has been deleted. Run it again."
# Prose that was derived from a memory's text, and so has no field in any other request.
_DERIVED_PROSE = frozenset({"evidence", "rejected_options"})


def restore(backend: Backend, caller: Caller, request: RestoreRequest) -> Restored:
    """Store the records if they are the next ones, and say how far the restore has come."""
    caller.require_admin()
    _check_shape(request)
    urls = backend.settings.redact_urls
    numbered = enumerate(request.records, start=request.offset + 2)
    request.records = [masked(record, line, urls=urls) for line, record in numbered]
    state = load.find(backend.database.unscoped, request.id)
    if request.check:
        if state is None:
            _check_can_begin(backend.database.unscoped, request)
        return Restored(records=state.taken if state else None)
    state = state or _begin(backend.database, caller.user, request)
    if state.kind != request.header.kind:
        raise Invalid("That id belongs to another file.")
    if state.kind == "backup" and state.keep_tokens != request.keep_tokens:
        raise Conflict(
            f"This restore began {'with' if state.keep_tokens else 'without'} --keep-tokens. "
            "Run it that way, or restore into a new server."
        )
    if request.records and request.offset == state.taken:
        state = _store_batch(backend, caller.user, state, request)
    if state.is_outdated and state.taken == request.total:
        _upgrade(backend.database, state)
    return Restored(records=state.taken)


def _begin(database: Database, operator: User, request: RestoreRequest) -> Restore:
    header = request.header
    with database.changing_accounts() as view:
        if state := load.locked(view, request.id):
            return state
        if request.offset:
            raise Conflict(_DELETED)
        _check_can_begin(view, request)
        state = Restore(id=request.id, kind=header.kind, keep_tokens=request.keep_tokens)
        state.is_outdated = header.version == 1
        load.put(view, state)
        subject = f"{header.kind} of {header.created_at.isoformat(timespec='seconds')}"
        subject += ", with its tokens" if state.keep_tokens else ""
        audit.record(view, operator.name, "store.restore", subject)
    return state


def _store_batch(
    backend: Backend, operator: User, state: Restore, request: RestoreRequest
) -> Restore:
    database, records = backend.database, request.records
    spaces = _spaces_touched(database, state, records)
    access = Access(dict.fromkeys(spaces, ""), frozenset(spaces))
    write = _writer(backend, operator, state, request, access)
    is_accounts = isinstance(records[0], _ACCOUNTS)
    with database.changing_accounts() if is_accounts else database.writing(access, *spaces) as view:
        latest = load.locked(view, state.id)
        if latest is None:
            raise Conflict(_DELETED)
        if latest.taken == request.offset:  # Otherwise another process has stored this batch.
            _check_records(view, request)
            write(view, latest, records)
            latest.taken += len(records)
            load.put(view, latest, is_finished=latest.taken == request.total)
            if latest.taken == request.total:
                load.start_jobs(view, latest)
    return latest


def _spaces_touched(
    database: Database, state: Restore, records: Sequence[archives.Record]
) -> set[str]:
    """Return the spaces that the records touch, except any that this restore did not create."""
    spaces = {state.space(each) for each in records if isinstance(each, archives.Placed)}
    ids = [each.memory for each in records if isinstance(each, archives.Edit | archives.Unlinked)]
    ids += [end for e in records if isinstance(e, archives.Link) for end in (e.source, e.target)]
    spaces.update(load.spaces_of(database.unscoped, ids).values())
    return {space for space in spaces if keys.namespace_id_of(space) in state.namespaces.values()}


def _writer(
    backend: Backend, operator: User, state: Restore, request: RestoreRequest, access: Access
) -> _Writer:
    """Return the function that writes the request's records. Memories are embedded first."""
    if restored := [each for each in request.records if isinstance(each, archives.Memory)]:
        view = backend.database.view(access)
        batch = MemoryBatch(view, backend.models, state, restored, request.header.model)
        return lambda view, *_: batch.write(view)
    writers: dict[type, _Writer] = {
        archives.User: partial(_add_users, operator),
        archives.Namespace: partial(_add_namespaces, operator),
        archives.Unlinked: partial(_schedule_linking, operator),
        archives.Token: load.tokens,
        archives.Member: load.members,
        archives.Audit: load.log_entries,
        archives.Edit: load.edits,
        archives.Relation: load.edges,
        archives.DismissedRelation: load.dismissed,
        archives.Task: load.task_states,
        archives.Source: load.source_states,
        archives.Tombstone: load.tombstones,
        archives.Job: _add_jobs,
        archives.JobInput: load.job_input,
    }
    return writers[type(request.records[0])]


def _upgrade(database: Database, state: Restore) -> None:
    for namespace_id in state.namespaces.values():
        for space in dump.owners(database.unscoped, namespace_id):
            with database.writing(Access.to(space), space) as view:
                schema.upgrade_from_format_1(view, space)
    load.put(database.unscoped, replace(state, is_outdated=False), is_finished=True)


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


def _check_can_begin(view: View, request: RestoreRequest) -> None:
    if request.header.kind == "backup" and not load.is_new(view):
        raise Conflict(
            "A backup is restored only into a new server, and this one has users, namespaces or "
            "memories. Start one with `teamlore serve --data NEW_FOLDER`."
        )
    _check_records(view, request)


def _check_records(view: View, request: RestoreRequest) -> None:
    """Raise if a record clashes with something that the server has."""
    for record in request.records:
        if isinstance(record, archives.Namespace):
            _check_namespace(view, record)
        if isinstance(record, archives.User):
            _check_user(view, request, record)
    ids = [each.id for each in request.records if isinstance(each, archives.Memory)]
    if taken := ids and load.spaces_of(view, ids):
        raise Conflict(f"The server has a memory with the id {min(taken)} already.")


def _check_namespace(view: View, namespace: archives.Namespace) -> None:
    for name in (namespace.name, *namespace.former_names):
        checked_name(name, "namespace")
    if (namespace.name, namespace.id, namespace.former_names) == (GLOBAL, schema.GLOBAL_ID, []):
        if load.holds_memories(view):
            raise Conflict(
                "The file holds `global`, which is restored only into a server without memories. "
                "Export the other namespaces one by one, and restore those."
            )
    elif load.has_namespace(view, namespace):
        raise Conflict(
            f"The server has the namespace {namespace.name} already, perhaps under another name. "
            "A restore only makes new ones: delete it first, or use another server."
        )


def _check_user(view: View, request: RestoreRequest, record: archives.User) -> None:
    checked_name(record.name, "user")
    if request.header.kind == "export" and not request.accept_namesakes:
        namesake = _namesake(view, record)
        if namesake and namesake.id != record.id:
            raise Conflict(
                f"The server's {namesake.name} has another id than the file's, and would get their "
                "personal memories. If they are one person, pass --yes (`accept_namesakes`)."
            )


def _namesake(view: View, record: archives.User) -> User | None:
    found = users.find(view, record.name)  # It also matches an id.
    return found if found and name_key(found.name) == name_key(record.name) else None


def _add_namespaces(
    operator: User, view: View, state: Restore, records: Sequence[archives.Namespace]
) -> None:
    """An export's namespaces are open only to the operator. A backup brings its own members."""
    is_backup = state.kind == "backup"
    for record in records:
        _check_namespace(view, record)  # Again, as it may clash with one earlier in the batch.
        state.namespaces[record.name] = record.id
        if record.name == GLOBAL and not is_backup:
            continue
        namespaces.reserve(view, record.id)
        role = record.default_role if is_backup else None
        for name in (*record.former_names, record.name):
            namespace = Namespace(id=record.id, name=name, former_names=[], default_role=role)
            namespaces.update(view, namespace)
        if not is_backup:
            namespaces.set_role(view, record.id, operator.id, "admin")


def _add_users(
    operator: User, view: View, state: Restore, records: Sequence[archives.User]
) -> None:
    for record in records:
        if state.kind == "backup":
            _add_user_from_backup(operator, view, record)
            state.users[record.name] = record.id
        else:
            state.users[record.name] = _add_user_from_export(view, record)
        if state.users[record.name] != record.id:
            state.renumbered.append(record.name)


def _add_user_from_export(view: View, record: archives.User) -> str:
    """Return the id of the user of that name, who is created without any rights if need be."""
    if namesake := _namesake(view, record):
        return namesake.id
    user_id = keys.new_id() if users.find(view, record.id) else record.id
    users.put(view, archives.User(id=user_id, name=record.name, bot=record.bot))
    return user_id


def _add_user_from_backup(operator: User, view: View, record: archives.User) -> None:
    """The operator's token stays an administrator's, and nobody else's becomes one."""
    is_namesake = name_key(record.name) == name_key(operator.name)
    if is_namesake and record.admin and not record.disabled:
        users.put(view, record, instead_of=operator.id)
        return
    if is_namesake:
        users.put(view, replace(operator, name=f"operator-{operator.id[:6]}"))
    if users.find(view, record.name) or users.find(view, record.id):
        raise Invalid(f"The file lists the user {record.name!r} twice, or the server has them.")
    users.put(view, record)


def _add_jobs(view: View, state: Restore, records: Sequence[archives.Job]) -> None:
    for record in records:
        sender = {"user_id": state.user_id(record.user), "user_name": record.user}
        job = msgspec.convert(state.properties(record) | sender | {"queue": BULK}, jobs.JobRecord)
        job.report = msgspec.convert(record, jobs.Report, from_attributes=True)
        jobs.create(view, job)


def _schedule_linking(
    operator: User, view: View, state: Restore, records: Sequence[archives.Unlinked]
) -> None:
    """A backup has the memories' own jobs. An export gets a new job for each space."""
    found = memories.by_id(view, (each.memory for each in records))
    new_jobs: dict[str, str] = {}
    by_job: dict[str, list[str]] = defaultdict(list)
    for record in records:
        if memory := found.get(record.memory):
            if state.kind == "export" and memory.space not in new_jobs:
                new_jobs[memory.space] = _new_linking_job(operator, view, state, memory.space)
            by_job[new_jobs.get(memory.space, record.job_id)].append(memory.id)
    for job_id, ids in by_job.items():
        memories.set_link_job(view, ids, job_id)


def _new_linking_job(operator: User, view: View, state: Restore, space: str) -> str:
    """The job of a private space must belong to its owner, or it could not write there."""
    shared = keys.namespace_id_of(space)
    owners = {keys.private_space(shared, id_): (id_, name) for name, id_ in state.users.items()}
    user_id, user_name = owners.get(space, (operator.id, operator.name))
    job = jobs.JobRecord(
        id=keys.new_id(),
        space=space,
        user_id=user_id,
        user_name=user_name,
        kind="notes",
        queue=BULK,
        created_at=now(),
    )
    jobs.create(view, job)
    return job.id


def masked(record: archives.Record, line: int, *, urls: bool) -> archives.Record:
    """Return the record with its credentials masked. `line` is its place in the file.

    Personal data and `<private>` text stay. A server stored them, so masking them now would lose
    what someone chose to keep.
    """
    try:
        plain = msgspec.to_builtins(_masked(record, "", urls), builtin_types=(bytes, datetime))
        return msgspec.convert(plain, type(record))
    except msgspec.ValidationError as error:
        raise Invalid(f"Line {line} is too long with its secrets masked: {error}") from None


def _masked(value: Any, field: str, urls: bool) -> Any:
    if isinstance(value, archives.Passage):  # Its text is only looked up, and never stored.
        return value
    if isinstance(value, archives.Entity) and value.kind != "File":
        return archives.Entity(name=redact(value.name, urls=urls, keep=EVERYTHING), kind=value.kind)
    if isinstance(value, msgspec.Struct):
        fields = asdict(value)
        safe = {name: _masked(each, name, urls) for name, each in fields.items()}
        # A file without a summary has its path as its content, and a path is not prose.
        is_file = isinstance(value, archives.Memory) and value.kind != "notes"
        if is_file and fields["content"] == fields["ref"]:
            safe["content"] = safe["ref"]
        return type(value)(**safe)
    if isinstance(value, list):
        return [_masked(each, field, urls) for each in value]
    if isinstance(value, dict) and field != "payload":  # Its keys are paths.
        return {redact_credentials(key): _masked(each, field, urls) for key, each in value.items()}
    field = "text" if field in _DERIVED_PROSE else field
    return redact_fields(value, urls=urls, keep=EVERYTHING, field=field)
