"""Restores a file, a batch to a request. Any API process can take the next one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models import archives
from teamlore_core.models.accounts import Namespace, User
from teamlore_core.models.archives import Restored, RestoreRequest
from teamlore_core.names import GLOBAL, checked_name, name_key
from teamlore_core.times import now
from teamlore_engine.archives.memory_batch import Rebuilder
from teamlore_engine.archives.redaction import masked
from teamlore_engine.backend import Backend
from teamlore_engine.queue import BULK
from teamlore_graph import keys, schema
from teamlore_graph.access import Access
from teamlore_graph.archives import dump, load
from teamlore_graph.archives.load import Restore
from teamlore_graph.archives.mapping import micros
from teamlore_graph.database import Database, View
from teamlore_graph.keys import namespace_id_of, new_id
from teamlore_graph.schema import GLOBAL_ID
from teamlore_graph.store import audit, jobs, memories, namespaces, users
from teamlore_graph.store.jobs import JobRecord, Report


def require_new_server(view: View) -> None:
    if not load.is_new(view):
        raise Conflict(
            "A backup is restored only into a new server, and this one has users, namespaces or "
            "memories. Start one with `teamlore serve --data NEW_FOLDER`."
        )


def check_namespace(view: View, namespace: archives.Namespace) -> None:
    for name in (namespace.name, *namespace.former_names):
        checked_name(name, "namespace")
    if (namespace.name, namespace.id, namespace.former_names) == (GLOBAL, GLOBAL_ID, []):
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


def check_user(view: View, request: RestoreRequest, record: archives.User) -> None:
    checked_name(record.name, "user")
    if request.header.kind == "export" and not request.accept_namesakes:
        namesake = _namesake(view, record)
        if namesake and namesake.id != record.id:
            raise Conflict(
                f"The server's {namesake.name} has another id than the file's, and would get their "
                "personal memories. If they are one person, pass --yes (`accept_namesakes`)."
            )


def add_tokens(view: View, restore: Restore, records: Sequence[archives.Token]) -> None:
    """Only when asked, since some may have been revoked after the backup."""
    if restore.keep_tokens:
        load.tokens(view, restore, records)


def add_namespaces(
    view: View, restore: Restore, operator: User, records: Sequence[archives.Namespace]
) -> None:
    """An export opens its namespaces to the operator alone. A backup brings its own members."""
    is_backup = restore.kind == "backup"
    for record in records:
        check_namespace(view, record)
        restore.namespaces[record.name] = record.id
        if record.name == GLOBAL and not is_backup:
            continue
        load.create_namespace(view, record.id)
        role = record.default_role if is_backup else None
        for name in (*record.former_names, record.name):
            namespace = Namespace(id=record.id, name=name, former_names=[], default_role=role)
            namespaces.update(view, namespace)
        if not is_backup:
            namespaces.set_role(view, namespace, operator, "admin")


def add_users(
    view: View, restore: Restore, operator: User, records: Sequence[archives.User]
) -> None:
    add = _add_from_backup if restore.kind == "backup" else _add_from_export
    for record in records:
        restore.users[record.name] = add(view, operator, record)
        if restore.users[record.name] != record.id:
            restore.renumbered.append(record.name)


def _namesake(view: View, record: archives.User) -> User | None:
    found = users.find(view, record.name)
    return found if found and name_key(found.name) == name_key(record.name) else None


def _add_from_export(view: View, operator: User, record: archives.User) -> str:
    """Personal memories go to the user of that name. One who is new gets no rights by it."""
    if namesake := _namesake(view, record):
        return namesake.id
    user_id = new_id() if users.find(view, record.id) else record.id
    load.put_user(view, archives.User(id=user_id, name=record.name, bot=record.bot))
    return user_id


def _add_from_backup(view: View, operator: User, record: archives.User) -> str:
    """The operator's token stays an administrator's, and nobody else's becomes one."""
    is_namesake = name_key(record.name) == name_key(operator.name)
    if is_namesake and record.admin and not record.disabled:
        load.put_user(view, record, instead_of=operator.id)
        return record.id
    if is_namesake:
        renamed = replace(operator, name=f"operator-{operator.id[:6]}")
        load.put_user(view, archives.User(**asdict(renamed)))
    if users.find(view, record.name) or users.find(view, record.id):
        raise Invalid(f"The file lists the user {record.name!r} twice, or the server has them.")
    load.put_user(view, record)
    return record.id


_ALIKE = ("id", "kind", "source", "side_branch", "state", "error", "request_digest", "saved_id")


def add_jobs(view: View, restore: Restore, records: Sequence[archives.Job]) -> None:
    for record in records:
        job = JobRecord(
            **{name: getattr(record, name) for name in _ALIKE},
            **micros(record, ("created_at", "finished_at")),
            space=restore.space(record),
            user_id=restore.user_id(record.user),
            user_name=record.user,
            queue=BULK,
            report=Report(progress=record.progress, errors=record.errors, warnings=record.warnings),
        )
        jobs.create(view, job)


def await_links(
    view: View, restore: Restore, operator: User, records: Sequence[archives.Unlinked]
) -> None:
    """A backup has the memories' own jobs. An export gets a new one for each space."""
    found = memories.by_id(view, (each.memory for each in records))
    new_jobs: dict[str, str] = {}
    by_job: dict[str, list[str]] = defaultdict(list)
    for record in records:
        if memory := found.get(record.memory):
            if restore.kind == "export" and memory.space not in new_jobs:
                new_jobs[memory.space] = _linking_job(view, restore, operator, memory.space)
            by_job[new_jobs.get(memory.space, record.job_id)].append(memory.id)
    for job_id, ids in by_job.items():
        memories.set_link_job(view, ids, job_id)


def _linking_job(view: View, restore: Restore, operator: User, space: str) -> str:
    """A job reaches only its own user's private space."""
    shared = keys.namespace_id_of(space)
    owners = {keys.private_space(shared, id_): (id_, name) for name, id_ in restore.users.items()}
    user_id, user_name = owners.get(space, (operator.id, operator.name))
    job = JobRecord(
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


_Writer = Callable[[View, Restore, Sequence[Any]], None]

_ACCOUNTS = (archives.User, archives.Namespace, archives.Token, archives.Member)
_WRITERS: dict[type, _Writer] = {
    archives.Token: add_tokens,
    archives.Member: load.members,
    archives.Audit: load.log_entries,
    archives.Edit: load.edits,
    archives.Relation: load.edges,
    archives.DismissedRelation: load.dismissed,
    archives.Task: load.task_states,
    archives.Source: load.source_states,
    archives.Tombstone: load.tombstones,
    archives.Job: add_jobs,
    archives.JobInput: load.job_input,
}


def restore(backend: Backend, operator: User, request: RestoreRequest) -> Restored:
    """Take the records if they are the next ones, and say how far the restore has come."""
    _check_shape(request)
    urls = backend.settings.redact_urls
    numbered = enumerate(request.records, start=request.offset + 2)
    request.records = [masked(record, line, urls=urls) for line, record in numbered]
    with backend.database.view(Access.nothing()) as view:
        known = load.find(view, request.id)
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
        require_new_server(view)
    _check_records(view, request)


def _check_records(view: View, request: RestoreRequest) -> None:
    for record in request.records:
        if isinstance(record, archives.Namespace):
            check_namespace(view, record)
        if isinstance(record, archives.User):
            check_user(view, request, record)
    _refuse_known_ids(view, request.records)


def _refuse_known_ids(view: View, records: Sequence[archives.Record]) -> None:
    ids = [each.id for each in records if isinstance(each, archives.Memory)]
    if taken := ids and load.spaces_of(view, ids):
        raise Conflict(f"The server has a memory with the id {min(taken)} already.")


def _begin(backend: Backend, operator: User, request: RestoreRequest) -> Restore:
    with backend.database.changing_accounts() as view:
        if begun := load.locked(view, request.id):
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
        load.put(view, begun)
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
        latest = load.locked(view, known.id)
        if latest is None:
            raise Conflict("A namespace of this restore has been deleted. Run it again.")
        if latest.taken == request.offset:
            _check_records(view, request)
            write(view, latest, records)
            latest.taken += len(records)
            load.put(view, latest, is_finished=latest.taken == request.total)
            if latest.taken == request.total:
                load.start_jobs(view, latest)
    return latest


def _upgrade(database: Database, known: Restore) -> None:
    with database.view(Access.nothing()) as view:
        spaces = [space for id_ in known.namespaces.values() for space in dump.owners(view, id_)]
    for space in spaces:
        with database.writing(Access.to(space), space) as view:
            schema.upgrade_from_format_1(view, space)
    with database.view(Access.nothing()) as view:
        load.put(view, replace(known, is_outdated=False), is_finished=True)


def _spaces(backend: Backend, known: Restore, records: Sequence[archives.Record]) -> set[str]:
    """Return the spaces that the records touch. Any outside the restore stay closed to it."""
    spaces = {known.space(each) for each in records if isinstance(each, archives.Placed)}
    ids = [each.memory for each in records if isinstance(each, archives.Edit | archives.Unlinked)]
    ids += [end for e in records if isinstance(e, archives.Link) for end in (e.source, e.target)]
    with backend.database.view(Access.nothing()) as view:
        spaces.update(load.spaces_of(view, ids).values())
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
        archives.User: add_users,
        archives.Namespace: add_namespaces,
        archives.Unlinked: await_links,
    }
    kind = type(request.records[0])
    if write := for_operator.get(kind):
        return lambda view, restore, records: write(view, restore, operator, records)
    return _WRITERS[kind]
