"""Which users and namespaces a file may bring to a server, and what becomes of them there."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models import archives
from teamlore_core.models.accounts import Namespace, User
from teamlore_core.models.archives import RestoreRequest
from teamlore_core.names import GLOBAL, checked_name, name_key
from teamlore_graph.archives import filling, restores
from teamlore_graph.archives.restores import Restore
from teamlore_graph.database import View
from teamlore_graph.keys import new_id
from teamlore_graph.schema import GLOBAL_ID
from teamlore_graph.store import namespaces, users


def require_new_server(view: View) -> None:
    if not restores.is_new(view):
        raise Conflict(
            "A backup is restored only into a new server, and this one has users, namespaces or "
            "memories. Start one with `teamlore serve --data NEW_FOLDER`."
        )


def check_namespace(view: View, namespace: archives.Namespace) -> None:
    for name in (namespace.name, *namespace.former_names):
        checked_name(name, "namespace")
    if (namespace.name, namespace.id, namespace.former_names) == (GLOBAL, GLOBAL_ID, []):
        if restores.holds_memories(view):
            raise Conflict(
                "The file holds `global`, which is restored only into a server without memories. "
                "Export the other namespaces one by one, and restore those."
            )
    elif restores.has_namespace(view, namespace):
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
        filling.tokens(view, restore, records)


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
        filling.create_namespace(view, record.id)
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
    filling.put_user(view, archives.User(id=user_id, name=record.name, bot=record.bot))
    return user_id


def _add_from_backup(view: View, operator: User, record: archives.User) -> str:
    """The operator's token stays an administrator's, and nobody else's becomes one."""
    is_namesake = name_key(record.name) == name_key(operator.name)
    if is_namesake and record.admin and not record.disabled:
        filling.put_user(view, record, instead_of=operator.id)
        return record.id
    if is_namesake:
        renamed = replace(operator, name=f"operator-{operator.id[:6]}")
        filling.put_user(view, archives.User(**asdict(renamed)))
    if users.find(view, record.name) or users.find(view, record.id):
        raise Invalid(f"The file lists the user {record.name!r} twice, or the server has them.")
    filling.put_user(view, record)
    return record.id
